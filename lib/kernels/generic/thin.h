/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Thin convolutions on a vector unit (see layer.h). Each weight is used once or twice, so reading
 * them is the work, and two blocks are summed at once to keep the loads coming.
 */
#ifndef KWS_KERNELS_GENERIC_THIN_H
#define KWS_KERNELS_GENERIC_THIN_H

#include "kernels/generic/tile.h"

#ifndef THIN_BLOCKS
#define THIN_BLOCKS 2
#endif

INLINE void run_thin_blocks(const struct kws_step *step, int32_t first, int blocks, int pixels)
{
	const struct kws_layer *layer = step->prepared;
	const ptrdiff_t pitch = (ptrdiff_t)layer->steps * BLOCK * GROUP;
	const int32_t *offset = layer->step_offsets, *end = offset + layer->steps;
	const int8_t *weights = (const int8_t *)layer->weights + first * pitch;
	const char *stage[KWS_THIN_PIXELS];
	vec sums[THIN_BLOCKS][KWS_THIN_PIXELS][VECTORS];

	UNROLLED
	for (int p = 0; p < pixels; p++) {
		stage[p] = (const char *)step->scratch + layer->pixel_offsets[p];
		UNROLLED
		for (int i = 0; i < blocks * VECTORS; i++)
			sums[i / VECTORS][p][i % VECTORS] =
				load(layer->biases + first * BLOCK + i * LANES);
	}
	do {
		UNROLLED
		for (int i = 0; i < blocks * VECTORS; i++) {
			int b = i / VECTORS, v = i % VECTORS;
			operand lanes = load_weights(weights + b * pitch + v * LANES * GROUP);

			UNROLLED
			for (int p = 0; p < pixels; p++)
				sums[b][p][v] =
					dot(sums[b][p][v], broadcast(stage[p] + *offset), lanes);
		}
		weights += BLOCK * GROUP;
	} while (++offset < end);

	UNROLLED
	for (int b = blocks - 1; b >= 0; b--) {
		struct block block;

		load_block(&block, step, first + b);
		store_tile(&block, sums[b], pixels, (int8_t *)step->output + (first + b) * BLOCK);
	}
}

/* From the last block to the first, as store_tile() needs. */
INLINE void run_thin_pixels(const struct kws_step *step, int pixels)
{
	int32_t left = ((const struct kws_layer *)step->prepared)->blocks;

	for (; left >= THIN_BLOCKS; left -= THIN_BLOCKS)
		run_thin_blocks(step, left - THIN_BLOCKS, THIN_BLOCKS, pixels);
	if (left)
		run_thin_blocks(step, 0, 1, pixels);
}

static TARGET void run_thin(const struct kws_step *step)
{
	stage_image(step, 0);
	if (((const struct kws_layer *)step->prepared)->pixels == 1)
		run_thin_pixels(step, 1);
	else
		run_thin_pixels(step, KWS_THIN_PIXELS);
}

#endif
