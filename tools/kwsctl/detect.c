// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "common/output.h"
#include "confirming.h"
#include "detector/detector.h"
#include "model/model.h"
#include "models.h"
#include "playback.h"
#include "util/error.h"
#include "util/settings.h"
#include "util/text.h"

#define MAX_THRESHOLDS 1024

DEFINE_CLEANUP(struct kws_detector *, kws_detector_free)

struct detection {
	struct models models;
	const char *backend, *channel, *reference, *gain, *debounce, *release, *confirmer;
	char *thresholds[MAX_THRESHOLDS];
	size_t threshold_count;
	bool json, no_skip, stats;
	struct headerless pcm;

	struct kws_detector *detector;
	bool several_files;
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
	if (detection->models.count + (detection->models.phrase_count > 0) > 1)
		printf("  %s", kws_text_escape(path, sizeof(path), event->model));
	putchar('\n');
	fflush(stdout);
}

static int set_channels(unsigned int count, unsigned int reference, void *userdata,
			struct kws_error *error)
{
	struct detection *detection = userdata;

	return kws_detector_set_channels(detection->detector, count, reference, error);
}

/* A recording can wait for the APU, so no window is ever late. */
static void detect_in_samples(const int16_t *samples, size_t count, void *userdata)
{
	struct detection *detection = userdata;
	struct kws_error error;

	kws_detector_feed(detection->detector, samples, count);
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

static int choose_backend(struct kws_detector *detector, const char *name, struct kws_error *error)
{
	if (strcmp(name, "apu-listen") == 0)
		return kws_fail(error, EINVAL,
				"the APU then hears its own I2S input, not a recording");
	if (strcmp(name, "apu") == 0)
		return attach_any_apu(detector, error);
	if (strcmp(name, "auto") == 0)
		attach_any_apu(detector, NULL);
	else if (strcmp(name, "cpu") != 0)
		return kws_fail(error, EINVAL, "expected auto, apu or cpu");
	return 0;
}

static int set_threshold(struct kws_detector *detector, const char *setting,
			 struct kws_error *error)
{
	const char *equals = strrchr(setting, '=');
	CLEANUP(free) char *keyword = equals ? strndup(setting, equals - setting) : NULL;
	double threshold;

	if (equals && !keyword)
		return kws_fail(error, ENOMEM, "%m");
	return kws_parse_real(equals ? equals + 1 : setting, 0, 1, &threshold, error) ?:
		       kws_detector_set_threshold(detector, keyword, threshold, error);
}

static int bad_flag(const char *flag, const char *value, const struct kws_error *error)
{
	return report("--%s %s: %s", flag, value, error->message);
}

static int apply_flags(const struct detection *detection, struct playback *playback)
{
	struct kws_detector *detector = detection->detector;
	struct kws_error error;
	unsigned int debounce = 0;
	long number = 0;

	if (strcmp(detection->channel, "auto") != 0 &&
	    kws_parse_integer(detection->channel, 1, KWS_MAX_CHANNELS, &number, &error))
		return bad_flag("channel", detection->channel, &error);
	playback->channel = number;
	number = 0;
	if (strcmp(detection->reference, "none") != 0 &&
	    kws_parse_integer(detection->reference, 1, KWS_MAX_CHANNELS, &number, &error))
		return bad_flag("reference-channel", detection->reference, &error);
	playback->reference = number;
	if (kws_parse_decibels(detection->gain, &playback->gain, &error))
		return bad_flag("gain", detection->gain, &error);

	if (detection->debounce && (kws_parse_debounce(detection->debounce, &debounce, &error) ||
				    kws_detector_set_debounce(detector, debounce, &error)))
		return bad_flag("debounce", detection->debounce, &error);
	if (detection->release &&
	    (kws_parse_integer(detection->release, 1, KWS_MAX_RELEASE, &number, &error) ||
	     kws_detector_set_release(detector, number, &error)))
		return bad_flag("release", detection->release, &error);
	for (size_t i = 0; i < detection->threshold_count; i++) {
		if (set_threshold(detector, detection->thresholds[i], &error) < 0)
			return bad_flag("threshold", detection->thresholds[i], &error);
	}
	if (kws_detector_check_keyword(detector, NULL, &error) < 0)
		return report("%s with --threshold", error.message);

	kws_detector_set_skip(detector, !detection->no_skip);
	if (choose_backend(detector, detection->backend, &error) < 0)
		return bad_flag("backend", detection->backend, &error);
	return EXIT_SUCCESS;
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
	struct playback playback = { .pcm = detection->pcm,
				     .on_channels = set_channels,
				     .on_audio = detect_in_samples,
				     .userdata = detection };
	int status = apply_flags(detection, &playback), r;
	struct kws_error error;

	if (status)
		return status;

	detection->several_files = paths[1];
	for (; *paths; paths++) {
		detection->path = *paths;
		kws_detector_restart(detection->detector, 0);
		r = play_recording(*paths, &playback, &error);
		kws_detector_finish(detection->detector);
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
	static const struct option options[] = {
		{ "model", required_argument, NULL, 'm' },
		{ "keyword", required_argument, NULL, 'k' },
		{ "confirmer", required_argument, NULL, 'o' },
		{ "verifier", required_argument, NULL, 'v' },
		{ "backend", required_argument, NULL, 'b' },
		{ "channel", required_argument, NULL, 'c' },
		{ "reference-channel", required_argument, NULL, 'e' },
		{ "gain", required_argument, NULL, 'g' },
		{ "debounce", required_argument, NULL, 'd' },
		{ "release", required_argument, NULL, 'r' },
		{ "threshold", required_argument, NULL, 't' },
		{ "json", no_argument, NULL, 'j' },
		{ "no-skip", no_argument, NULL, 'n' },
		{ "stats", no_argument, NULL, 's' },
		HEADERLESS_OPTIONS,
		{},
	};
	const char **values[] = {
		['v'] = &detection->models.verifier_name,
		['o'] = &detection->confirmer,
		['b'] = &detection->backend,
		['c'] = &detection->channel,
		['e'] = &detection->reference,
		['g'] = &detection->gain,
		['d'] = &detection->debounce,
		['r'] = &detection->release,
	};
	int option;

	while ((option = headerless_next_option(command, argc, argv, options, &detection->pcm)) >=
	       0) {
		if (values[option])
			*values[option] = optarg;
		if (option == 'm')
			models_add_name(&detection->models, command, optarg);
		if (option == 'k')
			models_add_phrase(&detection->models, command, optarg);
		if (option == 't' &&
		    detection->threshold_count == ARRAY_SIZE(detection->thresholds))
			exit(command_misused(command, "more thresholds than the limit of %d",
					     MAX_THRESHOLDS));
		if (option == 't')
			detection->thresholds[detection->threshold_count++] = optarg;
		detection->json |= option == 'j';
		detection->no_skip |= option == 'n';
		detection->stats |= option == 's';
	}
}

static int run(const struct command *command, int argc, char **argv)
{
	struct detection detection = {
		.backend = "auto", .channel = "auto", .reference = "none", .gain = "0"
	};
	CLEANUP(models_close) struct models *models = &detection.models;
	CLEANUP(kws_detector_free) struct kws_detector *detector = NULL;
	CLEANUP(confirming_free) struct confirming *confirming = NULL;
	struct kws_error error;

	read_flags(command, argc, argv, &detection);
	if (optind == argc)
		return command_misused(command, "expected a recording");

	if (models_open(models, &error) == 0)
		detector = models_new_detector(models, print_event, &detection, &error);
	detection.detector = detector;
	if (!detector)
		return report_error(&error);
	if (kws_detector_has_use_for_confirmer(detector)) {
		confirming = confirming_new(detector, detection.confirmer, &error);
		if (!confirming)
			return report_error(&error);
	}
	return detect_in_files(&detection, argv + optind);
}

const struct command command_detect = {
	.name = "detect",
	.arguments = "[OPTION...] AUDIO...",
	.summary = "Find the keywords in recordings, as kwsd would hear them",
	.help = "AUDIO is WAV, FLAC or any file that ffmpeg reads, or - for standard input.\n"
		"\n"
		"  --model M              commands (the default), wake-words, an installed model,\n"
		"                         a model file or a manifest; may be repeated\n"
		"  --keyword PHRASE       a phrase to listen for, or PHRASE=PHONEMES; may be\n"
		"                         repeated; without --model, only phrases are heard\n"
		"  --confirmer DIR|none   the Whisper model that confirms keywords; the default\n"
		"                         is the downloaded one, if it is there\n"
		"  --verifier M           a model that decides; the first --model is its gate\n"
		"  --backend B            auto (the default), apu or cpu\n"
		"  --threshold [WORD=]T   the least confidence, 0 to 1; may be repeated\n"
		"  --debounce N           windows in a row that make an event\n"
		"  --release N            windows without a word before it can fire again\n"
		"  --channel N            auto (the default), or a channel, counted from 1\n"
		"  --reference-channel N  the channel with what the device plays, to cancel it\n"
		"  --gain DB              amplify the audio\n"
		"  --no-skip              run the model on silence and steady noise too\n"
		"  --stats                end with counts of windows, on standard error\n"
		"  --json                 an object a line: keyword, confidence, time, sample,\n"
		"                         level, backend, file, model, start, channel\n" HEADERLESS_HELP,
	.run = run,
};
