// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* speexdsp's adaptive filter does the work. It rests while nothing plays, and keeps what it learnt.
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

struct kws_echo {
	SpeexEchoState *filter;
	bool used;
	unsigned int tail_left;

	/* Energies while the reference plays, and the result of the last whole measurement. */
	unsigned int measured;
	double heard, left, reduction;
};

struct kws_echo *kws_echo_new(struct kws_error *error)
{
	CLEANUP(free) struct kws_echo *echo = kws_alloc(1, sizeof(*echo), error);
	int rate = KWS_SAMPLE_RATE;

	if (!echo)
		return NULL;
	echo->filter = speex_echo_state_init(KWS_ECHO_BLOCK, TAIL_BLOCKS * KWS_ECHO_BLOCK);
	if (!echo->filter) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	speex_echo_ctl(echo->filter, SPEEX_ECHO_SET_SAMPLING_RATE, &rate);
	kws_echo_reset(echo);
	return TAKE(echo);
}

void kws_echo_free(struct kws_echo *echo)
{
	if (echo)
		speex_echo_state_destroy(echo->filter);
	free(echo);
}

void kws_echo_reset(struct kws_echo *echo)
{
	if (echo->used)
		speex_echo_state_reset(echo->filter);
	*echo = (struct kws_echo){ .filter = echo->filter, .reduction = NAN };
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
}

void kws_echo_cancel(struct kws_echo *echo, const int16_t reference[KWS_ECHO_BLOCK],
		     const int16_t heard[KWS_ECHO_BLOCK], int16_t cleaned[KWS_ECHO_BLOCK])
{
	bool playing = kws_echo_is_playing(reference);

	if (playing)
		echo->tail_left = TAIL_BLOCKS + 2;
	if (!echo->tail_left) {
		memcpy(cleaned, heard, KWS_ECHO_BLOCK * sizeof(*heard));
		return;
	}

	echo->tail_left--;
	echo->used = true;
	speex_echo_cancellation(echo->filter, heard, reference, cleaned);
	if (playing)
		measure(echo, heard, cleaned);
}

double kws_echo_get_reduction(const struct kws_echo *echo)
{
	return echo->reduction;
}
