// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The event loop's half of capture. It conditions what a reader brings, and starts another reader
 * when one fails, so that audio keeps coming through any fault.
 *
 * One timer serves both phases: the next attempt while there is no reader, and the deadline for its
 * next news while there is one. Audio keeps pushing that back, so it costs no wake-up.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "log.h"
#include "loop.h"
#include "source/pcm.h"
#include "source/reader.h"
#include "source/source.h"
#include "util/error.h"

#define RETRY_LEAST (50 * MILLISECOND)
#define RETRY_MOST (2 * SECOND)
/* A reader that does not hang reports even a stall within this time. */
#define ANSWER_TIME (PCM_STALL_SECONDS * SECOND + 700 * MILLISECOND)
#define SILENT_SECONDS 30

enum interruption {
	UNINTERRUPTED,
	BY_OVERRUN,
	BY_OUTAGE,
};

struct capture {
	struct kws_audio_config config;
	struct source_owner owner;
	sd_event_source *timer;
	uint64_t retry_delay;

	struct reader *reader;
	sd_event_source *news;
	struct kws_conditioner *conditioner; /* NULL while the device is closed */
	unsigned int channels;
	struct source_status status;

	uint64_t opened_at;		/* a position in the stream */
	uint64_t heard_until;		/* the time of the last frame read; 0 before the first */
	uint64_t read_until;		/* the position that this frame has */
	enum interruption interruption; /* until audio comes back */
};

static void report(struct capture *capture, enum state state, const char *problem,
		   const char *advice)
{
	source_status_set(&capture->status, state, problem, advice);
	capture->owner.hooks->on_status(&capture->status, capture->owner.userdata);
}

static void report_sound(struct capture *capture)
{
	if (health_get_silence(capture->owner.health) < SILENT_SECONDS * (uint64_t)KWS_SAMPLE_RATE)
		report(capture, STATE_LISTENING, "", "");
	else
		report(capture, STATE_SILENT, "audio arrives, but every sample is zero",
		       "The microphone is muted or not connected. Check its switch, raise and unmute it in alsamixer or the sound server, and check the channel setting.");
}

static void report_end(struct capture *capture)
{
	report(capture, STATE_LISTENING, "the device's file or FIFO has no more audio",
	       "kwsd goes on when more is written to it. For a FIFO, start the writer.");
}

static void report_no_answer(struct capture *capture)
{
	bool server = reader_has_server(capture->reader);
	char problem[KWS_DEVICE_SIZE + 64];

	snprintf(problem, sizeof(problem), "device %s: %s does not answer", capture->config.device,
		 server ? "its sound server" : "it");
	report(capture, server ? STATE_UNREACHABLE : STATE_STALLED, problem,
	       server ?
		       "kwsd waits for it. If this lasts, restart the sound server." :
		       "kwsd waits for it. If this lasts, restart the sound server or, if there is none, plug the microphone in again.");
}

static void on_audio(const int16_t *frames, size_t count, void *userdata)
{
	struct capture *capture = userdata;
	unsigned int channel = kws_conditioner_get_channel(capture->conditioner);
	int16_t samples[KWS_STEP_SAMPLES / 4];

	for (size_t done = 0, part; done < count; done += part) {
		part = MIN(count - done, ARRAY_SIZE(samples));
		for (size_t i = 0; i < part; i++)
			samples[i] = frames[(done + i) * capture->channels + channel - 1];
		health_take_samples(capture->owner.health, samples, part);
	}
	capture->owner.hooks->on_audio(frames, count, channel, capture->owner.userdata);
}

static void end_stream(struct capture *capture, enum source_gap gap)
{
	kws_conditioner_flush(capture->conditioner);
	capture->owner.hooks->on_gap(gap, capture->owner.userdata);
}

static void interrupt(struct capture *capture, enum interruption cause)
{
	bool stale = now_usec() - capture->heard_until > ANSWER_TIME;

	if (!capture->interruption)
		end_stream(capture, stale ? GAP_STALE : GAP_LOSS);
	/* An overrun that follows an outage is part of it. */
	if (capture->interruption != BY_OUTAGE)
		capture->interruption = cause;
}

