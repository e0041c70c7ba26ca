/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A fully connected node with so few outputs that a block of channels would be mostly empty, such
 * as a wake word's last. The lanes run along the input instead, over the node's own weights.
 */
#ifndef KWS_KERNELS_GENERIC_NARROW_H
#define KWS_KERNELS_GENERIC_NARROW_H

#include "kernels/generic/types.h"
#include "network/operator.h"

#define DOT_CHUNK 32

/* The compiler vectorises this when @count is a constant. */
INLINE int32_t dot_bytes(const int8_t *input, const int8_t *weights, int16_t zero, int count)
{
	int32_t sum = 0;

	for (int i = 0; i < count; i++)
		sum += (int16_t)(input[i] - zero) * (int16_t)weights[i];
	return sum;
}

static TARGET void run_narrow(const struct kws_step *step)
{
	const struct kws_node *node = step->node;
	const int32_t depth = node->inputs[0]->count;
	const int16_t zero = (int16_t)node->input_zero;
	const int8_t *input = step->inputs[0], *weights = node->weighted.weights;

	for (int32_t channel = 0; channel < node->output->count; channel++, weights += depth) {
		int32_t sum = node->weighted.biases[channel], at = 0;

		for (; at + DOT_CHUNK <= depth; at += DOT_CHUNK)
			sum += dot_bytes(input + at, weights + at, zero, DOT_CHUNK);
		sum += dot_bytes(input + at, weights + at, zero, depth - at);
		((int8_t *)step->output)[channel] = kws_weighted_narrow(node, sum, channel);
	}
}

#endif
