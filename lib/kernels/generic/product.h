/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The kernels of product.h, over the primitives of tile.h. The loops on floats run over whole
 * chunks, which the compiler vectorises.
 */
#ifndef KWS_KERNELS_GENERIC_PRODUCT_H
#define KWS_KERNELS_GENERIC_PRODUCT_H

#include <float.h>

#include "kernels/generic/lanes.h"

#define CHUNK KWS_PRODUCT_CHUNK
#define OUTPUTS_AT_ONCE (LANES * VECTORS)
#define LARGEST_BYTE 127

struct bounds {
	float low, high;
};

/* They include 0. They are no numbers if a value is not finite. */
INLINE struct bounds find_bounds(const float *restrict values, size_t count)
{
	float lows[CHUNK] = { 0 }, highs[CHUNK] = { 0 }, flaws[CHUNK] = { 0 };
	struct bounds bounds = { 0 };
	float flaw = 0;

	for (size_t at = 0; at < count; at += CHUNK) {
		UNROLLED
		for (int i = 0; i < CHUNK; i++) {
			const float value = values[at + i];

			lows[i] = lows[i] < value ? lows[i] : value;
			highs[i] = highs[i] > value ? highs[i] : value;
			flaws[i] += value * 0;
		}
	}
	for (int i = 0; i < CHUNK; i++) {
		bounds.low = MIN(lows[i], bounds.low);
		bounds.high = MAX(highs[i], bounds.high);
		flaw += flaws[i];
	}
	return (struct bounds){ bounds.low + flaw, bounds.high + flaw };
}

/* Adding this much leaves the nearest integer in the lowest bits. */
INLINE int16_t round_to_element(float value)
{
	const union {
		float real;
		uint32_t bits;
	} sum = { value + 0x1.8p23f };

	return (int16_t)sum.bits;
}

/* Where the first weight of @output is. Those of the next group of inputs follow a block later. */
INLINE int8_t *find_weights(const struct kws_product *product, size_t output)
{
	const size_t lane = output % OUTPUTS_AT_ONCE;

	return product->bytes + (output - lane) * product->inputs + lane * GROUP;
}

static TARGET void pack_weights(const struct kws_product *product, size_t output,
				const float *weights)
{
	const struct bounds bounds = find_bounds(weights, product->inputs);
	const float scale = MAX(-bounds.low, bounds.high) / LARGEST_BYTE + FLT_MIN;
	int8_t *to = find_weights(product, output);
	int32_t sum = 0;

	for (size_t at = 0; at < product->inputs; at += CHUNK) {
		int8_t bytes[CHUNK];

		for (int i = 0; i < CHUNK; i++) {
			bytes[i] = round_to_element(weights[at + i] / scale);
			sum += bytes[i];
		}
		for (int i = 0; i < CHUNK; i += GROUP)
			memcpy(to + (at + i) * OUTPUTS_AT_ONCE, bytes + i, GROUP);
	}
	product->scales[output] = scale;
	product->weight_sums[output] = scale * sum;
}

static TARGET void unpack_weights(float *weights, const struct kws_product *product, size_t output)
{
	const int8_t *from = find_weights(product, output);

	for (size_t i = 0; i < product->inputs; i++)
		weights[i] = product->scales[output] *
			     from[(i - i % GROUP) * OUTPUTS_AT_ONCE + i % GROUP];
}

INLINE struct kws_row_scale stage_row(element *restrict to, const float *restrict from,
				      size_t count)
{
	const struct bounds bounds = find_bounds(from, count);
	const float scale = (bounds.high - bounds.low) / (2 * LARGEST_BYTE) + FLT_MIN;
	const float centre = (bounds.high + bounds.low) / 2, inverse = 1 / scale;

	for (size_t at = 0; at < count; at += CHUNK) {
		for (int i = 0; i < CHUNK; i++)
			to[at + i] =
				round_to_element((from[at + i] - centre) * inverse) + STAGE_OFFSET;
	}
	return (struct kws_row_scale){ scale, centre - STAGE_OFFSET * scale };
}

static TARGET void stage_rows(struct kws_staged_rows *rows, struct matrix inputs)
{
	rows->count = inputs.rows;
	for (size_t row = 0; row < inputs.rows; row++)
		rows->scales[row] = stage_row((element *)rows->elements + row * inputs.columns,
					      matrix_row(inputs, row), inputs.columns);
}

INLINE void finish_outputs(float *restrict out, bool adds, const struct kws_product *product,
			   size_t first, const vec sums[VECTORS], struct kws_row_scale row)
{
	float values[OUTPUTS_AT_ONCE];
	int32_t whole[OUTPUTS_AT_ONCE];

	UNROLLED
	for (int v = 0; v < VECTORS; v++)
		memcpy(whole + v * LANES, &sums[v], sizeof(vec));
	for (int i = 0; i < OUTPUTS_AT_ONCE; i++)
		values[i] = (float)whole[i] * product->scales[first + i] * row.scale +
			    product->weight_sums[first + i] * row.centre +
			    product->biases[first + i];
	for (int i = 0; i < OUTPUTS_AT_ONCE && adds; i++)
		values[i] += out[i];
	memcpy(out, values, sizeof(values));
}

/* So many rows from @row on, by one block of outputs. */
INLINE void multiply_tile(struct matrix out, bool adds, const struct kws_product *product,
			  size_t first, const struct kws_staged_rows *rows, size_t row, int count)
{
	const size_t inputs = product->inputs;
	const element *taps = (const element *)rows->elements + row * inputs, *end = taps + inputs;
	const int8_t *bytes = find_weights(product, first);
	vec sums[TILE][VECTORS] = { 0 };

	do {
		operand weights[VECTORS];

		/* The next block comes from main memory. */
		__builtin_prefetch(bytes + OUTPUTS_AT_ONCE * inputs);
		UNROLLED
		for (int v = 0; v < VECTORS; v++)
			weights[v] = load_weights(bytes + v * LANES * GROUP);
		UNROLLED
		for (int r = 0; r < count; r++) {
			UNROLLED
			for (int v = 0; v < VECTORS; v++)
				sums[r][v] = dot(sums[r][v],
						 broadcast((const char *)(taps + r * inputs)),
						 weights[v]);
		}
		bytes += OUTPUTS_AT_ONCE * GROUP;
	} while ((taps += GROUP) < end);

	UNROLLED
	for (int r = 0; r < count; r++)
		finish_outputs(matrix_row(out, row + r), adds, product, first, sums[r],
			       rows->scales[row + r]);
}

static TARGET void multiply_rows(struct matrix out, bool adds, const struct kws_product *product,
				 size_t first, const struct kws_staged_rows *rows)
{
	for (const size_t end = first + out.columns; first < end; first += OUTPUTS_AT_ONCE) {
		size_t row = 0;

		for (; row + TILE <= rows->count; row += TILE)
			multiply_tile(out, adds, product, first, rows, row, TILE);
		for (; row + 2 <= rows->count; row += 2)
			multiply_tile(out, adds, product, first, rows, row, 2);
		if (row < rows->count)
			multiply_tile(out, adds, product, first, rows, row, 1);
		out.at += OUTPUTS_AT_ONCE;
	}
}

#define PRODUCT_KERNELS                                                 \
	{                                                               \
		pack_weights, unpack_weights, stage_rows, multiply_rows \
	}

#endif
