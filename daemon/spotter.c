// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "spotter.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "loop.h"
#include "util/error.h"

static void announce(struct spotter *spotter, enum spotter_change change)
{
	if (spotter->observer.on_change)
		spotter->observer.on_change(change, spotter->observer.userdata);
}

static void on_event(const struct kws_event *event, void *userdata)
{
	struct spotter *spotter = userdata;
	uint64_t time;

	if (spotter->paused || !spotter->observer.on_event)
		return;
	time = spotter->capture ? capture_get_time(spotter->capture, event->sample) : now_usec();
	tap_mark(spotter->tap, ++spotter->events, event->sample);
	spotter->observer.on_event(event, spotter->events, time, spotter->observer.userdata);
}

static void on_engine(bool failed, void *userdata)
{
	struct spotter *spotter = userdata;

	spotter->apu_failures += failed;
	announce(spotter, CHANGED_BACKEND);
}

static void on_readers(void *userdata)
{
	announce(userdata, CHANGED_READERS);
}

static void on_status(const struct input_status *status, void *userdata)
{
	struct spotter *spotter = userdata;

	if (status->format[0])
		spotter->working_audio = spotter->setup.config->audio;
	if (status->state == spotter->state && strcmp(status->device, spotter->device) == 0 &&
	    strcmp(status->format, spotter->format) == 0 &&
	    strcmp(status->problem, spotter->problem) == 0 &&
	    strcmp(status->advice, spotter->advice) == 0)
		return;
	spotter->state = status->state;
	snprintf(spotter->device, sizeof(spotter->device), "%s", status->device);
	snprintf(spotter->format, sizeof(spotter->format), "%s", status->format);
	snprintf(spotter->problem, sizeof(spotter->problem), "%s", status->problem);
	snprintf(spotter->advice, sizeof(spotter->advice), "%s", status->advice);
	announce(spotter, CHANGED_STATE);
}

static void on_audio(const int16_t *samples, size_t count, void *userdata)
{
	struct spotter *spotter = userdata;

	tap_write(spotter->tap, samples, count);
	kws_detector_feed(spotter->setup.recognizer->detector, samples, count);
}

static void on_idle(void *userdata)
{
	struct spotter *spotter = userdata;

	engine_dispatch(spotter->setup.engine);
	tap_flush(spotter->tap);
}

static void restart_detector(struct spotter *spotter)
{
	if (spotter->setup.recognizer->detector)
		kws_detector_restart(spotter->setup.recognizer->detector,
				     spotter->counters.samples);
}

static void on_gap(void *userdata)
{
	struct spotter *spotter = userdata;

	restart_detector(spotter);
	tap_break(spotter->tap, true);
}

/* A reload cannot try a device that is paused, busy or absent, so it may fail only now. */
static bool on_refusal(struct audio_config *config, const struct kws_error *error, void *userdata)
{
	struct spotter *spotter = userdata;

	if (!spotter->working_audio.device[0] ||
	    audio_config_equal(config, &spotter->working_audio))
		return false;
	*config = spotter->setup.config->audio = spotter->working_audio;
	spotter->reload_error = *error;
	announce(spotter, CHANGED_WARNINGS);
	return true;
}

static void on_hit(unsigned int index, double confidence, uint64_t sample, void *userdata)
{
	struct spotter *spotter = userdata;
	const struct recognizer *recognizer = spotter->setup.recognizer;

	if (index < recognizer->keyword_count &&
	    confidence >= recognizer->keywords[index].threshold)
		on_event(&(struct kws_event){ recognizer->keywords[index].name, confidence, sample,
					      NAN, KWS_BACKEND_APU_LISTEN, "", sample },
			 spotter);
}

static int open_input(struct spotter *spotter, bool patient, struct kws_error *error)
{
	static const struct input_hooks hooks = { on_status, on_audio,	 on_idle,
						  on_gap,    on_refusal, on_hit };
	const struct input_owner owner = { &hooks, spotter, &spotter->counters };
	const struct setup *setup = &spotter->setup;

	if (spotter->paused)
		return 0;
	if (setup->engine)
		spotter->capture =
			capture_new(spotter->loop, &setup->config->audio, &owner, patient, error);
	else
		spotter->listener = listener_new(spotter->loop, &setup->listen_settings, &owner,
						 patient, error);
	return spotter->capture || spotter->listener ? 0 : -EINVAL;
}

static void close_input(struct spotter *spotter)
{
	restart_detector(spotter);
	tap_break(spotter->tap, false);
	capture_free(TAKE(spotter->capture));
	listener_free(TAKE(spotter->listener));
}

static int load(struct spotter *spotter, struct setup *setup, struct kws_error *error)
{
	return setup_load(setup, spotter->loop, spotter->options, on_event, on_engine, spotter,
			  error);
}

static void exchange(struct setup *a, struct setup *b)
{
	struct setup held = *a;

	*a = *b;
	*b = held;
}

