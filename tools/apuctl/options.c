// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <limits.h>
#include <math.h>
#include <string.h>

#include "apuctl.h"
#include "util/settings.h"

#define MAX_CLIENTS 256

static const struct option all_options[] = {
	{ "bits", required_argument, NULL, 'b' },   { "clients", required_argument, NULL, 'c' },
	{ "count", required_argument, NULL, 'n' },  { "debounce", required_argument, NULL, 'e' },
	{ "device", required_argument, NULL, 'd' }, { "jobs", required_argument, NULL, 'o' },
	{ "json", no_argument, NULL, 'j' },	    { "kill", no_argument, NULL, 'k' },
	{ "rate", required_argument, NULL, 'r' },   { "threshold", required_argument, NULL, 't' },
};

static unsigned int number(const struct command *command, const char *name, int most)
{
	long value;

	if (kws_parse_integer(optarg, 1, most, &value, NULL) < 0)
		exit(command_misused(command, "%s takes a whole number from 1 to %d, not '%s'",
				     name, most, optarg));
	return value;
}

/* The least confidence byte that reaches a threshold from 0 to 1. */
static unsigned int threshold(const struct command *command)
{
	double value;

	if (kws_parse_real(optarg, 0, 1, &value, NULL) < 0)
		exit(command_misused(command, "--threshold takes a number from 0 to 1, not '%s'",
				     optarg));
	return MIN((unsigned int)ceil(value * 256), 255);
}

static void set_option(const struct command *command, struct options *options, int letter)
{
	switch (letter) {
	case 'b':
		options->bits = number(command, "--bits", INT_MAX);
		if (options->bits != 16 && options->bits != 24)
			exit(command_misused(command, "--bits takes 16 or 24"));
		break;
	case 'c':
		options->clients = number(command, "--clients", MAX_CLIENTS);
		break;
	case 'd':
		options->device = optarg;
		break;
	case 'e':
		options->debounce = number(command, "--debounce", UINT8_MAX);
		break;
	case 'j':
		options->json = true;
		break;
	case 'k':
		options->kill = true;
		break;
	case 'n':
		options->count = number(command, "--count", INT_MAX);
		break;
	case 'o':
		options->jobs = number(command, "--jobs", INT_MAX);
		break;
	case 'r':
		options->rate = number(command, "--rate", INT_MAX);
		if (options->rate != 16000 && options->rate != 48000 && options->rate != 96000)
			exit(command_misused(command, "--rate takes 16000, 48000 or 96000"));
		break;
	case 't':
		options->threshold = threshold(command);
		break;
	}
}

struct options parse_options(const struct command *command, int argc, char **argv,
			     const char *letters, bool operands)
{
	struct option taken[ARRAY_SIZE(all_options) + 1] = { 0 };
	struct options options = {
		.device = "/dev/apu0",
		.rate = 48000,
		.bits = 16,
		.threshold = 128,
		.debounce = 3,
		.clients = 8,
		.jobs = 1000,
	};
	int letter;

	for (size_t i = 0, count = 0; i < ARRAY_SIZE(all_options); i++) {
		if (strchr(letters, all_options[i].val))
			taken[count++] = all_options[i];
	}
	while ((letter = command_next_option(command, argc, argv, taken)) != -1)
		set_option(command, &options, letter);
	if (!operands && optind < argc)
		exit(command_misused(command, "unexpected argument '%s'", argv[optind]));
	return options;
}
