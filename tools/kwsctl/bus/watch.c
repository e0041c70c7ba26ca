// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "watch.h"

#include <math.h>
#include <string.h>

#include "common/output.h"
#include "phrase/alike.h"
#include "util/settings.h"
#include "util/text.h"

#define LOCAL "org.freedesktop.DBus.Local"
#define ARRIVALS                                                                                     \
	"type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='" KWSD_BUS_NAME \
	"'"

struct watch {
	const struct watch_settings *settings;
	sd_event *loop;
	sd_bus *buses[BUS_EITHER];
	json_t *last_event;
	char *sentences; /* the text of their file, or NULL */
};

/* @text may have sounds after its name. */
static bool names(const char *text, const char *keyword)
{
	char name[KWS_MAX_PHRASE_BYTES + 1];

	return kws_text_same_name(text, keyword) ||
	       (kws_phrase_parse_name(name, text, NULL) == 0 && kws_text_same_name(name, keyword));
}

static bool wants_all(const struct watch_settings *settings)
{
	return !settings->keyword_count && !intents_are_wanted(&settings->intents);
}

static bool is_wanted(const struct watch_settings *settings, const char *keyword)
{
	for (size_t i = 0; i < settings->keyword_count; i++) {
		if (names(settings->keywords[i], keyword))
			return true;
	}
	return wants_all(settings);
}

static bool agree(const json_t *a, const json_t *b, const char *key)
{
	return json_equal(json_object_get(a, key), json_object_get(b, key));
}

/* Whether two models, or two spellings of a phrase, have heard one utterance. */
static bool is_same_utterance(const json_t *a, const json_t *b)
{
	double apart =
		json_member_number(a, "monotonic_usec") - json_member_number(b, "monotonic_usec");

	if (fabs(apart) >= KWS_SAME_UTTERANCE_SECONDS * 1e6 ||
	    (agree(a, b, "model") && agree(a, b, "keyword")))
		return false;
	/* A phrase that came with its sounds may have any name. */
	if (agree(a, b, "model") && agree(a, b, "start") && agree(a, b, "sample"))
		return true;
	return kws_texts_are_alike(json_member_text(a, "keyword"), json_member_text(b, "keyword"));
}

/* Takes the last three arguments of a signal. NULL if it is none of kwsd's. */
static json_t *read_event(sd_bus_message *message)
{
	CLEANUP(json_decref) json_t *details = NULL;
	const char *keyword;
	double confidence;
	json_t *event;

	/* Match rules do not filter a signal that some client addresses to this one. */
	if (sd_bus_message_get_destination(message) ||
	    sd_bus_message_read(message, "sd", &keyword, &confidence) <= 0)
		return NULL;
	details = message_read_json(message);
	event = json_pack("{sssfsfsf}", "keyword", keyword, "confidence", confidence, "time",
			  json_member_number(details, "sample") / KWS_SAMPLE_RATE, "start",
			  json_member_number(details, "start") / KWS_SAMPLE_RATE);
	json_object_update_missing(event, details);
	return event;
}

static int on_understood(sd_bus_message *message, void *userdata, sd_bus_error *unused)
{
	CLEANUP(json_decref) json_t *intent = message_read_json(message);
	CLEANUP(json_decref) json_t *slots = message_read_json(message);
	CLEANUP(json_decref) json_t *event = read_event(message);
	const struct watch_settings *settings = ((struct watch *)userdata)->settings;
	sd_bus *bus = sd_bus_message_get_bus(message);

	if (!event)
		return 0;
	json_object_set(event, "intent", json_string_length(intent) ? intent : json_null());
	json_object_set(event, "slots", slots);
	if (wants_all(settings) || intents_include(&settings->intents, event, bus))
		settings->on_event(event, bus, settings->userdata);
	return 0;
}

static int on_detected(sd_bus_message *message, void *userdata, sd_bus_error *unused)
{
	CLEANUP(json_decref) json_t *event = read_event(message);
	struct watch *watch = userdata;
	const struct watch_settings *settings = watch->settings;

	if (!event || !is_wanted(settings, json_member_text(event, "keyword")))
		return 0;
	if (settings->acts && watch->last_event && is_same_utterance(event, watch->last_event))
		return 0;

	json_decref(watch->last_event);
	watch->last_event = json_incref(event);
	settings->on_event(event, sd_bus_message_get_bus(message), settings->userdata);
	return 0;
}

