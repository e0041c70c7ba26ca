// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The commands that change kwsd's settings. With --json each prints the settings that result. */
#include "client.h"
#include "common/output.h"
#include "util/settings.h"

struct request {
	enum bus_choice bus;
	bool as_json;
};

static struct request parse(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { OPTION_BUS, OPTION_JSON, { 0 } };
	struct request request = { .bus = BUS_EITHER };
	int option;

	while ((option = command_next_option(command, argc, argv, options)) != -1) {
		if (option == 'b')
			request.bus = parse_bus(command, optarg);
		else
			request.as_json = true;
	}
	return request;
}

static int print_settings(sd_bus *bus)
{
	struct kws_error error;
	CLEANUP(json_decref) json_t *status = client_get_properties_and_phrases(bus, &error);
	json_t *thresholds = json_object_get(status, "thresholds"), *phrase;
	const char *name;

	if (!status)
		return report_error(&error);
	json_object_foreach(json_object_get(status, "phrases"), name, phrase)
		json_object_set(thresholds, name, json_object_get(phrase, "threshold"));
	print_json(json_pack("{sO sO}", "models", json_object_get(status, "models"), "thresholds",
			     thresholds));
	return EXIT_SUCCESS;
}

static int run_threshold(const struct command *command, int argc, char **argv)
{
	const struct request request = parse(command, argc, argv);
	CLEANUP(sd_bus_flush_close_unref) sd_bus *bus = NULL;
	const char *keyword = argc - optind == 2 ? argv[optind] : "";
	struct kws_error error;
	double threshold;

	/* An empty variable in a script must not set every keyword. */
	if (argc - optind != (keyword[0] ? 2 : 1))
		return command_misused(command, "expected a value, or one keyword and a value");
	if (kws_parse_real(argv[argc - 1], 0, 1, &threshold, &error) < 0)
		return command_misused(command, "%s", error.message);

	bus = client_find(request.bus, &error);
	if (!bus || client_call(bus, "SetThreshold", NULL, &error, "sd", keyword, threshold) < 0)
		return report_error(&error);
	return request.as_json ? print_settings(bus) : EXIT_SUCCESS;
}

static int run_reload(const struct command *command, int argc, char **argv)
{
	const struct request request = parse(command, argc, argv);
	CLEANUP(sd_bus_flush_close_unref) sd_bus *bus = NULL;
	struct kws_error error;

	if (optind < argc)
		return command_misused(command, "unexpected argument '%s'", argv[optind]);
	bus = client_find(request.bus, &error);
	if (!bus || client_call(bus, "Reload", NULL, &error, "") < 0)
		return report_error(&error);
	return request.as_json ? print_settings(bus) : EXIT_SUCCESS;
}

#define HELP_JSON "  --json       print the models and thresholds that result\n"

const struct command command_threshold = {
	.name = "threshold",
	.arguments = "[--bus BUS] [--json] [KEYWORD] VALUE",
	.summary = "Set the confidence that one keyword needs, or that all need",
	.help = "The value is from 0 to 1. A higher one gives fewer false events and more misses,\n"
		"and 1 turns the keyword off. It lasts until a reload or a restart; to keep it,\n"
		"put it in kwsd.conf.\n\n" HELP_BUS HELP_JSON,
	.run = run_threshold,
};

const struct command command_reload = {
	.name = "reload",
	.arguments = "[--bus BUS] [--json]",
	.summary = "Make kwsd read its settings and models again",
	.help = "If one is bad, this says why and fails, and the running settings stay.\n\n" HELP_BUS
		HELP_JSON,
	.run = run_reload,
};
