/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sum of two tensors of one shape, the average over whole axes, and maximum pooling. */
#ifndef KWS_KERNELS_GENERIC_UNWEIGHTED_H
#define KWS_KERNELS_GENERIC_UNWEIGHTED_H

#include "kernels/generic/requantise.h"
#include "kernels/tune.h"
#include "network/operator.h"

INLINE struct scaling splat_scaling(const int32_t terms[KWS_SCALING_TERMS])
{
	vec splats[KWS_SCALING_TERMS];

	UNROLLED
	for (int term = 0; term < KWS_SCALING_TERMS; term++)
		splats[term] = splat(terms[term]);
	return make_scaling(splats);
}

INLINE vec load_addend(const int8_t *from, int32_t zero, const struct scaling *by)
{
	return scale((widen(from) - zero) * (1 << KWS_ADD_HEADROOM), by);
}

static TARGET void run_add(const struct kws_step *step)
{
	const struct kws_tuned_add *add = step->prepared;
	const struct kws_node *node = step->node;
	const struct scaling first_by = splat_scaling(add->first);
	const struct scaling second_by = splat_scaling(add->second);
	const struct scaling output_by = splat_scaling(add->output);
	const struct range range = range_of(node);
	const int32_t first_zero = node->input_zero, second_zero = node->add.second_zero;
	const int32_t count = node->output->count;
	const int8_t *first = step->inputs[0], *second = step->inputs[1];
	const bool subtract = node->add.subtract;

	for (int32_t at = 0; at < count; at += BLOCK) {
		vec results[VECTORS];

		UNROLLED
		for (int v = 0; v < VECTORS; v++) {
			vec a = load_addend(first + at + v * LANES, first_zero, &first_by);
			vec b = load_addend(second + at + v * LANES, second_zero, &second_by);

			results[v] = scale(subtract ? a - b : a + b, &output_by);
		}
		store_block((int8_t *)step->output + at, results, range);
	}
}

INLINE void sum_rows(const int8_t *input, int32_t rows, int32_t pitch, int32_t sums[BLOCK])
{
	vec totals[VECTORS] = { 0 };

	for (ptrdiff_t row = 0; row < rows; row++) {
		UNROLLED
		for (int v = 0; v < VECTORS; v++)
			totals[v] += widen(input + row * pitch + v * LANES);
	}
	memcpy(sums, totals, sizeof(totals));
}

static TARGET void run_average(const struct kws_step *step)
{
	const struct kws_tuned_average average = *(const struct kws_tuned_average *)step->prepared;
	int8_t (*divide)(const struct kws_node *, int32_t, int32_t) =
		step->node->op == KWS_OP_MEAN ? kws_mean_divide : kws_pool_divide;
	const int8_t *input = step->inputs[0];
	int8_t *output = step->output;

	for (int32_t group = 0; group < average.groups; group++) {
		for (int32_t channel = 0; channel < average.channels; channel += BLOCK) {
			int32_t sums[BLOCK];

			sum_rows(input + channel, average.members, average.channels, sums);
			for (int i = 0; i < MIN(BLOCK, average.channels - channel); i++)
				*output++ = divide(step->node, sums[i], average.members);
		}
		input += average.members * average.channels;
	}
}

typedef int8_t block_bytes __attribute__((vector_size(BLOCK)));
/* Only for pointers. GCC 14 for AArch64 crashes on a value of such a type. */
typedef block_bytes stored_bytes __attribute__((aligned(1), may_alias));

INLINE block_bytes larger(block_bytes a, block_bytes b)
{
	return a ^ ((a ^ b) & (block_bytes)(b > a));
}

INLINE void pool_block(const struct kws_node *node, const int8_t *image, struct kws_span rows,
		       struct kws_span columns, int8_t *output)
{
	const ptrdiff_t depth = node->inputs[0]->shape.dims[KWS_AXIS_CHANNELS];
	const ptrdiff_t width = node->inputs[0]->shape.dims[KWS_AXIS_COLUMNS];
	block_bytes largest = (block_bytes){ 0 } + (int8_t)node->min;
	block_bytes max = (block_bytes){ 0 } + (int8_t)node->max;

	for (ptrdiff_t y = rows.first; y < rows.end; y++) {
		for (ptrdiff_t x = columns.first; x < columns.end; x++)
			largest = larger(largest,
					 *(const stored_bytes *)(image + (y * width + x) * depth));
	}
	*(stored_bytes *)output = ~larger(~largest, ~max);
}

static TARGET void run_max_pool(const struct kws_step *step)
{
	const struct kws_node *node = step->node;
	const struct kws_window *window = &node->pool.window;
	const int32_t *in = node->inputs[0]->shape.dims, *out = node->output->shape.dims;
	const int32_t channels = out[KWS_AXIS_CHANNELS], width = out[KWS_AXIS_COLUMNS];
	const int8_t *image = step->inputs[0];
	int8_t *output = step->output;

	for (int32_t batch = 0; batch < out[KWS_AXIS_BATCH]; batch++) {
		for (int32_t pixel = 0; pixel < out[KWS_AXIS_ROWS] * width; pixel++) {
			struct kws_span rows =
				kws_slide_covered(&window->rows, pixel / width, in[KWS_AXIS_ROWS]);
			struct kws_span columns = kws_slide_covered(&window->columns, pixel % width,
								    in[KWS_AXIS_COLUMNS]);

			for (int32_t channel = 0; channel < channels; channel += BLOCK)
				pool_block(node, image + channel, rows, columns, output + channel);
			output += channels;
		}
		image += node->inputs[0]->count / out[KWS_AXIS_BATCH];
	}
}

#endif
