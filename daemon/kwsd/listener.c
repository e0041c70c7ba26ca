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

#include "client-phrases.h"
#include "client-sentences.h"
#include "log.h"
#include "loop.h"
#include "recent.h"
#include "runtime/runtime.h"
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
	struct recent recent;
	struct health *health;
	struct client_phrases *client_phrases;
	struct client_sentences sentences;
	sd_event_source *answers;	   /* of the confirmer, which all setups share */
	struct kws_error logged_confirmer; /* the detail that was logged last */

	unsigned int channels; /* of the source, or 0 until it has opened */
	bool running;
	bool discarding; /* events are dropped */
	struct source_status status;
	struct kws_audio_config working_audio; /* the last with which a device opened */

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
	uint64_t time = now_usec();

	if (listener->discarding)
		return;
	if (listener->source && get_kind(listener)->get_time)
		time = get_kind(listener)->get_time(listener->source, event->sample);
	tap_mark(listener->tap, ++listener->events, event);
	/* With apu-listen there is no sound to keep. */
	if (setup_get_detector(listener->setup))
		recent_add(&listener->recent, listener->tap, event, true);
	listener->hooks->on_event(event, listener->events, time, listener->userdata);
}

static void on_verdict(const struct kws_verdict *verdict, void *userdata)
{
	struct listener *listener = userdata;

	if (verdict->is_near_miss && !listener->discarding)
		recent_add(&listener->recent, listener->tap, &verdict->event, false);
}

static void follow_keep_recent(struct listener *listener)
{
	const struct kws_config *config =
		kws_runtime_get_config(setup_get_runtime(listener->setup));
	struct kws_detector *detector = setup_get_detector(listener->setup);

	recent_set_limit(&listener->recent, detector ? config->keep_recent : 0);
	if (!detector)
		return;
	kws_runtime_observe_verdicts(detector, on_verdict, listener);
	/* A faint match in what the device plays would silence a keyword in the room. */
	kws_runtime_seek_near_misses(detector, config->keep_recent && !config->audio.reference);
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
	recent_follow(&listener->recent, listener->tap);
}

/* The state "slow" is not logged, since it would tell when someone spoke. */
static void dispatch_confirmer(struct listener *listener)
{
	struct kws_runtime *runtime = setup_get_runtime(listener->setup);
	const struct kws_confirmer_status *status = kws_runtime_get_confirmer(runtime);
	bool failed;

	kws_runtime_dispatch(runtime);
	failed = status->state == KWS_CONFIRMER_FAILED;
	if (!failed && status->state != KWS_CONFIRMER_READY &&
	    status->state != KWS_CONFIRMER_ABSENT)
		return;
	if (strcmp(listener->logged_confirmer.message, status->detail) == 0)
		return;
	kws_error_set(&listener->logged_confirmer, 0, "%s", status->detail);
	log_limited(failed ? LOG_ERR : LOG_INFO, "confirmer %s: %s", status->state_name,
		    status->detail);
}

static int on_answers(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
	dispatch_confirmer(userdata);
	return 0;
}

static void on_idle(void *userdata)
{
	struct listener *listener = userdata;
	const struct kws_runtime *runtime = setup_get_runtime(listener->setup);

	setup_dispatch(listener->setup);
	tap_flush(listener->tap);
	/* Its model may have been downloaded meanwhile. */
	if (kws_runtime_get_confirmer(runtime)->state == KWS_CONFIRMER_ABSENT)
		dispatch_confirmer(listener);
}

static void stop_waiting(struct listener *listener)
{
	if (setup_get_detector(listener->setup))
		kws_detector_stop_waiting(setup_get_detector(listener->setup));
}

static void end_stream(struct listener *listener, bool discard)
{
	struct kws_detector *detector = setup_get_detector(listener->setup);

	listener->discarding = discard;
	if (detector)
		kws_detector_restart(detector, health_get_position(listener->health));
	if (discard)
		stop_waiting(listener);
	listener->discarding = false;
}

static void on_gap(enum source_gap gap, void *userdata)
{
	struct listener *listener = userdata;

	/* Words that wait for the confirmer precede the stale audio, so they still count. */
	if (gap == GAP_STALE)
		stop_waiting(listener);
	end_stream(listener, gap == GAP_STALE);
	if (gap == GAP_END)
		tap_flush(listener->tap);
	else
		tap_break(listener->tap, true);
}