/* Count an overrun only when audio follows it. Otherwise it was some other failure. */
static void count_loss(struct capture *capture, const struct news *news)
{
	uint64_t start = news->audio.time - news->audio.count * SECOND / news->form.rate;
	uint64_t lost = 0, overruns;

	if (capture->heard_until && start > capture->heard_until)
		lost = (start - capture->heard_until) * KWS_SAMPLE_RATE / SECOND;
	if (capture->interruption == BY_OUTAGE) {
		health_note_outage(capture->owner.health, lost);
		return;
	}
	overruns = health_note_overrun(capture->owner.health, lost);
	if (__builtin_popcountll(overruns) == 1)
		log_limited(LOG_WARNING, "device %s: overrun, audio was lost (%" PRIu64 " so far)",
			    news->form.name, overruns);
}

static void take_audio(struct capture *capture, const struct news *news)
{
	const struct device_audio *audio = &news->audio;
	struct health *health = capture->owner.health;

	if (capture->interruption)
		count_loss(capture, news);
	capture->interruption = UNINTERRUPTED;
	capture->heard_until = audio->time;
	capture->read_until =
		health_get_position(health) + audio->count * KWS_SAMPLE_RATE / news->form.rate;

	kws_conditioner_feed(capture->conditioner, audio->frames, audio->count);
	health_take_frames(health, audio, kws_conditioner_get_channel(capture->conditioner));
	capture->owner.hooks->on_idle(capture->owner.userdata);
	report_sound(capture);
	if (health_get_position(health) - capture->opened_at >= KWS_SAMPLE_RATE)
		capture->retry_delay = 0;
}

static int take_opening(struct capture *capture, const struct device_form *form,
			struct kws_error *error)
{
	const struct kws_audio_config *config = &capture->config;
	struct source_status *status = &capture->status;

	capture->conditioner = kws_audio_config_new_conditioner(
		config, form->format, form->rate, form->channels, on_audio, capture, error);
	if (!capture->conditioner ||
	    capture->owner.hooks->on_channels(form->channels, capture->owner.userdata, error) < 0) {
		kws_error_prefix(error, "device %s", form->name);
		return -error->code;
	}
	capture->channels = form->channels;
	health_note_open(capture->owner.health, form, config->gain);
	capture->opened_at = health_get_position(capture->owner.health);

	snprintf(status->device, sizeof(status->device), "%s", form->name);
	snprintf(status->format, sizeof(status->format), "%s, %u Hz, %u channel%s",
		 kws_format_get_name(form->format), form->rate, form->channels,
		 form->channels == 1 ? "" : "s");

	/* After a failure, a device counts as working only once it delivers audio. */
	if (form->ended)
		report_end(capture);
	else if (!capture->interruption || !form->has_clock)
		report_sound(capture);
	return 0;
}

static void close_device(struct capture *capture)
{
	capture->news = sd_event_source_disable_unref(capture->news);
	reader_free(TAKE(capture->reader));
	kws_conditioner_free(TAKE(capture->conditioner));
	health_note_close(capture->owner.health);
	capture->status.device[0] = capture->status.format[0] = '\0';
}

/* The arguments are copies, since the news that holds them is freed with the reader. */
static void retry_later(struct capture *capture, struct kws_error error, struct diagnosis diagnosis)
{
	const struct source_owner *owner = &capture->owner;

	close_device(capture);
	if (error.code == EINVAL &&
	    owner->hooks->on_refusal(&capture->config, &error, owner->userdata))
		capture->retry_delay = 0;
	report(capture, diagnosis.state, error.message, diagnosis.advice);
	timer_start(capture->timer, back_off(&capture->retry_delay, RETRY_LEAST, RETRY_MOST));
}

