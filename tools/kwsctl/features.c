// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "commands.h"
#include "common/output.h"
#include "frontend/frontend.h"
#include "common/recording/decode.h"

DEFINE_CLEANUP(struct kws_frontend *, kws_frontend_free)

static void write_features(const int16_t window[KWS_WINDOW_SAMPLES], void *userdata)
{
	struct kws_frontend *frontend = userdata;
	int8_t features[KWS_MAX_FEATURES];

	kws_frontend_compute(frontend, window, 0, features);
	if (!fwrite(features, kws_frontend_get_size(frontend), 1, stdout))
		exit(report("standard output: %m"));
}

static int run(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{ "frontend", required_argument, NULL, 'f' },
		HEADERLESS_OPTIONS,
		{},
	};
	CLEANUP(kws_frontend_free) struct kws_frontend *frontend = NULL;
	const char *name = "mfcc";
	struct headerless pcm = { 0 };
	struct kws_error error;

	while (headerless_next_option(command, argc, argv, options, &pcm) >= 0)
		name = optarg;
	if (argc - optind != 1)
		return command_misused(command, "expected one recording");
	if (isatty(STDOUT_FILENO))
		return command_misused(command,
				       "the output is binary, so send it to a file or pipe");

	frontend = kws_frontend_new(name, &error);
	if (!frontend || decode_seconds(argv[optind], &pcm, write_features, frontend, &error) < 0)
		return report_error(&error);
	return EXIT_SUCCESS;
}

const struct command command_features = {
	.name = "features",
	.arguments = "[OPTION...] AUDIO",
	.summary = "Write the features of each second of a recording",
	.help = "Raw signed bytes go to standard output, row after row. 16 kHz mono samples are\n"
		"taken exactly as they are, other audio is converted first, and the last second\n"
		"is filled up with zeros. AUDIO may be - for standard input.\n"
		"\n"
		"  --frontend NAME  mfcc (the default, 490 bytes a second), logmel or micro (1960)\n" HEADERLESS_HELP,
	.run = run,
};
