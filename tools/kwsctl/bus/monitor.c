// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <string.h>
#include <systemd/sd-event.h>

#include "client.h"
#include "common/output.h"
#include "util/settings.h"

#define LOCAL "org.freedesktop.DBus.Local"

struct monitor {
	sd_event *loop;
	sd_bus *buses[BUS_EITHER];
	char **keywords; /* ends with NULL; none means all */
	long remaining;	 /* 0 for no limit */
	bool as_json;
};

static bool is_wanted(const struct monitor *monitor, const char *keyword)
{
	for (char **each = monitor->keywords; *each; each++) {
		if (strcasecmp(*each, keyword) == 0)
			return true;
	}
	return !monitor->keywords[0];
}

static double get_seconds(const json_t *details, const char *position)
{
	return json_number_value(json_object_get(details, position)) / KWS_SAMPLE_RATE;
}

static int on_detected(sd_bus_message *message, void *userdata, sd_bus_error *unused)
{
	CLEANUP(json_decref) json_t *details = NULL;
	struct monitor *monitor = userdata;
	double confidence, time;
	const char *keyword;

	/* Match rules do not filter a signal that some client addresses to this one. */
	if (sd_bus_message_get_destination(message) ||
	    sd_bus_message_read(message, "sd", &keyword, &confidence) <= 0 ||
	    !is_wanted(monitor, keyword))
		return 0;
	details = message_read_json(message);
	time = get_seconds(details, "sample");

	if (monitor->as_json) {
		json_t *event =
			json_pack("{sssfsfsf}", "keyword", keyword, "confidence", confidence,
				  "time", time, "start", get_seconds(details, "start"));

		json_object_update_missing(event, details);
		print_json(event);
	} else if (printf("%8.1f s  %-12s %.2f\n", time, keyword, confidence) < 0 ||
		   fflush(stdout)) {
		return sd_event_exit(monitor->loop, EXIT_FAILURE);
	}
	if (monitor->remaining && !--monitor->remaining)
		return sd_event_exit(monitor->loop, EXIT_SUCCESS);
	return 0;
}

static int on_disconnected(sd_bus_message *message, void *userdata, sd_bus_error *unused)
{
	struct monitor *monitor = userdata;

	return sd_event_exit(monitor->loop, report("the connection to the bus has broken"));
}

static int subscribe(struct monitor *monitor, sd_bus *bus, struct kws_error *error)
{
	int r = sd_bus_match_signal(bus, NULL, KWSD_BUS_NAME, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
				    "Detected", on_detected, monitor);

	/* sd-bus takes any client for a well-known sender, but none may use this interface. */
	if (r >= 0)
		r = sd_bus_match_signal(bus, NULL, LOCAL, NULL, LOCAL, "Disconnected",
					on_disconnected, monitor);
	if (r >= 0)
		r = sd_bus_attach_event(bus, monitor->loop, SD_EVENT_PRIORITY_NORMAL);
	return r < 0 ? kws_fail(error, -r, "cannot subscribe: %m") : 0;
}

static bool can_fire(const json_t *status, const char *wanted)
{
	json_t *keyword;
	const char *name;
	size_t i;

	json_array_foreach(json_object_get(status, "keywords"), i, keyword) {
		if (strcasecmp(json_string_value(keyword), wanted) == 0)
			return true;
	}
	json_object_foreach(json_object_get(status, "phrases"), name, keyword) {
		if (strcasecmp(name, wanted) == 0)
			return status_get_threshold(status, name) < 1;
	}
	return false;
}

/* Any of these would otherwise look just like a quiet room. */
static int check_events_can_come(const struct monitor *monitor, sd_bus *bus,
				 struct kws_error *error)
{
	CLEANUP(json_decref) json_t *status = client_get_properties_and_phrases(bus, error);

	if (!status)
		return -EACCES;

	for (char **wanted = monitor->keywords; *wanted; wanted++) {
		if (status_get_threshold(status, *wanted) < 0)
			return kws_fail(error, EINVAL,
					"kwsd has no keyword '%s'; 'kwsctl status' lists them",
					*wanted);
		if (!can_fire(status, *wanted))
			report("'%s' is turned off by its threshold", *wanted);
	}
	if (json_member_text(status, "problem")[0])
		report("kwsd is %s: %s", json_member_text(status, "state"),
		       json_member_text(status, "problem"));
	return 0;
}

static bool is_same_bus(sd_bus *a, sd_bus *b)
{
	sd_id128_t first, second;

	return a && b && sd_bus_get_bus_id(a, &first) >= 0 && sd_bus_get_bus_id(b, &second) >= 0 &&
	       sd_id128_equal(first, second);
}

static int wait_for_daemon(struct monitor *monitor, enum bus_choice choice,
			   const struct kws_error *absence, struct kws_error *error)
{
	sd_bus **buses = monitor->buses;

	for (enum bus_choice each = BUS_USER; each < BUS_EITHER; each++) {
		if (choice == each || choice == BUS_EITHER)
			buses[each] = client_connect(each, error);
		if (each == BUS_SYSTEM && is_same_bus(buses[BUS_USER], buses[each]))
			break;
		if (buses[each] && subscribe(monitor, buses[each], error) < 0)
			return -EIO;
	}
	if (!buses[BUS_USER] && !buses[BUS_SYSTEM])
		return -ENOTCONN;
	report("%s; waiting for it", absence->message);
	return 0;
}

static int listen_for_events(struct monitor *monitor, enum bus_choice choice)
{
	struct kws_error absence, error;
	int r = sd_event_new(&monitor->loop);

	if (r < 0)
		return report("cannot make an event loop: %s", strerror(-r));
	monitor->buses[0] = client_find(choice, &absence);
	if (!monitor->buses[0]) {
		r = wait_for_daemon(monitor, choice, &absence, &error);
	} else {
		r = subscribe(monitor, monitor->buses[0], &error);
		if (r >= 0)
			r = check_events_can_come(monitor, monitor->buses[0], &error);
	}
	if (r < 0)
		return report_error(&error);

	r = sd_event_loop(monitor->loop);
	return r < 0 ? report("the event loop failed: %s", strerror(-r)) : r;
}

static int run_monitor(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		OPTION_BUS,
		{ "count", required_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ 0 },
	};
	enum bus_choice choice = BUS_EITHER;
	struct monitor monitor = { 0 };
	struct kws_error error;
	int option, status;

	while ((option = command_next_option(command, argc, argv, options)) != -1) {
		if (option == 'b')
			choice = parse_bus(command, optarg);
		else if (option == 'j')
			monitor.as_json = true;
		else if (kws_parse_integer(optarg, 1, INT32_MAX, &monitor.remaining, &error) < 0)
			return command_misused(command, "--count: %s", error.message);
	}
	monitor.keywords = argv + optind;

	status = listen_for_events(&monitor, choice);
	for (size_t i = 0; i < ARRAY_SIZE(monitor.buses); i++)
		sd_bus_flush_close_unref(monitor.buses[i]);
	sd_event_unref(monitor.loop);
	return status;
}

const struct command command_monitor = {
	.name = "monitor",
	.arguments = "[--bus BUS] [--json] [--count N] [KEYWORD...]",
	.summary = "Print the keywords that kwsd hears, as it hears them",
	.help = "Each line has the seconds of audio since kwsd started, the keyword and its\n"
		"confidence. Naming keywords leaves out the others. If kwsd is not running yet,\n"
		"this waits for it.\n\n" HELP_BUS
		"  --json       print a JSON object for each event\n"
		"  --count N    exit after N events\n",
	.run = run_monitor,
};
