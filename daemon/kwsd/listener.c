// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The detector, the tap and the health all count the same samples, so one position means the same
 * to each. Wherever the audio breaks off, the detector's stream is ended first: a word at that edge
 * is heard, and none is pieced together across it.
 */
#include "listener.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "claims.h"
#include "confirming.h"
#include "loop.h"
#include "setup.h"
#include "source/cards.h"
#include "tap.h"
#include "util/error.h"

/* How long one request may wait for devices to open and close, so that the bus gets its answer. */
#define DEVICE_PATIENCE (700 * MILLISECOND)

struct listener {
	sd_event *loop;
	const struct listener_hooks *hooks;
	void *userdata;

	struct setup *setup;
	void *source; /* of the setup's kind */
	struct tap *tap;
	struct health *health;
	struct claims *claims;
	struct confirming *confirming;

	unsigned int channels; /* of the source, or 0 until it has opened */
	bool running;
	bool discarding; /* events are dropped */
	struct source_status status;
	struct audio_config working_audio; /* the last with which a device opened */

	uint64_t earlier_windows[KWS_COUNTER_EVENTS]; /* of the detectors before the last reload */
	uint64_t events, apu_failures;
};

static const struct source_kind *get_kind(const struct listener *listener)
{
	return setup_get_source(listener->setup)->kind;
}

static void announce(struct listener *listener, enum status_change change)
{
	if (listener->hooks)
		listener->hooks->on_change(change, listener->userdata);
}

static void on_event(const struct kws_event *event, void *userdata)
{
	struct listener *listener = userdata;
	struct kws_event named = *event;
	uint64_t time = now_usec();

	if (listener->discarding)
		return;
	if (listener->source && get_kind(listener)->get_time)
		time = get_kind(listener)->get_time(listener->source, event->sample);
	named.model = setup_name_model(listener->setup, event);
	tap_mark(listener->tap, ++listener->events, event);
	listener->hooks->on_event(&named, listener->events, time, listener->userdata);
}

static void on_backend(bool failed, void *userdata)
{
	struct listener *listener = userdata;

	listener->apu_failures += failed;
	announce(listener, CHANGED_BACKEND);
}

static void on_readers(bool at_event, void *userdata)
{
	announce(userdata, at_event ? CHANGED_EVENT_READERS : CHANGED_READERS);
}

static void on_status(const struct source_status *status, void *userdata)
{
	struct listener *listener = userdata;

	if (status->format[0])
		listener->working_audio = setup_get_source(listener->setup)->audio;
	if (source_status_equal(status, &listener->status))
		return;
	listener->status = *status;
	announce(listener, CHANGED_STATE);
}

static void report_closed(struct listener *listener, enum state state, const char *problem,
			  const char *advice)
{
	struct source_status status = { 0 };

	source_status_set(&status, state, problem, advice);
	on_status(&status, listener);
}

static int set_channels(struct setup *setup, unsigned int count, struct kws_error *error)
{
	struct kws_detector *detector = setup_get_detector(setup);

	if (!detector || !count)
		return 0;
	return kws_detector_set_channels(detector, count, setup_get_source(setup)->audio.reference,
					 error);
}

static int on_channels(unsigned int count, void *userdata, struct kws_error *error)
{
	struct listener *listener = userdata;

	listener->channels = count;
	return set_channels(listener->setup, count, error);
}

static void on_audio(const int16_t *frames, size_t count, unsigned int liveliest, void *userdata)
{
	struct listener *listener = userdata;

	tap_suggest_channel(listener->tap, liveliest);
	kws_detector_feed(setup_get_detector(listener->setup), frames, count);
}

static void on_cleaned_audio(const int16_t *const *channels, unsigned int channel_count,
			     size_t count, void *userdata)
{
	struct listener *listener = userdata;

	tap_write(listener->tap, channels, channel_count, count);
}

static void on_idle(void *userdata)
{
	struct listener *listener = userdata;

	setup_dispatch(listener->setup);
	tap_flush(listener->tap);
	confirming_look_for_model(listener->confirming);
}

static void end_stream(struct listener *listener, bool discard)
{
	struct kws_detector *detector = setup_get_detector(listener->setup);

	listener->discarding = discard;
	if (detector)
		kws_detector_restart(detector, health_get_position(listener->health));
	if (discard)
		confirming_settle(listener->confirming);
	listener->discarding = false;
}

static void on_gap(enum source_gap gap, void *userdata)
{
	struct listener *listener = userdata;

	/* Words that wait for the confirmer precede the stale audio, so they still count. */
	if (gap == GAP_STALE)
		confirming_settle(listener->confirming);
	end_stream(listener, gap == GAP_STALE);
	if (gap == GAP_END)
		tap_flush(listener->tap);
	else
		tap_break(listener->tap, true);
}

