// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "scorer/quiet.h"

#include "util/macros.h"

/* The energy of a last bit that flickers. */
#define FLICKER KWS_STEP_SAMPLES

#define LONGEST_LAG 8
#define FILTERED (KWS_STEP_SAMPLES - LONGEST_LAG)
#define BLOCK 4
#define RUN 256
/* A word lasts several steps, so half of each is enough to predict. */
#define PREDICTED (KWS_STEP_SAMPLES / 2)

/* A word as strong as the noise about doubles the energy of its loudest step, in some band. */
static const unsigned int rise_in_tenths[KWS_QUIET_BANDS] = { 20, 20, 18, 20 };

/* Each byte of @a is taken apart, so that a run's sums fit the 32 bits that vector units add. */
static int64_t dot(const int16_t *a, const int16_t *b, int count)
{
	int64_t sum = 0;

	for (int first = 0; first < count; first += RUN) {
		const int end = MIN(first + RUN, count);
		int32_t high = 0, low = 0;

		for (int i = first; i < end; i++) {
			high += (int16_t)(a[i] >> 8) * b[i];
			low += (int16_t)(a[i] & UINT8_MAX) * b[i];
		}
		sum += (int64_t)high * 256 + low;
	}
	return sum;
}

/*
 * x[n] - x[n - lag] is a comb filter whose first peak is at 8 kHz / lag. @energy is that of the
 * FILTERED samples of @x.
 */
static uint64_t difference_energy(const int16_t *x, int64_t energy, int lag)
{
	const int16_t *earlier = x - lag, *last = earlier + FILTERED;

	return 2 * (energy - dot(x, earlier, FILTERED)) + dot(earlier, earlier, lag) -
	       dot(last, last, lag);
}

/* The energy around 1 kHz, where a vowel stands out of hiss that fills the wide bands. */
static uint64_t vowel_energy(const int16_t *step)
{
	int32_t sums[KWS_STEP_SAMPLES / BLOCK];
	uint64_t energy = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sums); i++, step += BLOCK)
		sums[i] = step[0] + step[1] + step[2] + step[3];
	for (size_t i = LONGEST_LAG / BLOCK; i < ARRAY_SIZE(sums); i++) {
		const int64_t difference = sums[i] - sums[i - LONGEST_LAG / BLOCK];

		energy += difference * difference;
	}
	return energy;
}

/* For j >= i, products[i][j] sums x[n + i] * x[n + j]. */
static void correlate(const int16_t *x, double products[LONGEST_LAG + 1][LONGEST_LAG + 1])
{
	for (int lag = 0; lag <= LONGEST_LAG; lag++) {
		/* The flicker keeps every pivot positive, even for digital silence. */
		int64_t sum = dot(x, x + lag, PREDICTED) + (lag ? 0 : FLICKER);

		for (int i = 0; i + lag <= LONGEST_LAG; i++) {
			products[i][i + lag] = sum;
			sum += (int64_t)x[PREDICTED + i] * x[PREDICTED + i + lag] -
			       (int64_t)x[i] * x[i + lag];
		}
	}
}

/*
 * The energy that the best linear predictor leaves, which is the last pivot of an elimination. It
 * lacks up to four steady tones, so a word stands out here under a whine that fills the other
 * bands.
 */
static uint64_t unpredictable_energy(const int16_t *step)
{
	double products[LONGEST_LAG + 1][LONGEST_LAG + 1];

	correlate(step, products);
	for (int pivot = 0; pivot < LONGEST_LAG; pivot++) {
		for (int i = pivot + 1; i <= LONGEST_LAG; i++) {
			double share = products[pivot][i] / products[pivot][pivot];

			for (int j = i; j <= LONGEST_LAG; j++)
				products[i][j] -= share * products[pivot][j];
		}
	}
	return products[LONGEST_LAG][LONGEST_LAG];
}

static void measure(const int16_t *step, uint64_t energy[KWS_QUIET_BANDS])
{
	const int16_t *x = step + LONGEST_LAG;
	const int64_t whole = dot(x, x, FILTERED);

	energy[0] = difference_energy(x, whole, LONGEST_LAG);
	energy[1] = difference_energy(x, whole, 1);
	energy[2] = vowel_energy(step);
	energy[3] = unpredictable_energy(step);
}

bool kws_quiet_check(struct kws_quiet *quiet, const struct kws_history *history)
{
	int64_t first = MAX(history->position / KWS_STEP_SAMPLES - KWS_WINDOW_STEPS, 0);
	int64_t end = MIN(history->position, history->end) / KWS_STEP_SAMPLES;
	bool steady = true;

	for (int64_t step = MAX(first, quiet->measured); step < end; step++)
		measure(kws_history_get(history, step * KWS_STEP_SAMPLES),
			quiet->energy[step % KWS_WINDOW_STEPS]);
	quiet->measured = end;

	for (size_t band = 0; band < KWS_QUIET_BANDS && first < end; band++) {
		uint64_t least = UINT64_MAX, most = 0;

		for (int64_t step = first; step < end; step++) {
			least = MIN(least, quiet->energy[step % KWS_WINDOW_STEPS][band]);
			most = MAX(most, quiet->energy[step % KWS_WINDOW_STEPS][band]);
		}
		steady &= most <= least * rise_in_tenths[band] / 10 + FLICKER;
	}
	return steady;
}
