/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Layers without a vector unit (see layer.h), where one multiplication makes three products.
 *
 * With B = 2^21, the taps x0 + x1 B + x2 B^2 times the weights 2 (w2 + w1 B + w0 B^2) have
 * x0 w0 + x1 w1 + x2 w2 in their top 21 bits. What lies above falls off the word, and what lies
 * below is less than half a unit, so rounding removes it.
 *
 * Summing and requantising each need most of the registers, so they take turns on a strip of
 * pixels, in functions that are kept apart.
 */
#ifndef KWS_KERNELS_SCALAR_LAYERS_H
#define KWS_KERNELS_SCALAR_LAYERS_H

typedef int8_t element;
typedef uint64_t lane_word;
typedef lane_word operand;
#define STAGE_OFFSET 0
#define GROUP 3

#define FIELD_BITS 21
#define TOP_FIELD (64 - FIELD_BITS)
#define HALF_UNIT (UINT64_C(1) << (TOP_FIELD - 1))
/* A field holds the sum over weights whose magnitudes total this, and so over this many steps. */
#define MAX_WEIGHT_SUM ((1 << (FIELD_BITS - 1)) / 128 - 1)
#define SAFE_STEPS (MAX_WEIGHT_SUM / (GROUP * 128))

#define STRIP 64
#define TILE 4
/* A convolution gathers the lanes of a strip once, as [tile][step][pixel], for all its blocks. */
#define GATHER_BYTES (STRIP * sizeof(lane_word))

#define APART static __attribute__((noinline))
#define UNROLLED_IN_FOURS _Pragma("GCC unroll 4")
/* Keeps GCC from rearranging the arithmetic around a value into more instructions. */
#define AS_IT_IS(value) __asm__("" : "+r"(value))

INLINE operand push(operand taps, vec x)
{
	return (taps << FIELD_BITS) + x;
}

#include "kernels/generic/stage.h"

static void pack_lane(const int8_t weights[KWS_MAX_GROUP], void *to)
{
	*(lane_word *)to = 2 * push(push(weights[0], weights[1]), weights[2]);
}

struct strip {
	const struct kws_layer *layer;
	const void *taps; /* the gathered lanes, or a depthwise stage */
	ptrdiff_t pixels;
	/* Where the pixels are in the stage. The last is repeated to fill a tile. */
	int32_t offsets[STRIP];
	int64_t sums[STRIP * BLOCK];
};

typedef uint64_t tile[TILE * BLOCK];

static void start_strip(struct strip *strip, int32_t first)
{
	const struct kws_layer *layer = strip->layer;

	strip->pixels = MIN(STRIP, layer->pixels - first);
	memcpy(strip->offsets, layer->pixel_offsets + first, strip->pixels * sizeof(int32_t));
	for (ptrdiff_t p = strip->pixels; p % TILE; p++)
		strip->offsets[p] = strip->offsets[p - 1];
}

APART void gather_strip(const struct strip *strip, const element *stage, lane_word *to)
{
	const int32_t *first = strip->layer->step_offsets,
		      *end = first + strip->layer->steps * GROUP;

	for (ptrdiff_t pixel = 0; pixel < strip->pixels; pixel += TILE) {
		for (const int32_t *taps = first; taps < end; taps += GROUP, to += TILE) {
			UNROLLED
			for (int p = 0; p < TILE; p++) {
				const element *from = stage + strip->offsets[pixel + p];

				to[p] = push(push(from[taps[2]], from[taps[1]]), from[taps[0]]);
			}
		}
	}
}

INLINE void multiply_gathered(const lane_word *taps, const lane_word *weights, tile products)
{
	UNROLLED
	for (int i = 0; i < TILE * BLOCK; i++)
		products[i] += taps[i / BLOCK] * weights[i % BLOCK];
}

INLINE void multiply_staged(const char *stage, const int32_t *pixel_offsets,
			    const lane_word *weights, tile products)
{
	UNROLLED
	for (int p = 0; p < TILE; p++) {
		const lane_word *taps = (const lane_word *)(stage + pixel_offsets[p]);

		AS_IT_IS(taps);
		UNROLLED
		for (int c = 0; c < BLOCK; c++)
			products[p * BLOCK + c] += taps[c] * weights[c];
	}
}

