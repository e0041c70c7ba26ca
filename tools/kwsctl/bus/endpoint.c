// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The phoneme model says which frames are speech, so a chime or music is none, and a soft voice is.
 * Levels serve only to pass over far talk, and to notice a sound that the model, which answers
 * late, has not judged yet. Times are in frames from the audio's start, and levels in dB.
 */
#include "endpoint.h"

#include <math.h>

#include "model/model.h"
#include "util/error.h"
#include "voice.h"

#define FRAME KWS_PHONEME_FRAME_SAMPLES
#define MS(ms) ((ms)*KWS_SAMPLES_PER_MS / FRAME)

/* In nats: the odds that speech must add up to, and the least that a frame without it takes off. */
#define SURE 6.0
#define LEAST_LOSS 1.0
/* Talk that stays so far under the keyword is someone else's. */
#define FAR_TALK 32

/* The model hears a voice for a frame or so after its end. */
#define FINAL_PAUSE MS(760)
#define LONGEST_WAIT MS(4000)
/* The further wait for a sound that may turn out to be speech. */
#define LONGEST_DOUBT MS(240)
/* A keyword may begin before its event says so. */
#define KEYWORD_HEAD MS(120)
/* It may also ring on. What follows is told from it by a gap, or by lasting. */
#define KEYWORD_TAIL MS(440)
#define GAP MS(200)

/* A sound sets in if the latest frames rise above a pause that lay well under the keyword. */
#define ONSET_FRAMES 5
#define PAUSE_FRAMES 10
#define ONSET_RISE 8
#define QUIET_PAUSE 28

struct endpoint {
	struct voice *voice;
	int64_t keyword_start, keyword_end;
	double keyword_level;

	bool is_near; /* of the present run of frames with a voice */
	double odds;  /* that speech has begun again since @last_speech */
	int64_t last_speech;
	bool begun;
	int64_t onset_judged; /* when the model will have; 0 until a pause has lasted long enough */
};

static void note_speech(struct endpoint *self, int64_t end)
{
	if (end > self->keyword_end)
		self->begun |=
			end - self->last_speech > GAP || end > self->keyword_end + KEYWORD_TAIL;
	self->last_speech = end;
	self->odds = 0;
	self->onset_judged = 0;
}

static void take_frame(int64_t frame, double odds, void *userdata)
{
	struct endpoint *self = userdata;
	const double level = voice_get_peak(self->voice, frame + 1, 1);

	if (frame >= self->keyword_start && frame < self->keyword_end)
		self->keyword_level = MAX(self->keyword_level, level);
	self->is_near = odds > 0 && (self->is_near || level > self->keyword_level - FAR_TALK);
	self->odds = fmax(self->odds + (self->is_near ? odds : fmin(odds, -LEAST_LOSS)), 0);
	if (self->is_near && (self->odds >= SURE || frame == self->last_speech))
		note_speech(self, frame + 1);
}

static bool sound_sets_in(const struct endpoint *self, int64_t now)
{
	const double pause = voice_get_peak(self->voice, now - ONSET_FRAMES, PAUSE_FRAMES);

	return pause < self->keyword_level - QUIET_PAUSE &&
	       voice_get_peak(self->voice, now, ONSET_FRAMES) > pause + ONSET_RISE;
}

static enum endpoint_verdict judge(struct endpoint *self)
{
	const int64_t now = voice_count_frames(self->voice);
	const int64_t due =
		self->begun ? self->last_speech + FINAL_PAUSE : self->keyword_end + LONGEST_WAIT;

	if (now < due)
		return ENDPOINT_GOES_ON;
	if (!self->onset_judged)
		self->onset_judged = now + (sound_sets_in(self, now) ? LONGEST_DOUBT : 0);
	if (now < self->onset_judged || (self->odds && now < due + LONGEST_DOUBT))
		return ENDPOINT_GOES_ON;
	return self->begun ? ENDPOINT_ENDED : ENDPOINT_NOTHING_SAID;
}

struct endpoint *endpoint_new(struct kws_error *error)
{
	CLEANUP(endpoint_free) struct endpoint *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->voice = voice_new(take_frame, self, error);
	return self->voice ? TAKE(self) : NULL;
}

void endpoint_free(struct endpoint *self)
{
	if (!self)
		return;
	voice_free(self->voice);
	free(self);
}

void endpoint_set_keyword(struct endpoint *self, size_t start, size_t end)
{
	self->keyword_start = start / FRAME;
	self->keyword_end = end / FRAME;
	voice_set_background(self->voice, self->keyword_start - KEYWORD_HEAD);
}

enum endpoint_verdict endpoint_add(struct endpoint *self, const int16_t block[ENDPOINT_BLOCK])
{
	return voice_add(self->voice, block, ENDPOINT_BLOCK) ? judge(self) : ENDPOINT_GOES_ON;
}
