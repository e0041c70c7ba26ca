// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * kwsctl record. The audio is opened well before the keyword, for the endpoint to learn from, and
 * the recording is cut from it. It is written at the end, so that its header has the true length.
 */
#include <stdio.h>
#include <string.h>

#include "common/output.h"
#include "common/wav-file.h"
#include "endpoint.h"
#include "model/model.h"
#include "watch.h"

#define SAMPLES_A_MS (KWS_SAMPLE_RATE / 1000)
#define DEFAULT_LIMIT 15
#define MAX_LIMIT 600
#define MAX_PHRASES 64

#define NOISE_MS 1500
#define MAX_LEAD_MS 4000
/* How far before its event a keyword may have ended. A phrase's end is known better. */
#define PHRASE_LEAD_MS 300
#define WORD_LEAD_MS 500

struct recorder {
	const char *path;
	double limit;
	bool as_json;
	struct endpoint *endpoint;
};

struct recording {
	uint64_t first; /* the position of its first sample */
	size_t count, room;
	int16_t *samples;
	const char *end; /* why it ended */
};

static void keep(struct recording *recording, const int16_t *block, uint64_t position)
{
	for (size_t i = 0; i < ENDPOINT_BLOCK && recording->count < recording->room; i++) {
		if (position + i >= recording->first)
			recording->samples[recording->count++] = block[i];
	}
}

/* @position is that of the stream's first sample. Returns why it ended. */
static const char *take_audio(struct recording *recording, int fd, uint64_t position,
			      struct endpoint *endpoint)
{
	for (; recording->count < recording->room; position += ENDPOINT_BLOCK) {
		int16_t block[ENDPOINT_BLOCK];
		int r = client_read_audio(fd, block, ENDPOINT_BLOCK);
		enum endpoint_verdict verdict;

		if (r <= 0)
			return r ? "cut" : "stalled";
		keep(recording, block, position);
		verdict = endpoint_add(endpoint, block);
		if (verdict != ENDPOINT_GOES_ON)
			return verdict == ENDPOINT_ENDED ? "pause" : "no speech";
	}
	return "limit";
}

static int record(struct recording *recording, struct endpoint *endpoint, const json_t *event,
		  sd_bus *bus, struct kws_error *error)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	bool is_phrase = strcmp(json_member_text(event, "model"), KWS_PHONEME_MODEL) == 0;
	uint64_t lead = (is_phrase ? PHRASE_LEAD_MS : WORD_LEAD_MS) * SAMPLES_A_MS;
	uint64_t sequence = json_member_number(event, "sequence"), position;
	uint64_t end = json_member_number(event, "sample");
	uint64_t start = json_member_number(event, "start") * KWS_SAMPLE_RATE;
	uint32_t lead_ms = MIN((end - start) / SAMPLES_A_MS + NOISE_MS, MAX_LEAD_MS);
	int fd, r = client_call(bus, "OpenAudio", &reply, error, "tu", sequence, lead_ms);

	if (r < 0)
		return r;
	/* The message owns the descriptor. */
	r = sd_bus_message_read(reply, "ht", &fd, &position);
	if (r < 0)
		return kws_fail(error, -r, "cannot read kwsd's audio: %m");

	endpoint_set_keyword(endpoint, MAX(start, position) - position, end - position);
	recording->first = end - MIN(lead, end - position);
	recording->end = take_audio(recording, fd, position, endpoint);
	return 0;
}

static void print_summary(const struct recorder *recorder, const struct recording *recording,
			  json_t *event)
{
	json_object_update_new(event,
			       json_pack("{so sI sf ss}", "file", json_text(recorder->path),
					 "first_sample", (json_int_t)recording->first, "seconds",
					 (double)recording->count / KWS_SAMPLE_RATE, "end",
					 recording->end));
	if (strcmp(recorder->path, "-") != 0) {
		print_json(json_incref(event));
	} else {
		json_dumpf(event, stderr, JSON_REAL_PRECISION(15));
		fputc('\n', stderr);
	}
}

static int record_and_save(const struct recorder *recorder, json_t *event, sd_bus *bus)
{
	struct recording recording = { .room = recorder->limit * KWS_SAMPLE_RATE, .end = "cut" };
	struct kws_error error;
	CLEANUP(free) int16_t *samples = kws_alloc(recording.room + 1, sizeof(*samples), &error);

	recording.samples = samples;
	if (!samples || record(&recording, recorder->endpoint, event, bus, &error) < 0 ||
	    wav_file_save(recorder->path, samples, recording.count, &error) < 0)
		return report_error(&error);
	if (recorder->as_json)
		print_summary(recorder, &recording, event);

	if (strcmp(recording.end, "cut") == 0)
		return report(
			"the recording is incomplete: kwsd was paused, stopped or lost audio");
	if (!recorder->as_json && strcmp(recording.end, "limit") == 0)
		report("the recording has ended at its limit of %g s", recorder->limit);
	if (!recorder->as_json && strcmp(recording.end, "stalled") == 0)
		report("the recording has ended because no more audio came");
	return EXIT_SUCCESS;
}

static void on_event(json_t *event, sd_bus *bus, void *userdata)
{
	sd_event_exit(sd_bus_get_event(bus), record_and_save(userdata, event, bus));
}

static int run_record(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		OPTION_BUS,
		OPTION_JSON,
		OPTION_TIMEOUT,
		{ "after", required_argument, NULL, 'a' },
		{ "limit", required_argument, NULL, 'l' },
		{ 0 },
	};
	struct recorder recorder = { .limit = DEFAULT_LIMIT };
	CLEANUP(endpoint_free) struct endpoint *endpoint = NULL;
	char *phrases[MAX_PHRASES];
	struct watch_settings settings = { BUS_EITHER, phrases, .acts = true, .on_event = on_event,
					   .userdata = &recorder };
	struct kws_error error;
	int option;

	while ((option = command_next_option(command, argc, argv, options)) != -1) {
		if (option == 'b')
			settings.bus = parse_bus(command, optarg);
		else if (option == 'j')
			recorder.as_json = true;
		else if (option == 't')
			settings.timeout =
				parse_seconds(command, "--timeout", optarg, WATCH_MAX_TIMEOUT);
		else if (option == 'l')
			recorder.limit = parse_seconds(command, "--limit", optarg, MAX_LIMIT);
		else if (settings.keyword_count < MAX_PHRASES)
			phrases[settings.keyword_count++] = optarg;
		else
			return command_misused(command, "more phrases than the limit of %d",
					       MAX_PHRASES);
	}
	if (!settings.keyword_count || optind != argc - 1)
		return command_misused(command, "expected --after with a phrase, and one file");
	recorder.path = argv[optind];
	recorder.endpoint = endpoint = endpoint_new(&error);
	/* Fail before the wait, and not after someone has spoken. */
	if (!endpoint || wav_file_check_path(recorder.path, &error) < 0)
		return report_error(&error);
	return watch_run(&settings);
}

const struct command command_record = {
	.name = "record",
	.arguments = "[OPTION...] --after PHRASE FILE|-",
	.summary = "Record what is said after a phrase, up to the end of speech",
	.help = HELP_PHRASES
	"\n"
	"The recording is a 16 kHz mono WAV file. It ends after 0.8 s without speech,\n"
	"or after 4 s if nothing is said.\n\n"
	"  --after P    the phrase to wait for; it may be repeated\n"
	"  --limit S    record for at most S seconds; the default is 15\n" HELP_TIMEOUT HELP_BUS
	"  --json       print the event, the length and why it ended; with -, on\n"
	"               standard error\n",
	.run = run_record,
};