/* A reload cannot try a device that is paused, busy or absent, so it may fail only now. */
static bool on_refusal(struct audio_config *config, const struct kws_error *error, void *userdata)
{
	struct listener *listener = userdata;

	if (!listener->working_audio.device[0] ||
	    audio_config_equal(config, &listener->working_audio))
		return false;
	*config = setup_get_source(listener->setup)->audio = listener->working_audio;
	listener->hooks->on_late_refusal(error, listener->userdata);
	return true;
}

static void on_hit(unsigned int index, double confidence, uint64_t sample, void *userdata)
{
	struct listener *listener = userdata;
	struct kws_event event;

	if (setup_take_hit(listener->setup, index, confidence, sample, &event))
		on_event(&event, listener);
}

static int open_source(struct listener *listener, bool patient, uint64_t deadline,
		       struct kws_error *error)
{
	static const struct source_hooks hooks = {
		.on_status = on_status,
		.on_channels = on_channels,
		.on_audio = on_audio,
		.on_idle = on_idle,
		.on_gap = on_gap,
		.on_refusal = on_refusal,
		.on_hit = on_hit,
	};
	const struct source_owner owner = { listener->loop, &hooks, listener, listener->health };

	listener->source = get_kind(listener)->open(setup_get_source(listener->setup), &owner,
						    patient, deadline, error);
	return listener->source ? 0 : -error->code;
}

static void close_source(struct listener *listener, uint64_t deadline)
{
	tap_break(listener->tap, false);
	if (listener->source)
		get_kind(listener)->close(TAKE(listener->source), deadline);
	listener->channels = 0;
}

static struct setup *load(struct listener *listener, struct config *config, struct kws_error *error)
{
	const struct setup_owner owner = { listener->loop, on_event, on_backend, listener };
	struct setup *setup = setup_new(config, &owner, error);

	if (setup && setup_get_detector(setup))
		kws_detector_set_audio_observer(setup_get_detector(setup), on_cleaned_audio,
						listener);
	return setup;
}

static void serve_phrases(struct listener *listener)
{
	confirming_serve(listener->confirming, setup_get_detector(listener->setup),
			 setup_get_config(listener->setup)->confirmer);
}

static void exchange(struct listener *listener, struct setup **other)
{
	struct setup *held = listener->setup;

	listener->setup = *other;
	*other = held;
	end_stream(listener, true);
}

/* Afterwards *@other is whichever setup is not in use. */
static int change_over(struct listener *listener, struct setup **other, struct kws_error *error)
{
	bool same_source = setup_has_same_source(listener->setup, *other);
	bool reopen = listener->running && !same_source;
	uint64_t deadline = now_usec() + DEVICE_PATIENCE;
	struct kws_error second;

	/* The running detector holds the last second of audio, and so any word in progress. */
	if (same_source && setup_adopt_settings(listener->setup, *other))
		return 0;

	/* The source stays open, so it will not tell the new detector of its channels. */
	if (same_source && set_channels(*other, listener->channels, error) < 0)
		return -error->code;

	end_stream(listener, false);
	confirming_settle(listener->confirming);
	if (reopen)
		close_source(listener, deadline);
	exchange(listener, other);
	if (!reopen || open_source(listener, false, deadline, error) >= 0)
		return 0;

	exchange(listener, other);
	if (open_source(listener, true, deadline, &second) < 0)
		report_closed(listener, STATE_FAILED, second.message, "Restart kwsd.");
	return -error->code;
}

int listener_reconfigure(struct listener *listener, struct config *config, struct kws_error *error)
{
	CLEANUP(setup_free) struct setup *other = load(listener, config, error);
	int r = other ? change_over(listener, &other, error) : -error->code;
	const struct kws_detector *retired = r < 0 ? NULL : setup_get_detector(other);

	setup_meet_claims(listener->setup, listener->claims);
	serve_phrases(listener);
	for (size_t i = 0; retired && i < ARRAY_SIZE(listener->earlier_windows); i++)
		listener->earlier_windows[i] += kws_detector_get_counter(retired, i);
	return r;
}

struct listener *listener_new(sd_event *loop, struct config *config,
			      const struct listener_hooks *hooks, void *userdata,
			      struct kws_error *error)
{
	struct listener *listener = kws_alloc(1, sizeof(*listener), error);

