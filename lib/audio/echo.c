// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * speexdsp's adaptive filter does the work. It rests while nothing plays, and keeps what it learnt.
 *
 * Left to itself it needs half a minute to learn a room, and far longer if the reference is weaker
 * than its echo. So the reference is amplified as far as its peaks allow, and in a new room the
 * filter rehearses: it goes over the last seconds again and again. A rehearsal ends with the
 * present block, so the filter is always in step with the audio afterwards.
 */
#include "audio/echo.h"

#include <math.h>
#include <speex/speex_echo.h>
#include <string.h>

#include "util/error.h"

#define BLOCKS_PER_SECOND (KWS_SAMPLE_RATE / KWS_ECHO_BLOCK)
/* The delay of playback and the room's reverberation must both fit in 0.8 s. */
#define TAIL_BLOCKS (BLOCKS_PER_SECOND * 4 / 5)
/* An RMS of 8 steps of S16, which is more than the noise of an idle converter. */
#define IDLE_POWER 64
#define MEASURED_BLOCKS (5 * BLOCKS_PER_SECOND)
#define MOST_GAIN 64

#define REHEARSED_BLOCKS (4 * BLOCKS_PER_SECOND)
#define LEAD_IN_BLOCKS (TAIL_BLOCKS / 2)
#define KEPT_BLOCKS (LEAD_IN_BLOCKS + REHEARSED_BLOCKS)
/* A room is learnt once this many blocks have been rehearsed. */
#define LESSON_BLOCKS (100 * BLOCKS_PER_SECOND)
/* The room has changed when a reduction that was good becomes poor, in decibels. */
#define GOOD_REDUCTION 12
#define POOR_REDUCTION 6

struct kws_echo {
	SpeexEchoState *filter;
	bool used;
	int gain; /* of the reference; it only falls */
	unsigned int tail_left;

	/* In blocks: what is left to rehearse, and how much of it the pace allows by now. */
	int lesson_left, allowance;
	bool was_good;

	/* Energies while the reference plays, and the result of the last whole measurement. */
	unsigned int measured;
	double heard, left, reduction;

	uint64_t count; /* of the blocks that have been put in the ring */
	struct block {
		int16_t reference[KWS_ECHO_BLOCK], heard[KWS_ECHO_BLOCK];
	} * ring;
};

static const int16_t silence[KWS_ECHO_BLOCK];
/* speexdsp learns nothing from a block in which the microphone clips. */
static const int16_t clipped[KWS_ECHO_BLOCK] = { INT16_MAX };

DEFINE_CLEANUP(struct kws_echo *, kws_echo_free)

struct kws_echo *kws_echo_new(struct kws_error *error)
{
	CLEANUP(kws_echo_free) struct kws_echo *echo = kws_alloc(1, sizeof(*echo), error);
	int rate = KWS_SAMPLE_RATE;

	if (!echo)
		return NULL;
	echo->ring = calloc(KEPT_BLOCKS, sizeof(*echo->ring));
	echo->filter = speex_echo_state_init(KWS_ECHO_BLOCK, TAIL_BLOCKS * KWS_ECHO_BLOCK);
	if (!echo->ring || !echo->filter) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	speex_echo_ctl(echo->filter, SPEEX_ECHO_SET_SAMPLING_RATE, &rate);
	kws_echo_reset(echo);
	return TAKE(echo);
}

void kws_echo_free(struct kws_echo *echo)
{
	if (!echo)
		return;
	if (echo->filter)
		speex_echo_state_destroy(echo->filter);
	free(echo->ring);
	free(echo);
}

void kws_echo_reset(struct kws_echo *echo)
{
	if (echo->used)
		speex_echo_state_reset(echo->filter);
	*echo = (struct kws_echo){
		.filter = echo->filter,
		.ring = echo->ring,
		.gain = MOST_GAIN,
		.lesson_left = LESSON_BLOCKS,
		.reduction = NAN,
	};
}

/* Of the differences, since the filter also takes out hum and rumble, which are no echo. */
static double get_energy(const int16_t *block)
{
	int64_t energy = 0;

	for (int i = 1; i < KWS_ECHO_BLOCK; i++)
		energy += (int64_t)(block[i] - block[i - 1]) * (block[i] - block[i - 1]);
	return energy;
}

