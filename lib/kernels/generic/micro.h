/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * kws_micro_spectrum() with a point in each lane.
 *
 * The 256 points are a square of 16 by 16. The first two stages transform its columns, so a vector
 * is part of a row and shares one twiddle factor. The square is then transposed, and the last two
 * stages have a factor for each lane. In memory a point is two halves of one word, which makes the
 * samples points as they lie, and wraps each result to 16 bits as it is stored.
 */
#ifndef KWS_KERNELS_GENERIC_MICRO_H
#define KWS_KERNELS_GENERIC_MICRO_H

#include "kernels/generic/types.h"

#define SIDE 16
/* How far a word is shifted left to bring its first half to the top. */
#define FIRST_HALF (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 16 : 0)

struct points {
	vec re, im;
};

INLINE vec low_half(vec x)
{
	return (vec)((uvec)x << 16) >> 16;
}

INLINE struct points unpack_points(vec words)
{
	return (struct points){ (vec)((uvec)words << FIRST_HALF) >> 16,
				(vec)((uvec)words << (16 - FIRST_HALF)) >> 16 };
}

INLINE void store_points(int32_t *to, vec re, vec im)
{
	uvec words = FIRST_HALF ? ((uvec)re & 0xffff) | (uvec)im << 16 :
				  ((uvec)im & 0xffff) | (uvec)re << 16;

	memcpy(to, &words, sizeof(words));
}

INLINE vec round_q15(vec x)
{
	return (x + (1 << 14)) >> 15;
}

INLINE struct points scale_points(struct points x, int32_t factor)
{
	return (struct points){ round_q15(x.re * factor), round_q15(x.im * factor) };
}

INLINE struct points turn_points(struct points x, vec re, vec im)
{
	return (struct points){ round_q15(x.re * re - x.im * im),
				round_q15(x.re * im + x.im * re) };
}

/* The twiddle factors of a butterfly's second to fourth input. */
struct turns {
	vec parts[3][2];
};

/* From a table of @count butterflies: those from @k on, or that one in all lanes. */
INLINE struct turns load_turns(const int32_t *table, int count, int k, bool shared)
{
	struct turns turns;

	UNROLLED
	for (int i = 0; i < 6; i++)
		turns.parts[i / 2][i % 2] =
			shared ? splat(table[i * count + k]) : load(table + i * count + k);
	return turns;
}

INLINE void join_four(const int32_t *from, int from_pitch, const struct turns *turns, int32_t *to,
		      int to_pitch)
{
	struct points x[4];

	UNROLLED
	for (int j = 0; j < 4; j++) {
		x[j] = scale_points(unpack_points(load(from + j * from_pitch)), KWS_MICRO_QUARTER);
		/* Below 2^14, the product with the first stage's factor, nearly 1, changes nothing.
		 */
		if (j && turns)
			x[j] = turn_points(x[j], turns->parts[j - 1][0], turns->parts[j - 1][1]);
	}

	struct points even_sum = { x[0].re + x[2].re, x[0].im + x[2].im };
	struct points even_gap = { x[0].re - x[2].re, x[0].im - x[2].im };
	struct points odd_sum = { x[1].re + x[3].re, x[1].im + x[3].im };
	struct points odd_gap = { x[1].re - x[3].re, x[1].im - x[3].im };

	store_points(to, even_sum.re + odd_sum.re, even_sum.im + odd_sum.im);
	store_points(to + to_pitch, even_gap.re + odd_gap.im, even_gap.im - odd_gap.re);
	store_points(to + 2 * to_pitch, even_sum.re - odd_sum.re, even_sum.im - odd_sum.im);
	store_points(to + 3 * to_pitch, even_gap.re - odd_gap.im, even_gap.im + odd_gap.re);
}

INLINE void transform_points(int32_t points[KWS_MICRO_POINTS], int32_t spare[KWS_MICRO_POINTS])
{
	const int32_t *turns64 = (const int32_t *)kws_micro_tables.turns64;
	const int32_t *turns256 = (const int32_t *)kws_micro_tables.turns256;

	for (int at = 0; at < 4 * SIDE; at += LANES)
		join_four(points + at, 4 * SIDE, NULL, points + at, 4 * SIDE);
	for (int k = 0; k < 4; k++) {
		struct turns turns = load_turns(turns64, SIDE, 4 * k, true);

		for (int at = k * SIDE; at < (k + 1) * SIDE; at += LANES)
			join_four(points + 3 * k * SIDE + at, SIDE, &turns, spare + at, 4 * SIDE);
	}
	for (int row = 0; row < SIDE; row++) {
		UNROLLED
		for (int column = 0; column < SIDE; column++)
			points[row * SIDE + column] = spare[column * SIDE + row];
	}
	for (int k = 0; k < SIDE; k += LANES) {
		struct turns turns = load_turns(turns64, SIDE, k, false);

		for (int row = 0; row < 4; row++)
			join_four(points + row * SIDE + k, 4 * SIDE, &turns,
				  spare + 4 * row * SIDE + k, SIDE);
	}
	for (int k = 0; k < 4 * SIDE; k += LANES) {
		struct turns turns = load_turns(turns256, 4 * SIDE, k, false);

		join_four(spare + k, 4 * SIDE, &turns, points + k, 4 * SIDE);
	}
}

INLINE vec backwards(vec x)
{
	vec result = { 0 };

	UNROLLED
	for (int i = 0; i < LANES; i++)
		LANE(result, i) = LANE(x, LANES - 1 - i);
	return result;
}

INLINE void store_energy_of_half(uint32_t *to, vec re, vec im, bool reverse)
{
	vec energy = (vec)((uvec)((re >> 1) * (re >> 1)) + (uvec)((im >> 1) * (im >> 1)));

	if (reverse)
		energy = backwards(energy);
	memcpy(to, &energy, sizeof(energy));
}

static TARGET int compute_micro_spectrum(const int16_t frame[KWS_FRAME_SAMPLES],
					 uint32_t energies[KWS_BINS])
{
	_Alignas(vec) int16_t samples[KWS_FFT_POINTS];
	_Alignas(vec) int32_t points[KWS_MICRO_POINTS], spare[KWS_MICRO_POINTS];
	int shift = kws_micro_window(frame, samples);

	memcpy(points, samples, sizeof(points));
	transform_points(points, spare);
	for (int k = 1; k <= KWS_MICRO_POINTS / 2; k += LANES) {
		int mirror = KWS_MICRO_POINTS - k - (LANES - 1);
		struct points p = scale_points(unpack_points(load(points + k)), KWS_MICRO_HALF);
		struct points q = unpack_points(backwards(load(points + mirror))), t;

		q = scale_points((struct points){ q.re, low_half(-q.im) }, KWS_MICRO_HALF);
		t = turn_points((struct points){ p.re - q.re, p.im - q.im },
				load(kws_micro_tables.split[0] + k - 1),
				load(kws_micro_tables.split[1] + k - 1));
		t = (struct points){ low_half(t.re), low_half(t.im) };
		store_energy_of_half(energies + k, p.re + q.re + t.re, p.im + q.im + t.im, false);
		store_energy_of_half(energies + mirror, p.re + q.re - t.re, t.im - p.im - q.im,
				     true);
	}
	return shift;
}

#endif
