// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The micro front end's FFT, which rounds and wraps as KISS FFT does with 16 bits. */
#include "frontend/dsp/micro.h"

struct point {
	int16_t re, im;
};

static struct point wrapped(int32_t re, int32_t im)
{
	return (struct point){ (int16_t)re, (int16_t)im };
}

static struct point times(struct point x, int32_t re, int32_t im)
{
	return wrapped((x.re * re - x.im * im + (1 << 14)) >> 15,
		       (x.re * im + x.im * re + (1 << 14)) >> 15);
}

/* Joins four transforms of @quarter points, which lie one after another. */
static void join(struct point *points, int quarter)
{
	for (int k = 0; k < quarter; k++) {
		int turn = k * (KWS_MICRO_POINTS / 4 / quarter);
		struct point *at = points + k, x[4];

		for (int j = 0; j < 4; j++)
			x[j] = times(at[j * quarter], KWS_MICRO_QUARTER, 0);
		for (int j = 0; j < 3; j++)
			x[j + 1] = times(x[j + 1], kws_micro_tables.turns256[j][0][turn],
					 kws_micro_tables.turns256[j][1][turn]);

		struct point a = x[0], b = x[1], c = x[2], d = x[3];

		at[0] = wrapped(a.re + b.re + c.re + d.re, a.im + b.im + c.im + d.im);
		at[quarter] = wrapped(a.re + b.im - c.re - d.im, a.im - b.re - c.im + d.re);
		at[2 * quarter] = wrapped(a.re - b.re + c.re - d.re, a.im - b.im + c.im - d.im);
		at[3 * quarter] = wrapped(a.re - b.im - c.re + d.im, a.im + b.re - c.im - d.re);
	}
}

/* With its four digits of base 4 in the opposite order. */
static int reversed(int index)
{
	return (index & 3) << 6 | (index & 12) << 2 | (index >> 2 & 12) | index >> 6;
}

static uint32_t energy_of_half(int32_t re, int32_t im)
{
	return (uint32_t)((re >> 1) * (re >> 1)) + (uint32_t)((im >> 1) * (im >> 1));
}

int kws_micro_spectrum(const int16_t frame[KWS_FRAME_SAMPLES], uint32_t energies[KWS_BINS])
{
	int16_t samples[KWS_FFT_POINTS];
	struct point points[KWS_MICRO_POINTS];
	int shift = kws_micro_window(frame, samples);

	for (int i = 0; i < KWS_MICRO_POINTS; i++)
		points[reversed(i)] = (struct point){ samples[2 * i], samples[2 * i + 1] };
	for (int quarter = 1; quarter < KWS_MICRO_POINTS; quarter *= 4)
		for (int first = 0; first < KWS_MICRO_POINTS; first += 4 * quarter)
			join(points + first, quarter);

	for (int k = 1; k <= KWS_MICRO_POINTS / 2; k++) {
		struct point mirror = points[KWS_MICRO_POINTS - k];
		struct point p = times(points[k], KWS_MICRO_HALF, 0);
		struct point q = times(wrapped(mirror.re, -mirror.im), KWS_MICRO_HALF, 0);
		struct point t =
			times(wrapped(p.re - q.re, p.im - q.im), kws_micro_tables.split[0][k - 1],
			      kws_micro_tables.split[1][k - 1]);

		energies[k] = energy_of_half(p.re + q.re + t.re, p.im + q.im + t.im);
		energies[KWS_MICRO_POINTS - k] =
			energy_of_half(p.re + q.re - t.re, t.im - p.im - q.im);
	}
	return shift;
}
