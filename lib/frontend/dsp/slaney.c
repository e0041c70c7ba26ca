// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/dsp/slaney.h"

#include <math.h>

/* The scale is linear up to here, and logarithmic above. */
#define BEND_HZ 1000
#define BEND_MEL 15
#define LOG_PER_MEL (log(6.4) / 27)

static double to_mel(double hz)
{
	return hz < BEND_HZ ? hz * BEND_MEL / BEND_HZ : BEND_MEL + log(hz / BEND_HZ) / LOG_PER_MEL;
}

static double to_hz(double mel)
{
	return mel < BEND_MEL ? mel * BEND_HZ / BEND_MEL :
				BEND_HZ * exp((mel - BEND_MEL) * LOG_PER_MEL);
}

void kws_slaney_filter(float *filter, size_t points, struct kws_mel_range range, size_t band,
		       size_t bands)
{
	double step = (to_mel(range.highest) - to_mel(range.lowest)) / (bands + 1);
	double start = to_mel(range.lowest) + band * step;
	double low = to_hz(start), middle = to_hz(start + step), high = to_hz(start + 2 * step);

	for (size_t bin = 0; bin <= points / 2; bin++) {
		double hz = (double)bin * KWS_SAMPLE_RATE / points;
		double height = fmin((hz - low) / (middle - low), (high - hz) / (high - middle));

		filter[bin] = fmax(height, 0) * 2 / (high - low);
	}
}