/* The first step is apart from the loop, so that HALF_UNIT need not be copied into each sum. */
INLINE void multiply_tile(const struct strip *strip, ptrdiff_t pixel, const lane_word *weights,
			  ptrdiff_t step, ptrdiff_t end, bool depthwise, tile products)
{
	const lane_word *last = weights + (end - 1) * BLOCK;

	UNROLLED
	for (int i = 0; i < TILE * BLOCK; i++)
		products[i] = HALF_UNIT;
	weights += step * BLOCK;

	if (depthwise) {
		const int32_t *offset = strip->layer->step_offsets + step;
		const char *stage = strip->taps;

		multiply_staged(stage + *offset, strip->offsets + pixel, weights, products);
		while (weights != last)
			multiply_staged(stage + *++offset, strip->offsets + pixel, weights += BLOCK,
					products);
	} else {
		const lane_word *taps =
			(const lane_word *)strip->taps + pixel * strip->layer->steps + step * TILE;

		multiply_gathered(taps, weights, products);
		UNROLLED_IN_FOURS
		while (weights != last)
			multiply_gathered(taps += TILE, weights += BLOCK, products);
	}
}

/* A burst is the steps from @first to @end, which are few enough for a field. */
INLINE void sum_burst(struct strip *strip, const lane_word *weights, ptrdiff_t first, ptrdiff_t end,
		      bool depthwise)
{
	for (ptrdiff_t pixel = 0; pixel < strip->pixels; pixel += TILE) {
		int64_t *sums = strip->sums + pixel * BLOCK;
		tile products;

		multiply_tile(strip, pixel, weights, first, end, depthwise, products);
		UNROLLED
		for (int i = 0; i < TILE * BLOCK; i++)
			sums[i] = (first ? sums[i] : 0) + ((int64_t)products[i] >> TOP_FIELD);
	}
}

/* A copy of the loops for each case, so that they test nothing. */
APART void sum_strip(struct strip *strip, const lane_word *weights, ptrdiff_t first, ptrdiff_t end)
{
	if (first)
		sum_burst(strip, weights, first, end, strip->layer->depthwise);
	else if (strip->layer->depthwise)
		sum_burst(strip, weights, 0, end, true);
	else
		sum_burst(strip, weights, 0, end, false);
}

/* The short form of scaling.h, with the bias and the zero point in the nudge. */
APART void store_short(const int64_t *sums, ptrdiff_t count, int8_t *to, ptrdiff_t pitch,
		       int64_t multiplier, int64_t nudge, int bits, int64_t min, int64_t max)
{
	UNROLLED_IN_FOURS
	for (ptrdiff_t p = 0; p < count; p++) {
		int64_t value = (sums[p * BLOCK] * multiplier + nudge) >> bits;

		value = CLAMP(value, min, max);
		AS_IT_IS(value);
		to[p * pitch] = (int8_t)value;
	}
}

/* With a longer shift, the zero point would not fit in the nudge. */
#define MAX_SHORT_RIGHT 22

INLINE void store_channel(const struct strip *strip, int32_t channel, struct range range,
			  int8_t *to)
{
	const struct kws_layer *layer = strip->layer;
	const int32_t bias = layer->biases[channel];
	const int64_t *sums = strip->sums + channel % BLOCK;
	vec terms[KWS_SCALING_TERMS];
	struct scaling by;

	UNROLLED
	for (int term = 0; term < KWS_SCALING_TERMS; term++)
		terms[term] = layer->terms[term][channel];
	by = make_scaling(terms);

	if (by.left || by.right > MAX_SHORT_RIGHT) {
		for (ptrdiff_t p = 0; p < strip->pixels; p++)
			to[p * layer->channels] =
				to_byte(scale((vec)(sums[p * BLOCK] + bias), &by), range);
		return;
	}
	store_short(sums, strip->pixels, to, layer->channels, by.multiplier,
		    (int64_t)by.nudge.part[0] + (int64_t)bias * by.multiplier +
			    range.zero * (INT64_C(1) << (32 + by.right)),
		    32 + by.right, range.min, range.max);
}