bool kws_echo_is_playing(const int16_t reference[KWS_ECHO_BLOCK])
{
	int64_t energy = 0;

	for (int i = 0; i < KWS_ECHO_BLOCK; i++)
		energy += reference[i] * reference[i];
	return energy > IDLE_POWER * KWS_ECHO_BLOCK;
}

static void measure(struct kws_echo *echo, const int16_t *heard, const int16_t *cleaned)
{
	echo->heard += get_energy(heard);
	echo->left += get_energy(cleaned);
	if (++echo->measured < MEASURED_BLOCKS)
		return;
	echo->reduction = 10 * log10((echo->heard + 1) / (echo->left + 1));
	echo->heard = echo->left = echo->measured = 0;

	if (echo->was_good && echo->reduction < POOR_REDUCTION) {
		echo->lesson_left = LESSON_BLOCKS;
		echo->was_good = false;
	}
	echo->was_good |= echo->reduction >= GOOD_REDUCTION;
}

/* What was learnt at one gain is wrong at another. Returns whether the filter starts again. */
static bool fit_gain(struct kws_echo *echo, const int16_t *reference)
{
	int peak = 1;

	for (int i = 0; i < KWS_ECHO_BLOCK; i++)
		peak = MAX(peak, abs(reference[i]));
	if (echo->gain == 1 || peak * echo->gain <= INT16_MAX)
		return false;

	/* Half of the range stays free, so that this is rare. */
	echo->gain = MAX(INT16_MAX / 2 / peak, 1);
	speex_echo_state_reset(echo->filter);
	echo->lesson_left = LESSON_BLOCKS;
	return true;
}

static void filter(struct kws_echo *echo, const int16_t *reference, const int16_t *heard,
		   int16_t *cleaned)
{
	int16_t amplified[KWS_ECHO_BLOCK];

	for (int i = 0; i < KWS_ECHO_BLOCK; i++)
		amplified[i] = reference[i] * echo->gain;
	speex_echo_cancellation(echo->filter, heard, amplified, cleaned);
}

static int get_rehearsal_length(const struct kws_echo *echo)
{
	return MIN(echo->count + LEAD_IN_BLOCKS, KEPT_BLOCKS);
}

/* After the jump back, the filter expects another sound's echo, so it must not learn at first. */
static void rehearse(struct kws_echo *echo)
{
	int length = get_rehearsal_length(echo);
	int16_t unused[KWS_ECHO_BLOCK];

	for (int i = 0; i < length; i++) {
		int64_t number = (int64_t)echo->count - length + i;
		const struct block *block = &echo->ring[MAX(number, 0) % KEPT_BLOCKS];

		filter(echo, number < 0 ? silence : block->reference,
		       i < LEAD_IN_BLOCKS ? clipped : block->heard, unused);
	}
	echo->lesson_left -= length;
	echo->allowance = 0;
}

void kws_echo_cancel(struct kws_echo *echo, const int16_t reference[KWS_ECHO_BLOCK],
		     const int16_t heard[KWS_ECHO_BLOCK], int16_t cleaned[KWS_ECHO_BLOCK],
		     unsigned int pace)
{
	bool playing = kws_echo_is_playing(reference), restarted;
	struct block *newest = &echo->ring[echo->count % KEPT_BLOCKS];

	if (playing)
		echo->tail_left = TAIL_BLOCKS + 2;
	if (!echo->tail_left) {
		memcpy(cleaned, heard, KWS_ECHO_BLOCK * sizeof(*heard));
		return;
	}
	echo->tail_left--;
	echo->used = true;

	restarted = fit_gain(echo, reference);
	if (echo->lesson_left > 0)
		echo->allowance += pace;
	if (echo->count && (restarted || echo->allowance >= get_rehearsal_length(echo)))
		rehearse(echo);

	memcpy(newest->reference, reference, sizeof(newest->reference));
	memcpy(newest->heard, heard, sizeof(newest->heard));
	echo->count++;
	filter(echo, reference, heard, cleaned);
	if (playing)
		measure(echo, heard, cleaned);
}

void kws_echo_interrupt(struct kws_echo *echo)
{
	int16_t unused[KWS_ECHO_BLOCK];

	for (; echo->tail_left; echo->tail_left--)
		filter(echo, silence, clipped, unused);
	echo->heard = echo->left = echo->measured = echo->count = 0;
	echo->reduction = NAN;
}

double kws_echo_get_reduction(const struct kws_echo *echo)
{
	return echo->reduction;
}
