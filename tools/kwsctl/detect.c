// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <glob.h>
#include <stdio.h>

#include "commands.h"
#include "common/output.h"
#include "recording-config.h"
#include "runtime/runtime.h"
#include "search/search.h"
#include "util/error.h"
#include "util/settings.h"

DEFINE_CLEANUP(struct kws_flags *, kws_flags_clear)

static int attach_any_apu(struct kws_detector *detector, struct kws_error *error)
{
	glob_t devices;
	int r = -1;

	/* Try /dev/apu0 even if it is missing, so that an unfit model is reported first. */
	if (glob("/dev/apu[0-9]*", 0, NULL, &devices) != 0)
		return kws_detector_attach_apu(detector, "/dev/apu0", error);
	for (size_t i = 0; i < devices.gl_pathc && r < 0; i++)
		r = kws_detector_attach_apu(detector, devices.gl_pathv[i], error);
	globfree(&devices);
	return r;
}

static int prepare_detector(struct searcher *searcher, struct kws_error *error)
{
	const struct kws_config *config = kws_runtime_get_config(searcher->runtime);
	struct kws_detector *detector = searcher->detector;

	if (!kws_runtime_get_keywords(detector)->count && !config->sentences)
		return kws_fail(error, EINVAL,
				"%s listens only for typed phrases; give one with --keyword",
				config->models[0]);

	if (config->backend == KWS_BACKEND_AUTO)
		attach_any_apu(detector, NULL);
	if (config->backend == KWS_BACKEND_APU && attach_any_apu(detector, error) < 0) {
		kws_error_prefix(error, "backend apu");
		return -error->code;
	}
	return 0;
}

static void choose_form(const struct command *command, struct listing *listing,
			const struct listing_form *form)
{
	if (listing->form != &plain_form && listing->form != form)
		exit(command_misused(command,
				     "give only one of --json, --csv, --labels and --html"));
	listing->form = form;
}

static unsigned int parse_jobs(const struct command *command, const char *value)
{
	struct kws_error error;
	long jobs;

	if (kws_parse_integer(value, 1, MAX_JOBS, &jobs, &error) < 0)
		exit(command_misused(command, "--jobs: %s", error.message));
	return jobs;
}

static void read_flags(const struct command *command, int argc, char **argv,
		       struct search_plan *plan)
{
	static const struct option own_flags[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "phrases", required_argument, NULL, 'p' },
		{ "jobs", required_argument, NULL, 'J' },
		{ "clips", required_argument, NULL, 'o' },
		{ "clock", no_argument, NULL, 'k' },
		{ "csv", no_argument, NULL, 'v' },
		{ "labels", no_argument, NULL, 'l' },
		{ "html", no_argument, NULL, 'w' },
		{ "json", no_argument, NULL, 'j' },
		{ "stats", no_argument, NULL, 's' },
		HEADERLESS_OPTIONS,
		{},
	};
	static const char help_end[] =
		"  --phrases FILE          take each line as a --keyword\n"
		"  --jobs N                hear N recordings at once; by default one a core\n"
		"  --clips DIR             save the sound of each hit in this folder\n"
		"  --clock                 print times as hours, minutes and seconds\n"
		"  --csv                   print a table for a spreadsheet\n"
		"  --labels                print a label track for Audacity, of one recording\n"
		"  --html                  print one page that plays the hits\n"
		"  --stats                 end with counts of windows, on standard error\n"
		"  --json                  an object a line: keyword, confidence, time, sample,\n"
		"                          level, backend, file, model, start, channel; and for\n"
		"                          a sentence, intent and slots\n" HEADERLESS_HELP;
	struct command described = *command;
	struct option flags[KWS_MAX_FLAGS];
	char help[KWS_FLAGS_HELP_SIZE];
	struct kws_error error;
	int flag;

	described.help = kws_flags_describe(&plan->flags, command->help, help_end, help);
	kws_flags_list(&plan->flags, own_flags, flags);
	while ((flag = headerless_next_option(&described, argc, argv, flags, &plan->pcm)) >= 0) {
		int r = 0;

		if (flag == 'c')
			plan->flags.file = optarg;
		else if (flag == 'p')
			r = read_phrase_file(&plan->flags, optarg, &error);
		else if (flag == 'J')
			plan->jobs = parse_jobs(command, optarg);
		else if (flag == 'o')
			plan->clip_folder = optarg;
		else if (flag == 'k')
			plan->listing.uses_clock = true;
		else if (flag == 'j')
			choose_form(command, &plan->listing, &json_form);
		else if (flag == 'v')
			choose_form(command, &plan->listing, &csv_form);
		else if (flag == 'l')
			choose_form(command, &plan->listing, &labels_form);
		else if (flag == 'w')
			choose_form(command, &plan->listing, &html_form);
		else if (flag == 's')
			plan->prints_stats = true;
		else
			r = kws_flags_take(&plan->flags, flag, optarg, &error);
		if (r < 0)
			exit(report_error(&error));
	}
}

static int open_searcher(struct searcher *searcher, const struct kws_flags *flags,
			 struct kws_error *error)
{
	struct kws_config *config = load_recording_config(flags, error);

	if (config)
		searcher->runtime = kws_runtime_new(config, KWS_PACE_RECORDED, error);
	if (searcher->runtime)
		searcher->detector = kws_runtime_new_detector(searcher->runtime,
							      searcher_take_event, searcher, error);
	return searcher->detector ? prepare_detector(searcher, error) : -EINVAL;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct search_plan plan = { .listing.form = &plain_form,
				    .open = open_searcher,
				    .flags.program = KWS_IN_DETECT };
	struct searcher first = { 0 };
	CLEANUP(kws_flags_clear) struct kws_flags *flags = &plan.flags;
	CLEANUP(inputs_clear) struct inputs *inputs = &plan.inputs;
	CLEANUP(searcher_clear) struct searcher *searcher = &first;
	struct kws_error error;

	read_flags(command, argc, argv, &plan);
	if (optind == argc)
		return command_misused(command, "expected a recording");
	if (plan.listing.form == &html_form && isatty(STDOUT_FILENO))
		return report("the page does not go to a terminal; add '> hits.html'");
	for (int i = optind; i < argc; i++) {
		if (inputs_add(inputs, argv[i], &error) < 0)
			return report_error(&error);
	}
	if (plan.listing.form == &labels_form && inputs->count > 1)
		return command_misused(command, "--labels takes one recording, not %zu",
				       inputs->count);

	if (open_searcher(searcher, flags, &error) < 0) {
		if (!searcher->runtime && error.code == EDQUOT)
			return command_misused(command, "%s", error.message);
		if (searcher->runtime && !searcher->detector && error.code == ERANGE)
			return report("%s with --threshold", error.message);
		return report_error(&error);
	}
	if (kws_detector_check_keyword(searcher->detector, NULL, &error) < 0)
		report(KWS_SHORT_PHRASES_WARNING, error.message);

	plan.listing.names_files = inputs->count > 1 || inputs->has_folder;
	plan.listing.names_models = kws_runtime_get_model(searcher->runtime, 1);
	return search_run(&plan, searcher);
}

const struct command command_detect = {
	.name = "detect",
	.arguments = "[OPTION...] AUDIO...",
	.summary = "Find the keywords in recordings, as kwsd would hear them",
	.help = "AUDIO is WAV, FLAC or any file that ffmpeg reads, a folder of such files, or\n"
		"- for standard input.\n"
		"Without a model, a keyword or a configuration, the model commands listens.\n"
		"\n"
		"  --config FILE           start from these settings of kwsd; flags override them\n",
	.run = run,
};