/* A reload cannot try a device that is paused, busy or absent, so it may fail only now. */
static bool on_refusal(struct kws_audio_config *config, const struct kws_error *error,
		       void *userdata)
{
	struct listener *listener = userdata;

	if (!listener->working_audio.device[0] ||
	    kws_audio_config_equal(config, &listener->working_audio))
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

static struct setup *load(struct listener *listener, struct kws_config *config,
			  struct kws_error *error)
{
	const struct setup_owner owner = { listener->loop, on_event, on_backend, listener };
	struct setup *setup = setup_new(config, listener->setup, &owner, error);

	if (setup && setup_get_detector(setup))
		kws_detector_set_audio_observer(setup_get_detector(setup), on_cleaned_audio,
						listener);
	return setup;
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
	stop_waiting(listener);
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

static void attach_clients(struct listener *listener)
{
	setup_add_client_phrases(listener->setup, listener->client_phrases);
	client_sentences_attach(&listener->sentences, setup_get_detector(listener->setup));
}

int listener_reconfigure(struct listener *listener, struct kws_config *config,
			 struct kws_error *error)
{
	CLEANUP(setup_free) struct setup *other = load(listener, config, error);
	int r = other ? change_over(listener, &other, error) : -error->code;
	const struct kws_detector *retired = r < 0 ? NULL : setup_get_detector(other);

	attach_clients(listener);
	follow_keep_recent(listener);
	dispatch_confirmer(listener);
	for (size_t i = 0; retired && i < ARRAY_SIZE(listener->earlier_windows); i++)
		listener->earlier_windows[i] += kws_detector_get_counter(retired, i);
	return r;
}

static int watch_confirmer(struct listener *listener, struct kws_error *error)
{
	int fd = kws_runtime_get_fd(setup_get_runtime(listener->setup));
	int r = sd_event_add_io(listener->loop, &listener->answers, fd, EPOLLIN, on_answers,
				listener);

	return r < 0 ? kws_fail(error, -r, "cannot watch kwsd-confirmer: %m") : 0;
}

struct listener *listener_new(sd_event *loop, struct kws_config *config,
			      const struct listener_hooks *hooks, void *userdata,
			      struct kws_error *error)
{
	struct listener *listener = kws_alloc(1, sizeof(*listener), error);

	if (!listener) {
		kws_config_free(config);
		return NULL;
	}
	*listener = (struct listener){ .loop = loop, .hooks = hooks, .userdata = userdata };
	listener->setup = load(listener, config, error);
	if (listener->setup)
		listener->tap = tap_new(loop, on_readers, listener, error);
	if (listener->tap)
		listener->health = health_new(error);
	if (listener->health)
		listener->client_phrases = client_phrases_new(error);
	if (!listener->client_phrases || watch_confirmer(listener, error) < 0) {
		listener_free(listener);
		return NULL;
	}
	attach_clients(listener);
	follow_keep_recent(listener);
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
	sd_event_source_disable_unref(listener->answers);
	client_sentences_drop(&listener->sentences, NULL);
	client_phrases_free(listener->client_phrases);
	setup_free(listener->setup);
	recent_clear(&listener->recent);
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
		dispatch_confirmer(listener);
	return r;
}

void listener_pause(struct listener *listener)
{
	listener->running = false;
	end_stream(listener, true);
	close_source(listener, now_usec() + DEVICE_PATIENCE);
	dispatch_confirmer(listener);
	recent_clear(&listener->recent);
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

static void note_phrases(struct listener *listener)
{
	dispatch_confirmer(listener);
	announce(listener, CHANGED_PHRASES);
}

const char *listener_add_keyword(struct listener *listener, const char *client, const char *phrase,
				 struct kws_error *error)
{
	const char *keyword = client_phrases_add(listener->client_phrases, client, phrase, error);

	if (keyword)
		note_phrases(listener);
	return keyword;
}

int listener_remove_keyword(struct listener *listener, const char *client, const char *phrase,
			    struct kws_error *error)
{
	int r = client_phrases_remove(listener->client_phrases, client, phrase, error);

	if (r >= 0)
		note_phrases(listener);
	return r;
}

int listener_set_sentences(struct listener *listener, const char *client,
			   struct kws_sentences *sentences, const char *const *after,
			   struct kws_error *error)
{
	int r = 0;

	if (sentences)
		r = client_sentences_set(&listener->sentences, client, sentences, after, error);
	else
		client_sentences_drop(&listener->sentences, client);
	dispatch_confirmer(listener);
	return r;
}

const char *listener_get_owner(const struct listener *listener, const struct kws_event *event)
{
	return client_sentences_get_owner(&listener->sentences, event->sentences);
}

void listener_drop_client(struct listener *listener, const char *client)
{
	if (client_sentences_drop(&listener->sentences, client))
		dispatch_confirmer(listener);
	if (client_phrases_drop(listener->client_phrases, client))
		note_phrases(listener);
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

const struct recent *listener_get_recent(const struct listener *listener)
{
	return &listener->recent;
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
	client_sentences_describe(&listener->sentences, status);

	if (!device[0])
		memcpy(device, setup_get_source(listener->setup)->audio.device, KWS_DEVICE_SIZE);
	if (device_is_numbered(device))
		status_warn(
			status,
			"The device is given by card number, which can change at a boot or a replug. Give it by name, as 'arecord -L' lists it: hw:CARD=NAME.");
}