static bool can_fire(const json_t *status, const char *wanted)
{
	json_t *keyword;
	const char *name;
	size_t i;

	json_array_foreach(json_object_get(status, "keywords"), i, keyword) {
		if (kws_text_same_name(json_string_value(keyword), wanted))
			return true;
	}
	json_object_foreach(json_object_get(status, "phrases"), name, keyword) {
		if (kws_text_same_name(name, wanted))
			return json_member_number(keyword, "threshold") < 1;
	}
	return false;
}

/* Report whatever prevents events, since it would otherwise look like a quiet room. */
static int check_events_can_come(const struct watch_settings *settings, sd_bus *bus,
				 struct kws_error *error)
{
	CLEANUP(json_decref) json_t *status = client_get_properties_and_phrases(bus, error);

	if (!status)
		return -error->code;
	for (size_t i = 0; i < settings->keyword_count; i++) {
		const char *wanted = settings->keywords[i];
		char name[KWS_MAX_PHRASE_BYTES + 1];

		if (status_get_threshold(status, wanted) < 0 &&
		    kws_phrase_parse_name(name, wanted, NULL) == 0)
			wanted = name;
		if (status_get_threshold(status, wanted) < 0)
			return kws_fail(error, EINVAL,
					"kwsd has no keyword '%s'; 'kwsctl status' lists them",
					wanted);
		if (!can_fire(status, wanted))
			report("'%s' is turned off by its threshold", wanted);
	}
	if (json_member_text(status, "problem")[0])
		report("kwsd is %s: %s", json_member_text(status, "state"),
		       json_member_text(status, "problem"));
	return 0;
}

/* A kwsd that is gone, or goes meanwhile, is no error: this runs again for the next one. */
static int greet(const struct watch *watch, sd_bus *bus, struct kws_error *error)
{
	const struct watch_settings *settings = watch->settings;
	int r = intents_send(&settings->intents, watch->sentences, bus, error);

	for (size_t i = 0; settings->acts && i < settings->keyword_count && r >= 0; i++)
		r = client_call(bus, "AddKeyword", NULL, error, "s", settings->keywords[i]);
	if (r >= 0)
		r = check_events_can_come(settings, bus, error);
	return r == -ESRCH ? 0 : r;
}

static int on_owner_changed(sd_bus_message *message, void *userdata, sd_bus_error *unused)
{
	struct watch *watch = userdata;
	struct kws_error error;

	if (greet(watch, sd_bus_message_get_bus(message), &error) < 0)
		return sd_event_exit(watch->loop, report_error(&error));
	return 0;
}

/* A reload can take a phrase away. Asking for it again gives the cause. */
static int check_phrases_stay(const struct watch_settings *settings, sd_bus *bus,
			      struct kws_error *error)
{
	CLEANUP(json_decref) json_t *status = client_get_properties_and_phrases(bus, error);
	int r = status ? 0 : -error->code;

	for (size_t i = 0; i < settings->keyword_count && r >= 0; i++) {
		char name[KWS_MAX_PHRASE_BYTES + 1];

		r = kws_phrase_parse_name(name, settings->keywords[i], error);
		if (r >= 0 && status_get_threshold(status, name) < 0)
			r = client_call(bus, "AddKeyword", NULL, error, "s", settings->keywords[i]);
	}
	return r == -ESRCH ? 0 : r;
}

static int on_phrases_changed(sd_bus_message *message, void *userdata, sd_bus_error *unused)
{
	struct watch *watch = userdata;
	struct kws_error error;

	if (check_phrases_stay(watch->settings, sd_bus_message_get_bus(message), &error) < 0)
		return sd_event_exit(watch->loop,
				     report("kwsd no longer listens: %s", error.message));
	return 0;
}

static int on_disconnected(sd_bus_message *message, void *userdata, sd_bus_error *unused)
{
	struct watch *watch = userdata;

	return sd_event_exit(watch->loop, report("the connection to the bus has broken"));
}