/* @output is the strip's first pixel. */
APART void run_block(const struct kws_step *step, struct strip *strip, int32_t index,
		     int8_t *output)
{
	const struct kws_layer *layer = strip->layer;
	const lane_word *weights = (const lane_word *)layer->weights + index * layer->steps * BLOCK;
	const int32_t burst = layer->weight_sum <= MAX_WEIGHT_SUM ? layer->steps : SAFE_STEPS;
	const int32_t end = MIN((index + 1) * BLOCK, layer->channels);

	for (int32_t first = 0; first < layer->steps; first += burst)
		sum_strip(strip, weights, first, MIN(first + burst, layer->steps));
	for (int32_t channel = index * BLOCK; channel < end; channel++)
		store_channel(strip, channel, range_of(step->node), output + channel);
}

static void run_convolution(const struct kws_step *step)
{
	const struct kws_layer *layer = step->prepared;
	lane_word *gathered =
		(lane_word *)((char *)step->scratch + layer->scratch_bytes) - layer->steps * STRIP;
	struct strip strip = { .layer = layer, .taps = gathered };

	for (int32_t batch = 0; batch < layer->batches; batch++) {
		stage_image(step, batch);
		for (int32_t pixel = 0; pixel < layer->pixels; pixel += STRIP) {
			start_strip(&strip, pixel);
			gather_strip(&strip, step->scratch, gathered);
			for (int32_t index = 0; index < layer->blocks; index++)
				run_block(step, &strip, index,
					  output_image(step, batch) + pixel * layer->channels);
		}
	}
}

/* A thin layer's weights are bytes, so one multiplication makes a product for each of two pixels.
 */
APART void sum_thin_block(struct strip *strip, const int8_t *weights)
{
	const int64_t *taps = strip->taps, *end = taps + strip->layer->steps * GROUP;
	int64_t sums[BLOCK] = { 0 };

	for (; taps < end; taps += GROUP, weights += GROUP * BLOCK) {
		UNROLLED
		for (int i = 0; i < GROUP * BLOCK; i++)
			sums[i / GROUP] += taps[i % GROUP] * weights[i];
	}
	UNROLLED
	for (int c = 0; c < BLOCK; c++) {
		strip->sums[c] = (int32_t)sums[c];
		strip->sums[BLOCK + c] = (sums[c] - (int32_t)sums[c]) >> 32;
	}
}

static void run_thin(const struct kws_step *step)
{
	const struct kws_layer *layer = step->prepared;
	const int32_t count = layer->steps * GROUP;
	int64_t *taps = (int64_t *)((char *)step->scratch + layer->scratch_bytes) - count;
	const element *first = step->scratch,
		      *second = first + layer->pixel_offsets[layer->pixels - 1];
	struct strip strip;

	strip.layer = layer;
	strip.taps = taps;
	strip.pixels = layer->pixels;
	stage_image(step, 0);
	for (int32_t i = 0; i < count; i++)
		taps[i] = first[layer->step_offsets[i]] +
			  second[layer->step_offsets[i]] * (INT64_C(1) << 32);
	for (int32_t channel = 0; channel < layer->channels; channel++) {
		if (channel % BLOCK == 0)
			sum_thin_block(&strip, (const int8_t *)layer->weights + channel * count);
		store_channel(&strip, channel, range_of(step->node),
			      (int8_t *)step->output + channel);
	}
}

static void run_depthwise(const struct kws_step *step)
{
	const struct kws_layer *layer = step->prepared;
	struct strip strip = { .layer = layer, .taps = step->scratch };

	for (int32_t batch = 0; batch < layer->batches; batch++) {
		for (int32_t index = 0; index < layer->blocks; index++) {
			stage_block(step, input_image(step, batch) + index * BLOCK);
			for (int32_t pixel = 0; pixel < layer->pixels; pixel += STRIP) {
				start_strip(&strip, pixel);
				run_block(step, &strip, index,
					  output_image(step, batch) + pixel * layer->channels);
			}
		}
	}
}

#endif