	if (!listener) {
		config_free(config);
		return NULL;
	}
	*listener = (struct listener){ .loop = loop, .hooks = hooks, .userdata = userdata };
	listener->setup = load(listener, config, error);
	if (listener->setup)
		listener->tap = tap_new(loop, on_readers, listener, error);
	if (listener->tap)
		listener->health = health_new(error);
	if (listener->health)
		listener->claims = claims_new(error);
	if (listener->claims)
		listener->confirming = confirming_new(loop, error);
	if (!listener->confirming) {
		listener_free(listener);
		return NULL;
	}
	setup_meet_claims(listener->setup, listener->claims);
	return listener;
}

void listener_free(struct listener *listener)
{
	if (!listener)
		return;
	listener->hooks = NULL;
	listener->discarding = true;
	if (listener->source)
		close_source(listener, now_usec() + DEVICE_PATIENCE);
	confirming_free(listener->confirming);
	claims_free(listener->claims);
	setup_free(listener->setup);
	tap_free(listener->tap);
	health_free(listener->health);
	free(listener);
}

int listener_start(struct listener *listener, bool patient, struct kws_error *error)
{
	int r = listener->running ?
			0 :
			open_source(listener, patient, now_usec() + DEVICE_PATIENCE, error);

	listener->running = r >= 0;
	if (listener->running)
		serve_phrases(listener);
	return r;
}

void listener_pause(struct listener *listener)
{
	listener->running = false;
	end_stream(listener, true);
	close_source(listener, now_usec() + DEVICE_PATIENCE);
	serve_phrases(listener);
	report_closed(listener, STATE_PAUSED, "a client has paused listening",
		      "Run 'kwsctl resume'.");
}

int listener_set_threshold(struct listener *listener, const char *keyword, double threshold,
			   struct kws_error *error)
{
	int r = setup_set_threshold(listener->setup, keyword, threshold, error);

	if (r >= 0)
		announce(listener, CHANGED_THRESHOLDS);
	return r;
}

static void note_claims(struct listener *listener)
{
	serve_phrases(listener);
	announce(listener, CHANGED_PHRASES);
}

const char *listener_add_keyword(struct listener *listener, const char *client, const char *phrase,
				 struct kws_error *error)
{
	const char *keyword = claims_add(listener->claims, client, phrase, error);

	if (keyword)
		note_claims(listener);
	return keyword;
}

int listener_remove_keyword(struct listener *listener, const char *client, const char *phrase,
			    struct kws_error *error)
{
	int r = claims_remove(listener->claims, client, phrase, error);

	if (r >= 0)
		note_claims(listener);
	return r;
}

void listener_drop_client(struct listener *listener, const char *client)
{
	if (claims_drop(listener->claims, client))
		note_claims(listener);
}

void listener_catch_up(struct listener *listener)
{
	if (listener->source && get_kind(listener)->catch_up)
		get_kind(listener)->catch_up(listener->source);
}

int listener_open_audio(struct listener *listener, const char *client, uint64_t sequence,
			unsigned int lead_ms, uint64_t *start, struct kws_error *error)
{
	if (!listener->running)
		return kws_fail(error, EAGAIN, "kwsd is paused");
	if (!setup_get_detector(listener->setup))
		return kws_fail(error, ENOTSUP, "with backend apu-listen, kwsd has no audio");
	return tap_open(listener->tap, client, sequence, lead_ms, start, error);
}

static void describe_channels(const struct listener *listener, struct status *status)
{
	status->echo_reduction = NAN;
	if (!status->audio.channel || !setup_get_detector(listener->setup))
		return;
	status->audio.channel = tap_get_channel(listener->tap);
	status->reference_channel = setup_get_source(listener->setup)->audio.reference;
	status->echo_reduction =
		kws_detector_get_echo_reduction(setup_get_detector(listener->setup));
}

void listener_get_status(const struct listener *listener, struct status *status)
{
	char *device = status->source.device;

	*status = (struct status){
		.source = listener->status,
		.audio_readers = tap_get_reader_count(listener->tap),
		.event_readers = tap_get_event_reader_count(listener->tap),
		.events = listener->events,
		.apu_failures = listener->apu_failures,
		.slow_readers = tap_get_cut_count(listener->tap),
	};
	memcpy(status->windows, listener->earlier_windows, sizeof(status->windows));
	health_get_counters(listener->health, &status->audio);
	describe_channels(listener, status);
	setup_describe(listener->setup, status);
	confirming_describe(listener->confirming, status);

	if (!device[0])
		memcpy(device, setup_get_source(listener->setup)->audio.device, CONFIG_DEVICE_SIZE);
	if (device_is_numbered(device))
		status_warn(
			status,
			"The device is given by card number, which can change at a boot or a replug. Give it by name, as 'arecord -L' lists it: hw:CARD=NAME.");
}
