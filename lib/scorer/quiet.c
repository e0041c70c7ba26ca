// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "scorer/quiet.h"

#include "util/macros.h"

/* A word as strong as the noise, in either band, doubles the energy of its loudest step. */
#define RISE 2
/* The energy of a last bit that flickers. */
#define FLICKER KWS_STEP_SAMPLES

/* x[n] - x[n - lag] is a filter whose first peak is at 8 kHz / lag. */
static const int lags[KWS_QUIET_BANDS] = { 8, 1 };
#define LONGEST_LAG 8

static uint64_t difference_energy(const int16_t *step, int lag)
{
	uint64_t energy = 0;

	for (int i = LONGEST_LAG; i < KWS_STEP_SAMPLES; i++) {
		uint32_t difference = step[i] - step[i - lag];

		/* The square fits in 32 bits, and wrapping makes the sign irrelevant. */
		energy += difference * difference;
	}
	return energy;
}

bool kws_quiet_check(struct kws_quiet *quiet, const struct kws_history *history)
{
	int64_t first = MAX(history->position / KWS_STEP_SAMPLES - KWS_WINDOW_STEPS, 0);
	int64_t end = MIN(history->position, history->end) / KWS_STEP_SAMPLES;
	bool steady = true;

	for (size_t band = 0; band < KWS_QUIET_BANDS && first < end; band++) {
		uint64_t least = UINT64_MAX, most = 0;

		for (int64_t step = first; step < end; step++) {
			uint64_t *energy = &quiet->energy[band][step % KWS_WINDOW_STEPS];

			if (step >= quiet->measured)
				*energy = difference_energy(
					kws_history_get(history, step * KWS_STEP_SAMPLES),
					lags[band]);
			least = MIN(least, *energy);
			most = MAX(most, *energy);
		}
		steady &= most <= RISE * least + FLICKER;
	}
	quiet->measured = end;
	return steady;
}