static int subscribe(struct watch *watch, sd_bus *bus, struct kws_error *error)
{
	int r = sd_bus_match_signal(bus, NULL, KWSD_BUS_NAME, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
				    "Detected", on_detected, watch);

	if (r >= 0)
		r = sd_bus_match_signal(bus, NULL, KWSD_BUS_NAME, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
					"Understood", on_understood, watch);
	/* sd-bus takes any client for a well-known sender, but none may use this interface. */
	if (r >= 0)
		r = sd_bus_match_signal(bus, NULL, LOCAL, NULL, LOCAL, "Disconnected",
					on_disconnected, watch);
	if (r >= 0 && watch->settings->acts)
		r = sd_bus_add_match(bus, NULL, ARRIVALS, on_owner_changed, watch);
	if (r >= 0 && watch->settings->acts)
		r = sd_bus_match_signal(bus, NULL, KWSD_BUS_NAME, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
					"PhrasesChanged", on_phrases_changed, watch);
	if (r >= 0)
		r = sd_bus_attach_event(bus, watch->loop, SD_EVENT_PRIORITY_NORMAL);
	if (r < 0)
		return kws_fail(error, -r, "cannot subscribe: %m");
	return greet(watch, bus, error);
}

static bool is_same_bus(sd_bus *a, sd_bus *b)
{
	sd_id128_t first, second;

	return a && b && sd_bus_get_bus_id(a, &first) >= 0 && sd_bus_get_bus_id(b, &second) >= 0 &&
	       sd_id128_equal(first, second);
}

static int wait_for_daemon(struct watch *watch, const struct kws_error *absence,
			   struct kws_error *error)
{
	enum bus_choice choice = watch->settings->bus;
	sd_bus **buses = watch->buses;

	for (enum bus_choice each = BUS_USER; each < BUS_EITHER; each++) {
		if (choice == each || choice == BUS_EITHER)
			buses[each] = client_connect(each, error);
		if (each == BUS_SYSTEM && is_same_bus(buses[BUS_USER], buses[each]))
			break;
		if (buses[each] && subscribe(watch, buses[each], error) < 0)
			return -EIO;
	}
	if (!buses[BUS_USER] && !buses[BUS_SYSTEM])
		return -ENOTCONN;
	report("%s; waiting for it", absence->message);
	return 0;
}

static int on_timeout(sd_event_source *source, uint64_t time, void *userdata)
{
	struct watch *watch = userdata;

	report("no keyword came within %g s", watch->settings->timeout);
	return sd_event_exit(watch->loop, EXIT_TIMED_OUT);
}

static int listen_for_events(struct watch *watch)
{
	const struct watch_settings *settings = watch->settings;
	struct kws_error absence, error;
	int r = sd_event_new(&watch->loop);

	if (r >= 0 && settings->timeout)
		r = sd_event_add_time_relative(watch->loop, NULL, CLOCK_MONOTONIC,
					       settings->timeout * 1e6, 1000, on_timeout, watch);
	if (r < 0)
		return report("cannot make an event loop: %s", strerror(-r));

	watch->buses[0] = client_find(settings->bus, &absence);
	r = watch->buses[0] ? subscribe(watch, watch->buses[0], &error) :
			      wait_for_daemon(watch, &absence, &error);
	if (r < 0)
		return report_error(&error);

	r = sd_event_loop(watch->loop);
	return r < 0 ? report("the event loop failed: %s", strerror(-r)) : r;
}

int watch_run(const struct watch_settings *settings)
{
	char name[KWS_MAX_PHRASE_BYTES + 1];
	struct watch watch = { .settings = settings };
	struct kws_error error;
	int status;

	/* The bus would refuse bad UTF-8 without naming it. */
	for (size_t i = 0; settings->acts && i < settings->keyword_count; i++) {
		if (kws_phrase_parse_name(name, settings->keywords[i], &error) < 0)
			return report_error(&error);
	}

	if (intents_read(&settings->intents, &watch.sentences, &error) < 0)
		status = report_error(&error);
	else
		status = listen_for_events(&watch);
	free(watch.sentences);
	for (size_t i = 0; i < ARRAY_SIZE(watch.buses); i++)
		sd_bus_flush_close_unref(watch.buses[i]);
	sd_event_unref(watch.loop);
	json_decref(watch.last_event);
	return status;
}

double parse_seconds(const struct command *command, const char *option, const char *value,
		     double most)
{
	struct kws_error error;
	double seconds;

	if (kws_parse_seconds(value, 0.01, most, &seconds, &error) < 0)
		exit(command_misused(command, "%s: %s", option, error.message));
	return seconds;
}
