// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TOSA's convolutions, matrix product and pools. The first two give raw INT32 sums until fused. */
#include "model/tosa/tosa.h"

enum {
	CONVOLUTION_PADDING,
	CONVOLUTION_STRIDES,
	CONVOLUTION_DILATIONS,
	CONVOLUTION_EARLY_ZERO
};
enum {
	POOL_SIZES,
	POOL_STRIDES,
	POOL_PADDING
};
enum {
	EARLY_POOL_PADDING,
	EARLY_POOL_SIZES,
	EARLY_POOL_STRIDES,
	EARLY_POOL_INPUT_ZERO,
	EARLY_POOL_OUTPUT_ZERO
};

static bool load_window(struct tosa *tosa, unsigned int stride_slot, unsigned int padding_slot,
			const int32_t sizes[2], const int32_t dilations[2],
			struct kws_window *window)
{
	int32_t strides[2], padding[4];

	if (!tosa_integers(tosa, stride_slot, strides, 2) ||
	    !tosa_integers(tosa, padding_slot, padding, 4))
		return false;
	window->rows =
		(struct kws_slide){ sizes[0], strides[0], dilations[0], padding[0], padding[1] };
	window->columns =
		(struct kws_slide){ sizes[1], strides[1], dilations[1], padding[2], padding[3] };
	return true;
}

/* Takes the weights and the zero points: the input's is at @zero, and the weights' follows it. */
static bool load_weights(struct tosa *tosa, struct kws_node *node, const struct kws_tensor *weights,
			 struct tosa_place zero)
{
	const struct tosa_place next = { zero.operand + 1, zero.slot + 1 };
	int32_t weight_zero;

	if (!tosa_scalar(tosa, zero, KWS_INT8, &node->input_zero) ||
	    !tosa_scalar(tosa, next, KWS_INT8, &weight_zero))
		return false;
	if (weight_zero)
		return kws_refuse(
			tosa->loader,
			"its weights' zero point is not 0; quantise weights symmetrically");
	if (node->output->type != KWS_INT32)
		return kws_refuse(tosa->loader, "its output must be INT32");
	node->weighted.weights = weights->constant;
	node->weighted.weight_count = weights->count;
	return true;
}

/* One bias may serve every channel. */
static bool load_biases(struct tosa *tosa, struct kws_node *node)
{
	int32_t channels = kws_shape_last(&node->output->shape);
	const struct kws_tensor *given = tosa_constant(tosa, 2, KWS_INT32, 0);
	int32_t *biases =
		given ? kws_loader_allocate(tosa->loader, channels, sizeof(*biases)) : NULL;

	if (!biases)
		return false;
	if (given->count != 1 && given->count != channels)
		return kws_refuse(tosa->loader,
				  "it needs one bias, or one for each output channel");
	for (int32_t i = 0; i < channels; i++)
		biases[i] = kws_element_get(KWS_INT32, given->constant, i % given->count);
	node->weighted.biases = biases;
	return true;
}

bool tosa_convolution(struct tosa *tosa, struct kws_node *node)
{
	const struct kws_tensor *weights = tosa_constant(tosa, 1, KWS_INT8, 0);
	bool depthwise = node->op == KWS_OP_DEPTHWISE;
	int32_t dilations[2];

	if (!weights)
		return false;
	/* [output channel][row][column][input channel], or [row][column][input channel][multiplier]
	 */
	if (weights->shape.rank != 4 ||
	    weights->shape.dims[depthwise ? 2 : 3] != kws_shape_last(&node->inputs[0]->shape))
		return kws_refuse(tosa->loader, "its weights do not fit its input");
	return tosa_integers(tosa, CONVOLUTION_DILATIONS, dilations, 2) &&
	       load_window(tosa, CONVOLUTION_STRIDES, CONVOLUTION_PADDING,
			   &weights->shape.dims[depthwise ? 0 : 1], dilations,
			   &node->weighted.window) &&
	       load_weights(tosa, node, weights,
			    (struct tosa_place){ 3, CONVOLUTION_EARLY_ZERO }) &&
	       load_biases(tosa, node);
}

bool tosa_fully_connected(struct tosa *tosa, struct kws_node *node)
{
	const struct kws_tensor *weights = tosa_constant(tosa, 1, KWS_INT8, 0);
	const struct kws_shape needed = {
		2, { kws_shape_last(&node->output->shape), kws_shape_last(&node->inputs[0]->shape) }
	};

	if (!weights)
		return false;
	if (!kws_shape_equal(&weights->shape, &needed))
		return kws_refuse(tosa->loader, "its weights do not fit its input and output");
	return load_weights(tosa, node, weights, (struct tosa_place){ .operand = 3 }) &&
	       load_biases(tosa, node);
}

/* A product with one constant matrix is a fully connected layer with the matrix transposed. */
bool tosa_matmul(struct tosa *tosa, struct kws_node *node)
{
	struct kws_tensor *matrix = tosa_constant(tosa, 1, KWS_INT8, 0);
	int32_t channels = kws_shape_last(&node->output->shape),
		depth = kws_shape_last(&node->inputs[0]->shape);

	if (!matrix)
		return false;
	if (!kws_shape_equal(&matrix->shape, &(struct kws_shape){ 3, { 1, depth, channels } }))
		return kws_refuse(
			tosa->loader,
			"its second operand must be one matrix that fits its input and output");

	struct kws_node transpose = {
		.op = KWS_OP_TRANSPOSE,
		.input_count = 1,
		.inputs = { matrix },
		.output = kws_loader_tensor(tosa->loader, KWS_INT8,
					    (struct kws_shape){ 3, { 1, channels, depth } }),
		.permutation = { 0, 2, 1 },
	};

	node->weighted.biases = kws_loader_allocate(tosa->loader, channels, sizeof(int32_t));
	return node->weighted.biases && transpose.output &&
	       kws_loader_add(tosa->loader, &transpose) &&
	       load_weights(tosa, node, transpose.output, (struct tosa_place){ .operand = 2 });
}

bool tosa_pool(struct tosa *tosa, struct kws_node *node)
{
	bool early = tosa_is_early(tosa);
	int32_t sizes[2];

	if (!tosa_integers(tosa, early ? EARLY_POOL_SIZES : POOL_SIZES, sizes, 2) ||
	    !load_window(tosa, early ? EARLY_POOL_STRIDES : POOL_STRIDES,
			 early ? EARLY_POOL_PADDING : POOL_PADDING, sizes,
			 (const int32_t[]){ 1, 1 }, &node->pool.window))
		return false;
	if (node->op == KWS_OP_MAX_POOL)
		return true;
	node->pool.by_reciprocal = true;
	return tosa_scalar(tosa, (struct tosa_place){ 1, EARLY_POOL_INPUT_ZERO }, KWS_INT8,
			   &node->input_zero) &&
	       tosa_scalar(tosa, (struct tosa_place){ 2, EARLY_POOL_OUTPUT_ZERO }, KWS_INT8,
			   &node->output_zero);
}
