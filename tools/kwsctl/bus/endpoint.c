// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The phoneme model says which frames are speech, so a chime or music is none, and a soft voice is.
 * Levels serve only to pass over far talk, and to notice a sound that the model, which answers
 * late, has not judged yet. Times are in samples from the audio's start, and levels in dB.
 */
#include "endpoint.h"

#include <math.h>

#include "common/phoneme-stream.h"
#include "model/model.h"
#include "util/error.h"

#define MS(ms) ((int64_t)(ms)*KWS_SAMPLES_PER_MS)
#define FRAME KWS_PHONEME_FRAME_SAMPLES
#define KEPT_FRAMES 32

/* A pause is so unlikely in a frame that is surely speech. A tone seldom gives two in a run. */
#define SURE (-2 * KWS_SCORE_OF_A_NAT)
#define LEAST_SURE_FRAMES 2
/* Talk that stays so far under the keyword is someone else's. */
#define FAR_TALK 30

#define FINAL_PAUSE MS(800)
#define LONGEST_WAIT MS(4000)
/* A keyword may ring on after its event. What follows is told from it by a gap, or by lasting. */
#define KEYWORD_TAIL MS(450)
#define GAP MS(200)

/* A sound sets in if the latest frames rise above a pause that lay well under the keyword. */
#define ONSET_FRAMES 5
#define PAUSE_FRAMES 10
#define ONSET_RISE 6
#define QUIET_PAUSE 20

struct endpoint {
	struct kws_model *model;
	struct phoneme_stream *stream;

	int64_t keyword_start, keyword_end, now;
	double energy, keyword_level;
	int16_t previous_sample;
	double levels[KEPT_FRAMES]; /* that of frame n is at n % KEPT_FRAMES */

	/* Of the present run of frames in which speech is likelier than none. */
	unsigned int sure_frames;
	bool was_sure, is_near;

	int64_t last_speech;
	int64_t deadline; /* 0 until a pause has lasted long enough */
	bool begun;
};

static void measure(struct endpoint *self, const int16_t block[ENDPOINT_BLOCK])
{
	double level;

	for (size_t i = 0; i < ENDPOINT_BLOCK; i++) {
		/* Pre-emphasis keeps hum out. */
		double value = block[i] - 0.9 * self->previous_sample;

		self->energy += value * value;
		self->previous_sample = block[i];
	}
	self->now += ENDPOINT_BLOCK;
	if (self->now % FRAME)
		return;

	level = 10 * log10(1 + self->energy);
	self->energy = 0;
	self->levels[(self->now / FRAME - 1) % KEPT_FRAMES] = level;
	if (self->now >= self->keyword_start && self->now <= self->keyword_end)
		self->keyword_level = MAX(self->keyword_level, level);
}

/* The highest level of the @count frames before @end. */
static double get_peak(const struct endpoint *self, int64_t end, int count)
{
	double peak = 0;

	for (int64_t frame = MAX(end / FRAME - count, 0); frame < end / FRAME; frame++)
		peak = MAX(peak, self->levels[frame % KEPT_FRAMES]);
	return peak;
}

static void note_speech(struct endpoint *self, int64_t end)
{
	if (end > self->keyword_end)
		self->begun |=
			end - self->last_speech > GAP || end > self->keyword_end + KEYWORD_TAIL;
	self->last_speech = end;
	self->deadline = 0;
}

static void take_frame(const struct kws_evidence *evidence, int64_t end, void *userdata)
{
	struct endpoint *self = userdata;
	const bool is_sure = evidence->pause < SURE;

	if (!evidence->is_speech) {
		self->sure_frames = 0;
		self->is_near = false;
	} else {
		self->sure_frames += is_sure;
		self->is_near |= get_peak(self, end, 1) > self->keyword_level - FAR_TALK;
	}
	if (self->is_near && self->sure_frames >= LEAST_SURE_FRAMES && (is_sure || self->was_sure))
		note_speech(self, end);
	self->was_sure = is_sure;
}

static bool sound_sets_in(const struct endpoint *self)
{
	double pause = get_peak(self, self->now - (int64_t)ONSET_FRAMES * FRAME, PAUSE_FRAMES);

	return pause < self->keyword_level - QUIET_PAUSE &&
	       get_peak(self, self->now, ONSET_FRAMES) > pause + ONSET_RISE;
}

static enum endpoint_verdict judge(struct endpoint *self)
{
	int64_t due =
		self->begun ? self->last_speech + FINAL_PAUSE : self->keyword_end + LONGEST_WAIT;

	if (self->now < due)
		return ENDPOINT_GOES_ON;
	if (!self->deadline) {
		bool may_be_speech = self->sure_frames || sound_sets_in(self);

		self->deadline = self->now + (may_be_speech ? self->model->card.delay + FRAME : 0);
	}
	if (self->now < self->deadline)
		return ENDPOINT_GOES_ON;
	return self->begun ? ENDPOINT_ENDED : ENDPOINT_NOTHING_SAID;
}

struct endpoint *endpoint_new(struct kws_error *error)
{
	CLEANUP(endpoint_free) struct endpoint *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->model = kws_model_open(KWS_PHONEME_MODEL, error);
	if (self->model)
		self->stream = phoneme_stream_new(self->model, take_frame, self, error);
	return self->stream ? TAKE(self) : NULL;
}

void endpoint_free(struct endpoint *self)
{
	if (!self)
		return;
	phoneme_stream_free(self->stream);
	kws_model_free(self->model);
	free(self);
}

void endpoint_set_keyword(struct endpoint *self, size_t start, size_t end)
{
	self->keyword_start = start;
	self->keyword_end = end;
}

enum endpoint_verdict endpoint_add(struct endpoint *self, const int16_t block[ENDPOINT_BLOCK])
{
	measure(self, block);
	return phoneme_stream_feed(self->stream, block, ENDPOINT_BLOCK) ? judge(self) :
									  ENDPOINT_GOES_ON;
}
