/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Layers on a vector unit (see layer.h): a tile of pixels by a block of channels, summed in
 * registers. The including file defines:
 *
 *   TILE  how many pixels a tile has
 *   vec dot(vec sum, operand taps, operand weights)   add each lane's products to the sum
 */
#ifndef KWS_KERNELS_GENERIC_TILE_H
#define KWS_KERNELS_GENERIC_TILE_H

#include "kernels/generic/lanes.h"
#include "kernels/generic/stage.h"

/* What stays the same for all tiles of a block. */
struct block {
	const struct kws_layer *layer;
	const operand *weights; /* of a depthwise layer */
	const int8_t *bytes;	/* of any other */
	vec biases[VECTORS];
	struct scaling scalings[VECTORS];
	struct range range;
};

INLINE void load_block(struct block *block, const struct kws_step *step, int32_t index)
{
	const struct kws_layer *layer = step->prepared;

	block->layer = layer;
	block->weights = (const operand *)layer->weights + index * layer->steps * VECTORS;
	block->bytes = (const int8_t *)layer->weights + index * layer->steps * BLOCK * GROUP;
	block->range = range_of(step->node);
	UNROLLED
	for (int v = 0; v < VECTORS; v++) {
		int32_t channel = index * BLOCK + v * LANES;
		vec terms[KWS_SCALING_TERMS];

		UNROLLED
		for (int term = 0; term < KWS_SCALING_TERMS; term++)
			terms[term] = load(layer->terms[term] + channel);
		block->scalings[v] = make_scaling(terms);
		block->biases[v] = load(layer->biases + channel);
	}
}

/*
 * A last block that is not full spills into the first channels of the following pixels. That is
 * harmless as long as pixels are stored in order and blocks from the last to the first.
 */
INLINE void store_tile(const struct block *block, vec (*sums)[VECTORS], int count, int8_t *output)
{
	const int32_t channels = block->layer->channels;

	if (block->layer->short_form) {
		UNROLLED
		for (int p = 0; p < count; p++) {
			UNROLLED
			for (int v = 0; v < VECTORS; v++)
				sums[p][v] = scale_short(sums[p][v], &block->scalings[v]);
		}
	} else {
		UNROLLED
		for (int p = 0; p < count; p++) {
			UNROLLED
			for (int v = 0; v < VECTORS; v++)
				sums[p][v] = scale(sums[p][v], &block->scalings[v]);
		}
	}
	UNROLLED
	for (int p = 0; p < count; p++)
		store_block(output + p * channels, sums[p], block->range);
}

INLINE void run_tile(const struct block *block, const char *stage, int32_t pixel, int count,
		     bool depthwise, int8_t *output)
{
	const struct kws_layer *layer = block->layer;
	const int32_t *offset = layer->step_offsets, *end = offset + layer->steps;
	const operand *lanes = block->weights;
	const int8_t *bytes = block->bytes;
	const char *pixels[TILE];
	vec sums[TILE][VECTORS];

	UNROLLED
	for (int p = 0; p < count; p++) {
		pixels[p] = stage + layer->pixel_offsets[pixel + p];
		UNROLLED
		for (int v = 0; v < VECTORS; v++)
			sums[p][v] = block->biases[v];
	}
	do {
		operand weights[VECTORS];

		UNROLLED
		for (int v = 0; v < VECTORS; v++)
			weights[v] = depthwise ? lanes[v] : load_weights(bytes + v * LANES * GROUP);
		UNROLLED
		for (int p = 0; p < count; p++) {
			const char *taps = pixels[p] + *offset;

			UNROLLED
			for (int v = 0; v < VECTORS; v++)
				sums[p][v] = dot(sums[p][v],
						 depthwise ? ((const operand *)taps)[v] :
							     broadcast(taps),
						 weights[v]);
		}
		lanes += VECTORS;
		bytes += BLOCK * GROUP;
	} while (++offset < end);
	store_tile(block, sums, count, output + pixel * layer->channels);
}

/* All pixels of block @index, from a staged image into the image at @output. */
INLINE void run_block(const struct kws_step *step, int32_t index, bool depthwise, int8_t *output)
{
	const struct kws_layer *layer = step->prepared;
	struct block block;
	int32_t pixel = 0;

	load_block(&block, step, index);
	output += index * BLOCK;
	for (; pixel + TILE <= layer->pixels; pixel += TILE)
		run_tile(&block, step->scratch, pixel, TILE, depthwise, output);
	for (; pixel + 2 <= layer->pixels; pixel += 2)
		run_tile(&block, step->scratch, pixel, 2, depthwise, output);
	if (pixel < layer->pixels)
		run_tile(&block, step->scratch, pixel, 1, depthwise, output);
}

#define GATHER_BYTES 0

static void pack_lane(const int8_t weights[KWS_MAX_GROUP], void *to)
{
	for (int i = 0; i < GROUP; i++)
		((element *)to)[i] = weights[i];
}

static TARGET void run_convolution(const struct kws_step *step)
{
	const struct kws_layer *layer = step->prepared;

	for (int32_t batch = 0; batch < layer->batches; batch++) {
		stage_image(step, batch);
		for (int32_t index = layer->blocks - 1; index >= 0; index--)
			run_block(step, index, false, output_image(step, batch));
	}
}

static TARGET void run_depthwise(const struct kws_step *step)
{
	const struct kws_layer *layer = step->prepared;

	for (int32_t batch = 0; batch < layer->batches; batch++) {
		for (int32_t index = layer->blocks - 1; index >= 0; index--) {
			stage_block(step, input_image(step, batch) + index * BLOCK);
			run_block(step, index, true, output_image(step, batch));
		}
	}
}

#endif
