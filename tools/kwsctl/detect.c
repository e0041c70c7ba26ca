// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "common/output.h"
#include "common/recording/decode.h"
#include "runtime/flags.h"
#include "runtime/runtime.h"
#include "util/error.h"
#include "util/text.h"

DEFINE_CLEANUP(struct kws_detector *, kws_detector_free)
DEFINE_CLEANUP(struct kws_flags *, kws_flags_clear)

struct detection {
	struct kws_flags flags;
	struct headerless pcm;
	bool json, stats;

	struct kws_runtime *runtime;
	struct kws_detector *detector;
	bool several_files, confirmer_has_failed;
	const char *path;
};

static void print_event(const struct kws_event *event, void *userdata)
{
	const struct detection *detection = userdata;
	double time = (double)event->sample / KWS_SAMPLE_RATE;
	char path[1024];

	clear_progress();
	if (detection->json) {
		print_json(json_pack(
			"{ss sf sf sI sf ss so so sf si}", "keyword", event->keyword, "confidence",
			event->confidence, "time", time, "sample", (json_int_t)event->sample,
			"level", round(event->level * 10) / 10, "backend",
			kws_backend_get_name(event->backend), "file", json_text(detection->path),
			"model", json_text(event->model), "start",
			(double)event->start / KWS_SAMPLE_RATE, "channel", event->channel));
		return;
	}

	if (detection->several_files)
		printf("%s: ", kws_text_escape(path, sizeof(path), detection->path));
	printf("%8.1f s  %-12s %.2f", time, event->keyword, event->confidence);
	if (kws_runtime_get_model(detection->runtime, 1))
		printf("  %s", kws_text_escape(path, sizeof(path), event->model));
	putchar('\n');
	fflush(stdout);
}

static int set_channels(unsigned int count, void *userdata, struct kws_error *error)
{
	struct detection *detection = userdata;
	unsigned int reference = kws_runtime_get_config(detection->runtime)->audio.reference;

	return kws_detector_set_channels(detection->detector, count, reference, error);
}

static void report_confirmer(struct detection *detection)
{
	const struct kws_confirmer_status *status = kws_runtime_get_confirmer(detection->runtime);

	if (status->state != KWS_CONFIRMER_FAILED || detection->confirmer_has_failed)
		return;
	clear_progress();
	report("%s; going on without the confirmer", status->detail);
	detection->confirmer_has_failed = true;
}

/* A recording can wait for the APU, so no window is ever late. */
static void detect_in_samples(const int16_t *samples, size_t count, void *userdata)
{
	struct detection *detection = userdata;
	struct kws_error error;

	kws_detector_feed(detection->detector, samples, count);
	report_confirmer(detection);
	if (kws_detector_dispatch(detection->detector, true, &error) < 0) {
		clear_progress();
		report("%s; going on with the CPU", error.message);
		kws_detector_detach_apu(detection->detector);
	}
}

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

static int prepare_detector(struct detection *detection, struct kws_error *error)
{
	const struct kws_config *config = kws_runtime_get_config(detection->runtime);
	struct kws_detector *detector = detection->detector;

	if (!kws_runtime_get_keywords(detector)->count)
		return kws_fail(error, EINVAL,
				"%s listens only for typed phrases; give one with --keyword",
				config->models[0]);
	if (kws_detector_check_keyword(detector, NULL, error) < 0)
		report(KWS_SHORT_PHRASES_WARNING, error->message);

	if (config->backend == KWS_BACKEND_AUTO)
		attach_any_apu(detector, NULL);
	if (config->backend == KWS_BACKEND_APU && attach_any_apu(detector, error) < 0) {
		kws_error_prefix(error, "backend apu");
		return -error->code;
	}
	return 0;
}

static void print_stats(const struct kws_detector *detector)
{
	static const char *const names[] = {
		[KWS_COUNTER_WINDOWS] = "windows",   [KWS_COUNTER_SKIPPED] = "skipped",
		[KWS_COUNTER_CPU] = "cpu",	     [KWS_COUNTER_APU] = "apu",
		[KWS_COUNTER_VERIFIED] = "verified", [KWS_COUNTER_EVENTS] = "events",
	};
	json_t *stats = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		json_object_set_new(stats, names[i],
				    json_integer(kws_detector_get_counter(detector, i)));
	json_dumpf(stats, stderr, 0);
	fputc('\n', stderr);
	json_decref(stats);
}