/* Afterwards @other is whichever setup is not in use. */
static int change_over(struct spotter *spotter, struct setup *other, struct kws_error *error)
{
	bool reopen = !setup_has_same_input(&spotter->setup, other);
	struct kws_error second;

	/* The running detector holds the last second of audio, and so any word in progress. */
	if (!reopen && setup_has_same_detector(&spotter->setup, other)) {
		struct config *config = other->config;

		recognizer_copy_settings(spotter->setup.recognizer, other->recognizer, config);
		other->config = spotter->setup.config;
		spotter->setup.config = config;
		return 0;
	}

	if (reopen)
		close_input(spotter);
	else
		restart_detector(spotter);
	exchange(&spotter->setup, other);
	restart_detector(spotter);
	if (!reopen || open_input(spotter, false, error) >= 0)
		return 0;

	exchange(&spotter->setup, other);
	if (open_input(spotter, true, &second) < 0)
		on_status(&(struct input_status){ STATE_FAILED, "", "", second.message,
						  "Restart kwsd." },
			  spotter);
	return -EINVAL;
}

int spotter_reload(struct spotter *spotter, struct kws_error *error)
{
	struct setup other;
	int r = load(spotter, &other, error);

	if (r >= 0)
		r = change_over(spotter, &other, error);
	if (r >= 0 && other.recognizer->detector) {
		for (size_t i = 0; i < ARRAY_SIZE(spotter->earlier_counts); i++)
			spotter->earlier_counts[i] +=
				kws_detector_get_counter(other.recognizer->detector, i);
	}
	setup_clear(&other);
	malloc_trim(0);

	spotter->reload_error = r < 0 ? *error : (struct kws_error){ 0 };
	announce(spotter, r < 0 ? CHANGED_WARNINGS : CHANGED_SETTINGS);
	return r;
}

void spotter_pause(struct spotter *spotter)
{
	spotter->paused = true;
	close_input(spotter);
	on_status(&(struct input_status){ STATE_PAUSED, "", "", "a client has paused listening",
					  "Run 'kwsctl resume'." },
		  spotter);
}

int spotter_resume(struct spotter *spotter, struct kws_error *error)
{
	if (!spotter->paused)
		return 0;
	spotter->paused = false;
	if (open_input(spotter, true, error) >= 0)
		return 0;
	spotter->paused = true;
	return -EINVAL;
}

int spotter_set_threshold(struct spotter *spotter, const char *keyword, double threshold,
			  struct kws_error *error)
{
	double lowest = spotter->setup.listen_settings.threshold / 256.0;
	int r;

	if (threshold >= 0 && threshold <= lowest - 1.0 / 256)
		return kws_fail(
			error, EINVAL,
			"the APU listens for confidences from %g; a lower one needs a reload",
			lowest);
	r = recognizer_set_threshold(spotter->setup.recognizer, keyword, threshold, error);
	if (r >= 0)
		announce(spotter, CHANGED_THRESHOLDS);
	return r;
}

struct spotter *spotter_new(sd_event *loop, const struct options *options, struct kws_error *error)
{
	CLEANUP(spotter_free) struct spotter *spotter = kws_alloc(1, sizeof(*spotter), error);

	if (!spotter)
		return NULL;
	spotter->loop = loop;
	spotter->options = options;
	spotter->tap = tap_new(loop, on_readers, spotter, error);
	return spotter->tap && load(spotter, &spotter->setup, error) >= 0 ? TAKE(spotter) : NULL;
}

void spotter_free(struct spotter *spotter)
{
	if (!spotter)
		return;
	spotter_observe(spotter, NULL);
	capture_free(TAKE(spotter->capture));
	listener_free(spotter->listener);
	setup_clear(&spotter->setup);
	tap_free(spotter->tap);
	free(spotter);
}

void spotter_observe(struct spotter *spotter, const struct spotter_observer *observer)
{
	spotter->observer = observer ? *observer : (struct spotter_observer){ 0 };
}

int spotter_start(struct spotter *spotter, struct kws_error *error)
{
	int r = open_input(spotter, false, error);

	/* Loading models and ALSA's configuration took far more memory than listening does. */
	malloc_trim(0);
	if (r >= 0)
		announce(spotter, CHANGED_SETTINGS);
	return r;
}

const char *spotter_get_state(const struct spotter *spotter)
{
	static const char *const names[] = {
		[STATE_LISTENING] = "listening",
		[STATE_PAUSED] = "paused",
		[STATE_SILENT] = "silent",
		[STATE_ABSENT] = "absent",
		[STATE_BUSY] = "busy",
		[STATE_DENIED] = "denied",
		[STATE_UNREACHABLE] = "unreachable",
		[STATE_STALLED] = "stalled",
		[STATE_FAILED] = "failed",
	};

	return names[spotter->state];
}

const char *spotter_get_device(const struct spotter *spotter)
{
	if (spotter->device[0] || !spotter->setup.engine)
		return spotter->device;
	return spotter->setup.config->audio.device;
}

const char *spotter_get_model(const struct spotter *spotter)
{
	const struct kws_model *model = spotter->setup.recognizer->model;

	return model ? kws_model_get_name(model) : "apu-kws.apum";
}

const char *spotter_get_backend(const struct spotter *spotter)
{
	const struct engine *engine = spotter->setup.engine;

	return kws_backend_get_name(engine ? engine_get_backend(engine) : KWS_BACKEND_APU_LISTEN);
}

uint64_t spotter_get_counter(const struct spotter *spotter, enum kws_counter counter)
{
	const struct kws_detector *detector = spotter->setup.recognizer->detector;

	return spotter->earlier_counts[counter] +
	       (detector ? kws_detector_get_counter(detector, counter) : 0);
}
