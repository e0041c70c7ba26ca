// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "decoder/cut.h"

#include <math.h>

#include "util/macros.h"

#define FRAME KWS_PHONEME_FRAME_SAMPLES
#define BLOCK (10 * KWS_SAMPLES_PER_MS)
/* A gate may take so long to open. */
#define FADE (3 * KWS_SAMPLES_PER_MS)
/* Of the sound's first blocks, so many are measured, and so many must be loud. */
#define BLOCKS 10
#define LOUD_BLOCKS 3
/* Ratios of power. A shut gate is 50 dB under the voice, and a sample 30 dB over that opens it. */
#define SHUT 100000
#define OPEN 1000
/* A loud block is at most 9 dB under the loudest. */
#define LOUD 8

static bool starts_loud(const int16_t *samples)
{
	double loudest = 0, faintest = INFINITY;

	for (int block = 0; block < BLOCKS; block++) {
		const double power = kws_get_power(samples + block * BLOCK, BLOCK);

		loudest = MAX(loudest, power);
		if (block < LOUD_BLOCKS)
			faintest = MIN(faintest, power);
	}
	return LOUD * faintest >= loudest;
}

/* Whether a gate opens in the frame from @samples on. */
static bool opens_late(const int16_t *samples)
{
	const double shut = kws_get_power(samples + FRAME, FRAME) / SHUT;

	if (kws_get_power(samples - FRAME, FRAME) >= shut)
		return false;
	for (const int16_t *sample = samples; sample < samples + FRAME; sample++) {
		if (*sample * *sample > OPEN * shut)
			return kws_get_power(sample - FADE - BLOCK, BLOCK) < shut &&
			       starts_loud(sample);
	}
	return false;
}

bool kws_cut_follows(const struct kws_history *history, int64_t position)
{
	const int64_t behind = history->position - position;

	return behind >= KWS_CUT_LOOK_AHEAD && behind + 2L * FRAME <= (int64_t)history->kept &&
	       opens_late(kws_history_get(history, position - FRAME / 2));
}