static int detect_in_files(struct detection *detection, char **paths)
{
	const struct decoding decoding = {
		.pcm = detection->pcm,
		.audio = &kws_runtime_get_config(detection->runtime)->audio,
		.on_channels = set_channels,
		.on_audio = detect_in_samples,
		.userdata = detection,
	};
	int status = EXIT_SUCCESS, r;
	struct kws_error error;

	detection->several_files = paths[1];
	for (; *paths; paths++) {
		detection->path = *paths;
		kws_detector_restart(detection->detector, 0);
		r = decode_recording(*paths, &decoding, &error);
		kws_detector_finish(detection->detector);
		report_confirmer(detection);
		if (r < 0)
			status = report_error(&error);
	}
	if (detection->stats)
		print_stats(detection->detector);
	return status;
}

static void read_flags(const struct command *command, int argc, char **argv,
		       struct detection *detection)
{
	static const struct option own_flags[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "json", no_argument, NULL, 'j' },
		{ "stats", no_argument, NULL, 's' },
		HEADERLESS_OPTIONS,
		{},
	};
	static const char help_end[] =
		"  --stats                 end with counts of windows, on standard error\n"
		"  --json                  an object a line: keyword, confidence, time, sample,\n"
		"                          level, backend, file, model, start, channel\n" HEADERLESS_HELP;
	struct command described = *command;
	struct option flags[KWS_MAX_FLAGS];
	char help[KWS_FLAGS_HELP_SIZE];
	struct kws_error error;
	int flag;

	described.help = kws_flags_describe(&detection->flags, command->help, help_end, help);
	kws_flags_list(&detection->flags, own_flags, flags);
	while ((flag = headerless_next_option(&described, argc, argv, flags, &detection->pcm)) >=
	       0) {
		if (flag == 'c')
			detection->flags.file = optarg;
		else if (flag == 'j')
			detection->json = true;
		else if (flag == 's')
			detection->stats = true;
		else if (kws_flags_take(&detection->flags, flag, optarg, &error) < 0)
			exit(report_error(&error));
	}
}

static struct kws_runtime *new_runtime(const struct kws_flags *flags, struct kws_error *error)
{
	CLEANUP(kws_config_free) struct kws_config *config = kws_flags_load(flags, NULL, error);

	if (!config)
		return NULL;
	/* With auto, the default would depend on the firmware that is installed. */
	if (!flags->file && !config->model_count && !config->phrase_count &&
	    kws_config_set(config, "model", "commands", error) < 0)
		return NULL;
	return kws_runtime_new(TAKE(config), KWS_PACE_RECORDED, error);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct detection detection = { .flags.program = KWS_IN_DETECT };
	CLEANUP(kws_flags_clear) struct kws_flags *flags = &detection.flags;
	CLEANUP(kws_runtime_free) struct kws_runtime *runtime = NULL;
	CLEANUP(kws_detector_free) struct kws_detector *detector = NULL;
	struct kws_error error;

	read_flags(command, argc, argv, &detection);
	if (optind == argc)
		return command_misused(command, "expected a recording");

	detection.runtime = runtime = new_runtime(flags, &error);
	if (!runtime && error.code == EDQUOT)
		return command_misused(command, "%s", error.message);
	if (!runtime)
		return report_error(&error);
	detection.detector = detector =
		kws_runtime_new_detector(runtime, print_event, &detection, &error);
	if (!detector && error.code == ERANGE)
		return report("%s with --threshold", error.message);
	if (!detector || prepare_detector(&detection, &error) < 0)
		return report_error(&error);
	return detect_in_files(&detection, argv + optind);
}

const struct command command_detect = {
	.name = "detect",
	.arguments = "[OPTION...] AUDIO...",
	.summary = "Find the keywords in recordings, as kwsd would hear them",
	.help = "AUDIO is WAV, FLAC or any file that ffmpeg reads, or - for standard input.\n"
		"Without a model, a keyword or a configuration, the model commands listens.\n"
		"\n"
		"  --config FILE           start from these settings of kwsd; flags override them\n",
	.run = run,
};
