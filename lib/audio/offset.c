// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "audio/offset.h"

#include <math.h>

#include "util/macros.h"

#define AVERAGED_BLOCKS 50
/* In steps of S16. Removal starts above HARMFUL, and ends after two seconds below HARMLESS. */
#define HARMFUL 8
#define HARMLESS 1
#define HARMLESS_BLOCKS 200
/*
 * A mean that moves by this many times the sound's RMS within two blocks is a jump, as at power-up
 * or on muting. Drift and rumble, however strong, move it by less than ten.
 */
#define JUMP 11
/* Sums that do not wait for each other. */
#define LANES 16

static void measure(const float *block, size_t count, double *mean, double *power)
{
	double sums[2][LANES] = { 0 }, sum = 0, squares = 0;

	for (size_t at = 0; at < count; at += LANES) {
		for (size_t i = 0; i < MIN(LANES, count - at); i++) {
			/* From the first sample, so that a constant gives exactly no power. */
			double deviation = block[at + i] - block[0];

			sums[0][i] += deviation;
			sums[1][i] += deviation * deviation;
		}
	}
	for (size_t i = 0; i < LANES; i++) {
		sum += sums[0][i];
		squares += sums[1][i];
	}
	*mean = block[0] + sum / count;
	*power = MAX((squares - sum * sum / count) / count, 0);
}

static void estimate(struct kws_offset *offset, const float *block, size_t count, float gain)
{
	double mean, power, moved, size;

	measure(block, count, &mean, &power);
	moved = MIN(fabs(mean - offset->mean), fabs(mean - offset->earlier[1]));
	if (moved > JUMP * sqrt(MAX(power, offset->power)))
		offset->blocks = 0;
	offset->earlier[1] = offset->earlier[0];
	offset->earlier[0] = mean;

	offset->blocks = MIN(offset->blocks + 1, AVERAGED_BLOCKS);
	offset->mean += (mean - offset->mean) / offset->blocks;
	offset->power += (power - offset->power) / offset->blocks;
	/* Left to decay through digital silence, they would become denormal, and slow. */
	if (offset->power < 1e-12) {
		offset->power = 0;
		offset->mean = mean;
	}

	size = fabs(offset->mean);
	offset->blocks_without = size * gain < HARMLESS ? offset->blocks_without + 1 : 0;
	if (size * gain > HARMFUL && size * size > offset->power)
		offset->removing = true;
	else if (offset->blocks_without >= HARMLESS_BLOCKS)
		offset->removing = false;
}

void kws_offset_remove(struct kws_offset *offset, float *block, size_t count, float gain)
{
	float from, to, slope;

	estimate(offset, block, count, gain);
	to = offset->removing ? offset->mean : 0;
	from = offset->blocks == 1 ? to : offset->removed;
	offset->removed = to;
	if (from == 0 && to == 0)
		return;

	/* A ramp, since a step would be heard as a click. */
	slope = (to - from) / count;
	for (size_t i = 0; i < count; i++)
		block[i] -= from + slope * (i + 1);
}
