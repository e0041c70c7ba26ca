// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "bus.h"

#include <string.h>

#include "bus-names.h"
#include "interface.h"
#include "log.h"
#include "loop.h"
#include "sentence-methods.h"
#include "util/error.h"

#define RETRY_LEAST (50 * MILLISECOND)
#define RETRY_MOST (2 * SECOND)
/* sd-bus would queue messages all but without limit. Calls are dropped long before signals are. */
#define QUEUE_LIMIT_FOR_CALLS 128
#define QUEUE_LIMIT_FOR_SIGNALS 1024
#define REQUEST_NAME_PRIMARY_OWNER 1
#define BUS_DRIVER "org.freedesktop.DBus"
#define DEPARTURES "type='signal',sender='" BUS_DRIVER "',member='NameOwnerChanged',arg2=''"

struct bus {
	sd_event *loop;
	struct spotter *spotter;
	struct reloader *reloader;
	struct sentence_methods *sentence_methods;
	bool user;
	sd_bus *connection;
	bool broken;
	sd_event_source *timer;
	uint64_t retry_delay;
};

static uint64_t queue_length(sd_bus *connection)
{
	uint64_t length = 0;

	sd_bus_get_n_queued_write(connection, &length);
	return length;
}

/* NULL stands for all. */
static void drop_client(struct bus *bus, const char *name)
{
	sentence_methods_drop(bus->sentence_methods, name);
	listener_drop_client(spotter_get_listener(bus->spotter), name);
}

static void reconnect_later(struct bus *bus)
{
	bus->broken = true;
	drop_client(bus, NULL);
	timer_start(bus->timer, back_off(&bus->retry_delay, RETRY_LEAST, RETRY_MOST));
}

/* A client can send such a signal too, but not in the bus's name. */
static void note_departure(struct bus *bus, sd_bus_message *message)
{
	const char *name, *old_owner, *new_owner;

	if (strcmp(sd_bus_message_get_sender(message) ?: "", BUS_DRIVER) == 0 &&
	    sd_bus_message_read(message, "sss", &name, &old_owner, &new_owner) > 0 && !new_owner[0])
		drop_client(bus, name);
}

static int filter_message(sd_bus_message *message, void *userdata, sd_bus_error *error)
{
	struct bus *bus = userdata;

	/* The bus never lets a client send on this interface. */
	if (sd_bus_message_is_signal(message, "org.freedesktop.DBus.Local", "Disconnected")) {
		log_limited(LOG_WARNING, "the bus has gone; reconnecting");
		reconnect_later(bus);
		return 0;
	}
	if (sd_bus_message_is_signal(message, BUS_DRIVER, "NameOwnerChanged"))
		note_departure(bus, message);
	if (!sd_bus_message_is_method_call(message, NULL, NULL))
		return 0;
	if (queue_length(bus->connection) > QUEUE_LIMIT_FOR_CALLS)
		return 1;
	/* A reply then comes after the events of all the audio that was read before the call. */
	listener_catch_up(spotter_get_listener(bus->spotter));
	return 0;
}

static int open_connection(struct bus *bus)
{
	int r;

	bus->connection = sd_bus_close_unref(bus->connection);
	bus->broken = false;
	r = bus->user ? sd_bus_open_user(&bus->connection) : sd_bus_open_system(&bus->connection);
	if (r >= 0)
		r = sd_bus_add_filter(bus->connection, NULL, filter_message, bus);
	/* Unlike sd_bus_track, this never waits for the bus. */
	if (r >= 0)
		r = sd_bus_add_match_async(bus->connection, NULL, DEPARTURES, NULL, NULL, NULL);
	if (r >= 0)
		r = interface_export(bus->connection, bus->spotter);
	if (r >= 0)
		r = reloader_export(bus->reloader, bus->connection);
	if (r >= 0)
		r = sentence_methods_export(bus->sentence_methods, bus->connection);
	/* Flushing at the exit would wait for a bus that is not reading. */
	if (r >= 0)
		r = sd_bus_set_close_on_exit(bus->connection, false);
	if (r >= 0)
		r = sd_bus_attach_event(bus->connection, bus->loop, SD_EVENT_PRIORITY_NORMAL);
	return r;
}

static int on_name_reply(sd_bus_message *reply, void *userdata, sd_bus_error *error)
{
	struct bus *bus = userdata;
	uint32_t result = 0;

	if (!sd_bus_message_is_method_error(reply, NULL))
		sd_bus_message_read(reply, "u", &result);
	if (result == REQUEST_NAME_PRIMARY_OWNER) {
		log_limited(LOG_INFO, "back on the bus");
		bus->retry_delay = 0;
	} else {
		log_limited(LOG_WARNING, "cannot take the name " KWSD_BUS_NAME " back yet");
		reconnect_later(bus);
	}
	return 0;
}

/* This waits for nothing, so that capture goes on. */
static int on_timer(sd_event_source *source, uint64_t time, void *userdata)
{
	struct bus *bus = userdata;

	if (open_connection(bus) < 0 ||
	    sd_bus_request_name_async(bus->connection, NULL, KWSD_BUS_NAME, 0, on_name_reply, bus) <
		    0)
		reconnect_later(bus);
	return 0;
}

static int connect_first(struct bus *bus, struct kws_error *error)
{
	int r = open_connection(bus);

	if (r == -ENOMEDIUM)
		return kws_fail(error, -r,
				"DBUS_SESSION_BUS_ADDRESS and XDG_RUNTIME_DIR are unset");
	if (r < 0)
		return kws_fail(error, -r, "cannot connect: %m");

	r = sd_bus_request_name(bus->connection, KWSD_BUS_NAME, 0);
	if (r == -EEXIST)
		return kws_fail(error, -r, "another kwsd has the name " KWSD_BUS_NAME);
	if (r == -EACCES && !bus->user)
		return kws_fail(error, -r,
				"its policy does not let this user own " KWSD_BUS_NAME
				"; install kwsd, or use --bus user");
	return r < 0 ? kws_fail(error, -r, "cannot take the name " KWSD_BUS_NAME ": %m") : 0;
}

struct bus *bus_new(sd_event *loop, struct spotter *spotter, struct reloader *reloader, bool user,
		    struct kws_error *error)
{
	CLEANUP(bus_free) struct bus *bus = kws_alloc(1, sizeof(*bus), error);

	if (!bus || timer_new(loop, &bus->timer, on_timer, bus, error) < 0)
		return NULL;
	bus->loop = loop;
	bus->spotter = spotter;
	bus->reloader = reloader;
	bus->user = user;
	bus->sentence_methods = sentence_methods_new(loop, spotter, error);
	if (!bus->sentence_methods)
		return NULL;
	if (connect_first(bus, error) >= 0)
		return TAKE(bus);
	kws_error_prefix(error, "the %s bus", user ? "user" : "system");
	return NULL;
}

void bus_free(struct bus *bus)
{
	if (!bus)
		return;
	sd_bus_close_unref(bus->connection);
	sentence_methods_free(bus->sentence_methods);
	sd_event_source_disable_unref(bus->timer);
	free(bus);
}

sd_bus *bus_get_outlet(struct bus *bus)
{
	if (bus->broken || queue_length(bus->connection) > QUEUE_LIMIT_FOR_SIGNALS)
		return NULL;
	return bus->connection;
}
