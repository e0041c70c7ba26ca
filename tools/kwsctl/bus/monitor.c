// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The commands that print events: all of them, or the first. */
#include <stdio.h>

#include "common/output.h"
#include "util/settings.h"
#include "watch.h"

struct printer {
	long remaining; /* 0 for no limit */
	bool as_json, only_keyword;
};

static void print_event(json_t *event, sd_bus *bus, void *userdata)
{
	const char *keyword = json_member_text(event, "keyword");
	const char *intent = json_member_text(event, "intent");
	struct printer *printer = userdata;

	if (printer->as_json)
		print_json(json_incref(event));
	else if (printer->only_keyword)
		fputs(*intent ? intent : keyword, stdout);
	else
		printf("%8.1f s  %-12s %.2f%s%s", json_member_number(event, "time"), keyword,
		       json_member_number(event, "confidence"), *intent ? "  " : "", intent);
	if (!printer->as_json) {
		print_slots(event, printer->only_keyword ? '\n' : ' ');
		putchar('\n');
	}

	if (fflush(stdout))
		sd_event_exit(sd_bus_get_event(bus), EXIT_FAILURE);
	else if (printer->remaining && !--printer->remaining)
		sd_event_exit(sd_bus_get_event(bus), EXIT_SUCCESS);
}

static struct watch_settings parse(const struct command *command, int argc, char **argv,
				   const struct option *options, struct printer *printer)
{
	struct watch_settings settings = { BUS_EITHER, .on_event = print_event,
					   .userdata = printer };
	struct kws_error error;
	int option;

	while ((option = command_next_option(command, argc, argv, options)) != -1) {
		if (intents_take_option(&settings.intents, command, option, optarg))
			continue;
		if (option == 'b')
			settings.bus = parse_bus(command, optarg);
		else if (option == 'j')
			printer->as_json = true;
		else if (option == 't')
			settings.timeout =
				parse_seconds(command, "--timeout", optarg, WATCH_MAX_TIMEOUT);
		else if (kws_parse_integer(optarg, 1, INT32_MAX, &printer->remaining, &error) < 0)
			exit(command_misused(command, "--count: %s", error.message));
	}
	settings.keywords = argv + optind;
	settings.keyword_count = argc - optind;
	return settings;
}

static int run_monitor(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		OPTION_BUS,
		OPTION_JSON,
		{ "count", required_argument, NULL, 'c' },
		{ 0 },
	};
	struct printer printer = { 0 };
	const struct watch_settings settings = parse(command, argc, argv, options, &printer);

	return watch_run(&settings);
}

static int run_wait(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		OPTION_BUS, OPTION_JSON, OPTION_TIMEOUT, OPTIONS_INTENTS, { 0 }
	};
	struct printer printer = { .remaining = 1, .only_keyword = true };
	struct watch_settings settings = parse(command, argc, argv, options, &printer);

	if (!settings.keyword_count && !intents_are_wanted(&settings.intents))
		return command_misused(command, "expected a phrase");
	settings.acts = true;
	return watch_run(&settings);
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

const struct command command_wait = {
	.name = "wait",
	.arguments = "[OPTION...] [PHRASE...]",
	.summary = "Wait until one of the phrases is said, and print it",
	.help = HELP_PHRASES
	"Of a sentence it prints the intent, and a line NAME=VALUE for each slot.\n\n" HELP_BUS
	"  --json       print the event as a JSON object\n" HELP_TIMEOUT HELP_INTENTS,
	.run = run_wait,
};