/* Returns a negative errno, with @error filled in, if the reader is to be given up. */
static int take_news(struct capture *capture, const struct news *news, struct kws_error *error)
{
	switch (news->kind) {
	case NEWS_OPENED:
		if (take_opening(capture, &news->form, error) >= 0)
			break;
		return -error->code;
	case NEWS_AUDIO:
		take_audio(capture, news);
		break;
	case NEWS_OVERRUN:
		interrupt(capture, BY_OVERRUN);
		break;
	case NEWS_END:
		end_stream(capture, GAP_END);
		report_end(capture);
		break;
	case NEWS_FAILED:
		if (capture->conditioner) {
			interrupt(capture, BY_OUTAGE);
			health_note_reopen(capture->owner.health);
		}
		*error = news->error;
		return -error->code;
	}

	if (news->form.has_clock)
		timer_start(capture->timer, ANSWER_TIME);
	else
		timer_stop(capture->timer);
	reader_go_on(capture->reader);
	return 0;
}

static void give_up_reader(struct capture *capture, const struct news *news,
			   const struct kws_error *error)
{
	static const struct diagnosis own_failure = {
		STATE_FAILED, "Correct the device's settings in kwsd.conf, then reload kwsd."
	};

	retry_later(capture, *error, news->kind == NEWS_FAILED ? news->diagnosis : own_failure);
}

static void capture_catch_up(void *source)
{
	struct capture *capture = source;
	const struct news *news = capture->reader ? reader_take_news(capture->reader, 0) : NULL;
	struct kws_error error;

	if (news && take_news(capture, news, &error) < 0)
		give_up_reader(capture, news, &error);
}

static int on_news(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
	capture_catch_up(userdata);
	return 0;
}

static int start_reader(struct capture *capture, struct kws_error *error)
{
	int r;

	capture->reader = reader_new(&capture->config, error);
	if (!capture->reader)
		return -error->code;
	r = sd_event_add_io(capture->owner.loop, &capture->news, reader_get_fd(capture->reader),
			    EPOLLIN, on_news, capture);
	if (r < 0)
		return kws_fail(error, -r, "cannot watch the device's thread: %m");
	timer_start(capture->timer, ANSWER_TIME);
	return 0;
}

static int on_timer(sd_event_source *source, uint64_t due, void *userdata)
{
	struct capture *capture = userdata;
	struct kws_error error;

	if (!capture->reader) {
		if (start_reader(capture, &error) < 0)
			retry_later(capture, error,
				    (struct diagnosis){ STATE_FAILED, "kwsd keeps trying." });
	} else if (now_usec() - due > 100 * MILLISECOND) {
		/* The whole process was held up, so give the reader more time. */
		timer_start(capture->timer, SECOND);
	} else {
		if (capture->conditioner)
			interrupt(capture, BY_OUTAGE);
		report_no_answer(capture);
	}
	return 0;
}

static void capture_close(void *source, uint64_t deadline)
{
	struct capture *capture = source;

	close_device(capture);
	readers_wait(capture->config.device, deadline);
	sd_event_source_disable_unref(capture->timer);
	free(capture);
}

static int await_opening(struct capture *capture, bool patient, uint64_t deadline,
			 struct kws_error *error)
{
	const struct news *news = reader_take_news(capture->reader, deadline);

	if (!news) {
		report_no_answer(capture);
	} else if (take_news(capture, news, error) < 0) {
		if (!patient && error->code == EINVAL)
			return -EINVAL;
		give_up_reader(capture, news, error);
	}
	return 0;
}

static void *capture_open(const struct source_settings *settings, const struct source_owner *owner,
			  bool patient, uint64_t deadline, struct kws_error *error)
{
	struct capture *capture = kws_alloc(1, sizeof(*capture), error);

	if (!capture)
		return NULL;
	capture->config = settings->audio;
	capture->owner = *owner;
	if (timer_new(owner->loop, &capture->timer, on_timer, capture, error) >= 0 &&
	    start_reader(capture, error) >= 0 &&
	    await_opening(capture, patient, deadline, error) >= 0)
		return capture;
	capture_close(capture, deadline);
	return NULL;
}

static uint64_t capture_get_time(const void *source, uint64_t sample)
{
	const struct capture *capture = source;
	uint64_t age = capture->read_until - MIN(sample, capture->read_until);

	return capture->heard_until - age * SECOND / KWS_SAMPLE_RATE;
}

const struct source_kind source_capture = {
	.open = capture_open,
	.close = capture_close,
	.catch_up = capture_catch_up,
	.get_time = capture_get_time,
};
