/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A convolution, a depthwise convolution or a fully connected node, packed for a set of kernels.
 *
 * A kernel first stages its input in scratch memory, with the padding filled in. An output is then
 * a sum over steps: each multiplies one lane of the stage, at pixel_offsets[pixel] +
 * step_offsets[step], by one lane of weights. A lane holds a group of taps. In a convolution they
 * are neighbours in the input; in a depthwise one they are a channel's last few rows, newest first.
 * Where a group has taps to spare, their weights are zero.
 *
 * A kernel that gathers a convolution's lanes itself needs no neighbours, and gets a step offset
 * for each tap of each group.
 *
 * A convolution to one or two pixels, as in a streaming model, is thin. Its weights stay bytes, a
 * group to a lane, as do those of any convolution on a vector unit. Wider ones would only take
 * longer to read and more memory to keep.
 */
#ifndef KWS_KERNELS_LAYER_H
#define KWS_KERNELS_LAYER_H

#include "kernels/kernels.h"
#include "kernels/scaling.h"

#define KWS_THIN_PIXELS 2

struct kws_layer {
	/* A fully connected node is an image of one column. */
	int32_t batches, rows, columns, depth;
	struct kws_window window;
	int32_t staged_rows, staged_columns;
	bool depthwise, gathered, thin;

	int32_t pixels, channels, blocks, steps;
	int32_t *pixel_offsets, *step_offsets; /* in bytes */
	void *weights;			       /* [block][step][channel of the block], in lanes */
	int64_t weight_sum;		       /* the largest sum of a channel's magnitudes */

	/* For each channel, up to whole blocks. The input's zero point is folded into the biases.
	 */
	int32_t *biases, *terms[KWS_SCALING_TERMS];
	bool short_form;

	/* The layer and all its arrays are one allocation. */
	size_t bytes, scratch_bytes;
};

/* Fills in all but the arrays. False if the node is not of a kind that the kernels run. */
bool kws_layer_measure(struct kws_layer *layer, const struct kws_node *node,
		       const struct kws_network_kernels *kernels);

/*
 * Fills in the arrays of a measured layer that begins `bytes` of zeroed memory, aligned to
 * KWS_ARENA_ALIGNMENT. False if a channel's factor does not fit.
 */
bool kws_layer_pack(struct kws_layer *layer, const struct kws_node *node,
		    const struct kws_network_kernels *kernels);

/*
 * Makes a @part of a packed convolution that shares its arrays, reads the last rows of its input,
 * and gives the last @count of its output. False if rows are padded, or if that is all of them.
 */
bool kws_layer_cut_last_rows(struct kws_layer *part, const struct kws_layer *layer,
			     const struct kws_node *node, int32_t count);

#endif
