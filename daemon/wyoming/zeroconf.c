// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Every call is asynchronous, so a slow Avahi delays no client. It withdraws the entry at exit. */
#include "daemon/wyoming/zeroconf.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <systemd/sd-bus.h>

#include "daemon/kwsd/log.h"
#include "util/error.h"

#define AVAHI "org.freedesktop.Avahi"
#define GROUP AVAHI ".EntryGroup"
#define AVAHI_STARTS \
	"type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='" AVAHI "'"
#define MAX_NAME_LENGTH 63

/* From avahi-common/address.h and defs.h. */
#define ANY_INTERFACE (-1)
#define ANY_PROTOCOL (-1)
#define IPV4 0
#define GROUP_ESTABLISHED 2
#define GROUP_COLLISION 3
#define GROUP_FAILURE 4

struct zeroconf {
	sd_bus *bus;
	sd_bus_slot *call; /* the one under way */
	char name[MAX_NAME_LENGTH + 1];
	char *group;
	unsigned int port;
	bool ipv6;
};

static void complain(const char *cause)
{
	log_limited(LOG_WARNING, "Avahi does not announce the service: %s", cause);
}

/* Returns whether @reply is a success. */
static bool end_call(struct zeroconf *zeroconf, sd_bus_message *reply)
{
	const sd_bus_error *error = sd_bus_message_get_error(reply);

	zeroconf->call = sd_bus_slot_unref(zeroconf->call);
	if (error)
		complain(error->message ?: error->name);
	return !error;
}

static int check(int r)
{
	if (r < 0)
		complain(strerror(-r));
	return 0;
}

static int on_committed(sd_bus_message *reply, void *zeroconf, sd_bus_error *unused)
{
	end_call(zeroconf, reply);
	return 0;
}

static int on_added(sd_bus_message *reply, void *userdata, sd_bus_error *unused)
{
	struct zeroconf *zeroconf = userdata;

	if (!end_call(zeroconf, reply))
		return 0;
	return check(sd_bus_call_method_async(zeroconf->bus, &zeroconf->call, AVAHI,
					      zeroconf->group, GROUP, "Commit", on_committed,
					      zeroconf, ""));
}

static int on_group(sd_bus_message *reply, void *userdata, sd_bus_error *unused)
{
	struct zeroconf *zeroconf = userdata;
	const char *path;

	if (!end_call(zeroconf, reply) || sd_bus_message_read(reply, "o", &path) <= 0)
		return 0;
	free(zeroconf->group);
	zeroconf->group = strdup(path);
	return check(sd_bus_call_method_async(
		zeroconf->bus, &zeroconf->call, AVAHI, zeroconf->group, GROUP, "AddService",
		on_added, zeroconf, "iiussssqaay", ANY_INTERFACE,
		zeroconf->ipv6 ? ANY_PROTOCOL : IPV4, 0, zeroconf->name, "_wyoming._tcp", "", "",
		zeroconf->port, 0));
}

static int announce(struct zeroconf *zeroconf)
{
	zeroconf->call = sd_bus_slot_unref(zeroconf->call);
	return check(sd_bus_call_method_async(zeroconf->bus, &zeroconf->call, AVAHI, "/",
					      AVAHI ".Server", "EntryGroupNew", on_group, zeroconf,
					      ""));
}

static int on_owner(sd_bus_message *signal, void *zeroconf, sd_bus_error *unused)
{
	const char *owner;

	if (sd_bus_message_read(signal, "sss", NULL, NULL, &owner) <= 0 || !*owner)
		return 0;
	return announce(zeroconf);
}

static int on_state(sd_bus_message *signal, void *userdata, sd_bus_error *unused)
{
	const struct zeroconf *zeroconf = userdata;
	const char *cause;
	int state;

	if (sd_bus_message_read(signal, "is", &state, &cause) <= 0)
		return 0;
	if (state == GROUP_ESTABLISHED)
		log_limited(LOG_INFO, "announced as '%s'", zeroconf->name);
	else if (state == GROUP_COLLISION)
		complain("another machine has its name; give --zeroconf another");
	else if (state == GROUP_FAILURE)
		complain(cause);
	return 0;
}

static int join_bus(struct zeroconf *zeroconf, sd_event *loop)
{
	int r = sd_bus_open_system(&zeroconf->bus);

	if (r >= 0)
		r = sd_bus_attach_event(zeroconf->bus, loop, SD_EVENT_PRIORITY_NORMAL);
	if (r >= 0)
		r = sd_bus_add_match_async(zeroconf->bus, NULL, AVAHI_STARTS, on_owner, NULL,
					   zeroconf);
	if (r >= 0)
		r = sd_bus_match_signal_async(zeroconf->bus, NULL, AVAHI, NULL, GROUP,
					      "StateChanged", on_state, NULL, zeroconf);
	return r < 0 ? r : announce(zeroconf);
}

struct zeroconf *zeroconf_new(sd_event *loop, const char *name, const struct sockets *sockets,
			      struct kws_error *error)
{
	CLEANUP(zeroconf_free) struct zeroconf *zeroconf = kws_alloc(1, sizeof(*zeroconf), error);
	struct utsname system;
	int r;

	if (!zeroconf)
		return NULL;
	zeroconf->port = sockets_get_public_port(sockets, &zeroconf->ipv6);
	if (!zeroconf->port) {
		kws_error_set(
			error, EINVAL,
			"--zeroconf needs an address that other machines reach, such as tcp://0.0.0.0:10400");
		return NULL;
	}
	if (!memccpy(zeroconf->name, name, '\0', sizeof(zeroconf->name))) {
		kws_error_set(error, EINVAL, "--zeroconf takes at most %d bytes", MAX_NAME_LENGTH);
		return NULL;
	}
	if (!*name && uname(&system) == 0)
		snprintf(zeroconf->name, sizeof(zeroconf->name), "kwsd on %.55s", system.nodename);

	/* Clients that know the address are served all the same. */
	r = join_bus(zeroconf, loop);
	if (r < 0)
		log_message(LOG_WARNING, "cannot reach Avahi on the system bus: %s", strerror(-r));
	return TAKE(zeroconf);
}

void zeroconf_free(struct zeroconf *zeroconf)
{
	if (!zeroconf)
		return;
	sd_bus_slot_unref(zeroconf->call);
	sd_bus_close_unref(zeroconf->bus);
	free(zeroconf->group);
	free(zeroconf);
}
