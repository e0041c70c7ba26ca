// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The micro front end after its FFT. Each stage is a loop of its own over the bands, so that a CPU
 * has many bands in flight at once.
 */
#include <math.h>

#include "frontend/dsp/micro.h"
#include "util/macros.h"

#define SMOOTHING_BITS 10
/* Shares in Q14: how fast the noise of even and odd bands adapts, and the signal that stays. */
#define SHARE_BITS 14
#define EVEN_SMOOTHING 409
#define ODD_SMOOTHING 983
#define LEAST_SIGNAL 819
#define LN2_Q16 45426

static void sum_bands(const uint32_t energies[KWS_BINS], int64_t sums[KWS_BANDS])
{
	const struct kws_micro_tables *tables = &kws_micro_tables;
	int64_t risen = 0;

	for (int span = 0; span <= KWS_BANDS; span++) {
		int64_t sum = risen;

		risen = 0;
		for (size_t bin = tables->spans[span]; bin < tables->spans[span + 1]; bin++) {
			sum += (int64_t)energies[bin] * tables->falling[bin];
			risen += (int64_t)energies[bin] * tables->rising[bin];
		}
		if (span)
			sums[span - 1] = sum;
	}
}

/* A sum has under 48 bits, so a double tells which integer is nearest. */
static uint32_t root(int64_t sum)
{
	uint32_t nearest = (uint32_t)(2 * sqrt((double)sum) + 1) / 2;

	return sum >> 32 ? nearest : MIN(nearest, UINT16_MAX);
}

static uint32_t remove_noise(uint32_t signal, uint32_t *noise, uint64_t smoothing)
{
	uint32_t scaled = signal << SMOOTHING_BITS;
	uint32_t least = (uint64_t)signal * LEAST_SIGNAL >> SHARE_BITS;

	*noise = (scaled * smoothing + *noise * ((1 << SHARE_BITS) - smoothing)) >> SHARE_BITS;
	return MAX((scaled - MIN(*noise, scaled)) >> SMOOTHING_BITS, least);
}

/* The first @bits below the top one of a value that is not zero. */
static int32_t mantissa(uint32_t value, int bits)
{
	return (int32_t)(value << __builtin_clz(value) << 1 >> (32 - bits));
}

static int32_t gain(uint32_t noise)
{
	if (noise < ARRAY_SIZE(kws_micro_tables.first_gains))
		return kws_micro_tables.first_gains[noise];

	const typeof(*kws_micro_tables.gains) *curve =
		&kws_micro_tables.gains[30 - __builtin_clz(noise)];
	int32_t x = mantissa(noise, 10);

	return curve->constant +
	       ((((curve->square * x >> 5) + 32 * curve->linear) * x + (1 << 14)) >> 15);
}

/* Quadratic while the signal is near the noise, and then linear. */
static uint32_t shrink(uint32_t ratio)
{
	uint32_t linear = (MAX(ratio, 8192) >> 6) - 128, knee = MIN(ratio, 8192);

	return linear + (knee * knee >> 20);
}

/* 64 ln(value), and 0 for 0. */
static uint16_t logarithm(uint32_t value)
{
	const uint16_t *table = kws_micro_tables.log;
	uint32_t x = MAX(value, 1);
	int32_t fraction = mantissa(x, 16), step = fraction >> 9;
	/* Interpolation would shift by 9, but TensorFlow's does not. */
	int64_t log2 = ((31 - __builtin_clz(x)) << 16) + fraction + table[step] +
		       ((table[step + 1] - table[step]) * (fraction & 511) >> 16);

	return (((LN2_Q16 * log2 + (1 << 15)) >> 16) + (1 << 9)) >> 10;
}

void kws_micro_bands(const uint32_t energies[KWS_BINS], int shift, uint32_t noise[KWS_BANDS],
		     uint16_t levels[KWS_BANDS])
{
	int64_t sums[KWS_BANDS];
	uint32_t signals[KWS_BANDS];

	sum_bands(energies, sums);
	for (int band = 0; band < KWS_BANDS; band++)
		signals[band] = root(sums[band]) >> shift;
	for (int band = 0; band < KWS_BANDS; band++)
		signals[band] = remove_noise(signals[band], &noise[band],
					     band % 2 ? ODD_SMOOTHING : EVEN_SMOOTHING);
	for (int band = 0; band < KWS_BANDS; band++)
		signals[band] = shrink((uint64_t)signals[band] * gain(noise[band]) >> 6);
	for (int band = 0; band < KWS_BANDS; band++)
		levels[band] = logarithm(signals[band] << 3);
}
