// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Convolution, depthwise convolution and fully connected. */
#include <stdlib.h>

#include "network/operator.h"

static int32_t channels_of(const struct kws_node *node)
{
	return kws_shape_last(&node->output->shape);
}

/* The weights that go into one output element. */
static uint64_t taps_of(const struct kws_node *node)
{
	return (uint64_t)(node->weighted.weight_count / channels_of(node));
}

static struct kws_factor factor_of(const struct kws_weighted *weighted, int32_t channel)
{
	return (struct kws_factor){ weighted->multipliers[channel], weighted->shifts[channel] };
}

/* The largest magnitude of a channel's sum, or of any part of it, over all inputs. */
static int64_t sum_bound(const struct kws_node *node, int32_t channel)
{
	int32_t taps = (int32_t)taps_of(node), zero = node->input_zero;
	int64_t total = 0;

	for (int32_t tap = 0; tap < taps; tap++)
		total += abs(node->weighted.weights[node->op == KWS_OP_DEPTHWISE ?
							    tap * channels_of(node) + channel :
							    channel * taps + tap]);
	return llabs(node->weighted.biases[channel]) +
	       total * (zero < 0 ? INT8_MAX - zero : zero - INT8_MIN);
}

static const char *check_weighted(const struct kws_node *node, int64_t taps)
{
	bool raw = node->output->type == KWS_INT32;

	if (node->inputs[0]->type != KWS_INT8 || !kws_is_int8(node->input_zero))
		return KWS_WRONG_TYPE;
	if (taps > KWS_MAX_ELEMENTS || taps * channels_of(node) != node->weighted.weight_count)
		return "its weights do not fit its input and output";

	const char *problem = raw ? NULL : kws_check_int8(node);

	for (int32_t channel = 0; channel < channels_of(node) && !problem; channel++) {
		struct kws_factor factor =
			raw ? (struct kws_factor){ 0 } : factor_of(&node->weighted, channel);

		if (!kws_factor_valid(factor))
			problem = KWS_WRONG_FACTOR;
		else if (!kws_factor_fits(factor, sum_bound(node, channel)))
			problem = KWS_MAY_OVERFLOW;
	}
	return problem;
}

int8_t kws_weighted_narrow(const struct kws_node *node, int32_t sum, int32_t channel)
{
	struct kws_factor factor = factor_of(&node->weighted, channel);

	return kws_node_narrow(node, node->weighted.round_once ? kws_scale_once(sum, factor) :
								 kws_scale_twice(sum, factor));
}

static void store(const struct kws_node *node, void *output, int32_t at, int32_t channel,
		  int32_t products)
{
	int32_t sum = node->weighted.biases[channel] + products;

	if (node->output->type == KWS_INT32)
		((int32_t *)output)[at] = sum;
	else
		((int8_t *)output)[at] = kws_weighted_narrow(node, sum, channel);
}

static int32_t dot(const int8_t *input, int32_t zero, const int8_t *weights, int32_t count)
{
	int32_t sum = 0;

	for (int32_t i = 0; i < count; i++)
		sum += (input[i] - zero) * weights[i];
	return sum;
}

/* One output element's products. Padding stands for the zero point, so it adds nothing. */
static int32_t window_sum(const struct kws_node *node, const int8_t *image, int32_t row,
			  int32_t column, int32_t channel)
{
	const struct kws_window *window = &node->weighted.window;
	const int8_t *weights = node->weighted.weights;
	const int32_t *in = node->inputs[0]->shape.dims;
	int32_t depth = in[KWS_AXIS_CHANNELS], channels = channels_of(node);
	int32_t area = window->rows.size * window->columns.size, sum = 0;

	for (int32_t i = 0; i < window->rows.size; i++) {
		int32_t y = kws_slide_source(&window->rows, row, i);

		for (int32_t j = 0; j < window->columns.size; j++) {
			int32_t x = kws_slide_source(&window->columns, column, j);

			if (y < 0 || y >= in[KWS_AXIS_ROWS] || x < 0 || x >= in[KWS_AXIS_COLUMNS])
				continue;

			int32_t pixel = (y * in[KWS_AXIS_COLUMNS] + x) * depth;
			int32_t tap = i * window->columns.size + j;

			if (node->op == KWS_OP_DEPTHWISE)
				sum += (image[pixel + channel / (channels / depth)] -
					node->input_zero) *
				       weights[tap * channels + channel];
			else
				sum += dot(&image[pixel], node->input_zero,
					   &weights[(ptrdiff_t)(channel * area + tap) * depth],
					   depth);
		}
	}
	return sum;
}

static void run_windowed(const struct kws_node *node, const void *const *inputs, void *output)
{
	const int32_t *out = node->output->shape.dims;
	const int8_t *image = inputs[0];
	int32_t at = 0;

	for (int32_t batch = 0; batch < out[KWS_AXIS_BATCH]; batch++) {
		for (int32_t row = 0; row < out[KWS_AXIS_ROWS]; row++)
			for (int32_t column = 0; column < out[KWS_AXIS_COLUMNS]; column++)
				for (int32_t channel = 0; channel < out[KWS_AXIS_CHANNELS];
				     channel++)
					store(node, output, at++, channel,
					      window_sum(node, image, row, column, channel));
		image += node->inputs[0]->count / out[KWS_AXIS_BATCH];
	}
}

static const char *check_windowed(const struct kws_node *node)
{
	const struct kws_window *window = &node->weighted.window;
	const char *problem = kws_check_window(node, window);

	if (problem)
		return problem;

	int64_t area = (int64_t)window->rows.size * window->columns.size;
	int32_t depth = node->inputs[0]->shape.dims[KWS_AXIS_CHANNELS];

	if (node->op == KWS_OP_CONVOLUTION)
		return check_weighted(node, area * depth);
	return channels_of(node) % depth ? KWS_WRONG_SHAPE : check_weighted(node, area);
}

static const char *check_fully_connected(const struct kws_node *node)
{
	int32_t rows = node->output->count / channels_of(node);

	if (node->inputs[0]->count % rows)
		return KWS_WRONG_SHAPE;
	return check_weighted(node, node->inputs[0]->count / rows);
}

static void run_fully_connected(const struct kws_node *node, const void *const *inputs,
				void *output)
{
	int32_t channels = channels_of(node), depth = (int32_t)taps_of(node);
	const int8_t *row = inputs[0];

	for (int32_t at = 0; at < node->output->count; row += depth) {
		const int8_t *weights = node->weighted.weights;

		for (int32_t channel = 0; channel < channels; channel++, weights += depth)
			store(node, output, at++, channel,
			      dot(row, node->input_zero, weights, depth));
	}
}

const struct kws_operator kws_op_convolution = {
	.name = "convolution",
	.input_count = 1,
	.clamps = true,
	.check = check_windowed,
	.steps = taps_of,
	.run = run_windowed,
};

const struct kws_operator kws_op_depthwise = {
	.name = "depthwise",
	.input_count = 1,
	.clamps = true,
	.check = check_windowed,
	.steps = taps_of,
	.run = run_windowed,
};

const struct kws_operator kws_op_fully_connected = {
	.name = "fully-connected",
	.input_count = 1,
	.clamps = true,
	.check = check_fully_connected,
	.steps = taps_of,
	.run = run_fully_connected,
};
