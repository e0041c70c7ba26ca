// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "account.h"
#include "common/output.h"
#include "event.h"
#include "kwsctl/commands.h"
#include "kwsctl/recording-config.h"
#include "picture.h"
#include "sounds.h"
#include "util/error.h"
#include "util/settings.h"
#include "util/text.h"

/* Around --at. An event's time is that of its end. */
#define SECONDS_BEFORE 4
#define SECONDS_AFTER 2
#define LATEST_MOMENT 1e7

struct request {
	struct kws_flags flags;
	struct headerless pcm;
	const char *picture, *event, *bus;
	uint64_t offset;
	size_t length; /* 0 for all */
};

static void request_clear(struct request *request)
{
	kws_flags_clear(&request->flags);
}

/* Seconds, or a time as --clock prints it. */
static void parse_moment(const struct command *command, char *text, struct request *request)
{
	struct kws_error error;
	double moment = 0, part;

	while (text) {
		if (kws_parse_seconds(strsep(&text, ":"), 0, LATEST_MOMENT, &part, &error) < 0)
			exit(command_misused(command, "--at: %s", error.message));
		moment = MIN(60 * moment + part, LATEST_MOMENT);
	}
	/* In whole seconds, which keeps most of the models' windows where detect has them. */
	request->offset = floor(MAX(moment - SECONDS_BEFORE, 0)) * KWS_SAMPLE_RATE;
	request->length = (moment + SECONDS_AFTER) * KWS_SAMPLE_RATE - request->offset;
}

static const char *parse_picture(const struct command *command, const char *path)
{
	if (!kws_text_same_name(strrchr(path, '.') ?: "", ".svg"))
		exit(command_misused(command, "--picture: it is SVG, so name it *.svg"));
	return path;
}

static void read_flags(const struct command *command, int argc, char **argv,
		       struct request *request)
{
	static const struct option own_flags[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "at", required_argument, NULL, 'a' },
		{ "picture", required_argument, NULL, 'p' },
		{ "event", required_argument, NULL, 'e' },
		{ "bus", required_argument, NULL, 'b' },
		HEADERLESS_OPTIONS,
		{},
	};
	struct command described = *command;
	struct option flags[KWS_MAX_FLAGS];
	char help[KWS_FLAGS_HELP_SIZE];
	struct kws_error error;
	int flag;

	described.help = kws_flags_describe(&request->flags, command->help, HEADERLESS_HELP, help);
	kws_flags_list(&request->flags, own_flags, flags);
	while ((flag = headerless_next_option(&described, argc, argv, flags, &request->pcm)) >= 0) {
		if (flag == 'c')
			request->flags.file = optarg;
		else if (flag == 'e')
			request->event = optarg;
		else if (flag == 'b')
			request->bus = optarg;
		else if (flag == 'a')
			parse_moment(command, optarg, request);
		else if (flag == 'p')
			request->picture = parse_picture(command, optarg);
		else if (kws_flags_take(&request->flags, flag, optarg, &error) < 0)
			exit(report_error(&error));
	}
}

static int study_file(struct study *study, const struct request *request, const char *path,
		      struct kws_error *error)
{
	struct kws_config *config = load_recording_config(&request->flags, error);

	if (!config || study_open(study, config, error) < 0)
		return -EINVAL;
	return study_recording(study, path, &request->pcm, request->offset, request->length, error);
}

static int study_kept(struct study *study, const struct command *command,
		      const struct request *request, struct kws_error *error)
{
	bool has_settings = request->flags.file || request->length || request->pcm.has_format;
	const char *confirmer = NULL;

	for (size_t i = 0; i < request->flags.count; i++) {
		if (strcmp(request->flags.given[i].option->name, "confirmer") == 0)
			confirmer = request->flags.given[i].value;
		else
			has_settings = true;
	}
	if (has_settings)
		exit(command_misused(
			command,
			"--event takes kwsd's settings; to try others, save its sound with 'kwsctl recent'"));
#if HAVE_DAEMON
	return study_event(study, command, request->event, request->bus, confirmer, error);
#else
	(void)confirmer;
	return kws_fail(error, ENOTSUP, "this build cannot talk to kwsd; give a recording");
#endif
}

static int run(const struct command *command, int argc, char **argv)
{
	__attribute__((cleanup(request_clear))) struct request request = { .flags.program =
										   KWS_IN_DETECT };
	struct study knowledge = { 0 };
	CLEANUP(study_clear) struct study *study = &knowledge;
	struct kws_error error;
	int r;

	read_flags(command, argc, argv, &request);
	if (argc - optind != !request.event)
		return command_misused(command, "expected one recording, or --event");
	if (request.bus && !request.event)
		return command_misused(command, "--bus goes with --event");

	r = request.event ? study_kept(study, command, &request, &error) :
			    study_file(study, &request, argv[optind], &error);
	if (r < 0 || sounds_find_opposites(study, &error) < 0 || print_account(study, &error) < 0 ||
	    (request.picture && save_picture(study, request.picture, &error) < 0))
		return report_error(&error);
	return EXIT_SUCCESS;
}

const struct command command_explain = {
	.name = "explain",
	.arguments = "[OPTION...] AUDIO|--event EVENT",
	.summary = "Say why a keyword fired or was missed, and what to do",
	.help = "It gives the sounds that were heard, how each word matched, the rival that won\n"
		"and the confirmer's verdict. AUDIO and the settings are as for detect.\n"
		"\n"
		"  --at TIME               only the seconds around TIME, such as 83.5 or 1:23.5;\n"
		"                          needed for more than 30 s\n"
		"  --event EVENT           one that kwsd has kept: its number in 'kwsctl recent',\n"
		"                          or last\n"
		"  --bus BUS               that of this kwsd: system or user\n"
		"  --picture FILE          draw it too, as SVG\n"
		"  --config FILE           start from these settings of kwsd; flags override them\n",
	.run = run,
};
