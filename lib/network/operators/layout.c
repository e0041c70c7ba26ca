// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The operators that move elements of any type without changing them. */
#include <string.h>

#include "network/operator.h"

/* Checks the types, and that the output has `count` elements. */
static const char *check_moved(const struct kws_node *node, int64_t count)
{
	for (int i = 0; i < node->input_count; i++)
		if (node->inputs[i]->type != node->output->type)
			return KWS_WRONG_TYPE;
	return node->output->count == count ? NULL : KWS_WRONG_SHAPE;
}

/* Fills the output, in its own order, from where the cursor points. */
static void gather(const struct kws_node *node, const void *input, struct kws_cursor *source,
		   void *output)
{
	enum kws_type type = node->output->type;

	for (int32_t at = 0; at < node->output->count; at++)
		kws_element_set(type, output, at,
				kws_element_get(type, input, kws_cursor_next(source)));
}

/* Copies a whole tensor into the output, with its first element at `corner`. */
static void paste(const struct kws_node *node, const struct kws_tensor *tensor, const char *data,
		  const int32_t *corner, char *output)
{
	struct kws_cursor target = kws_cursor_over(&node->output->shape);
	size_t size = kws_type_size(tensor->type),
	       row = size * (size_t)kws_shape_last(&tensor->shape);

	for (int axis = 0; axis < tensor->shape.rank; axis++)
		target.at += corner[axis] * target.strides[axis];
	target.shape = tensor->shape;
	target.shape.rank--;
	for (size_t done = 0; done < kws_tensor_bytes(tensor); done += row)
		memcpy(output + size * (size_t)kws_cursor_next(&target), data + done, row);
}

static const char *check_reshape(const struct kws_node *node)
{
	return check_moved(node, node->inputs[0]->count);
}

static void run_reshape(const struct kws_node *node, const void *const *inputs, void *output)
{
	memcpy(output, inputs[0], kws_tensor_bytes(node->output));
}

static const char *check_pad(const struct kws_node *node)
{
	const struct kws_shape *in = &node->inputs[0]->shape, *out = &node->output->shape;

	if (in->rank != out->rank)
		return KWS_WRONG_SHAPE;
	for (int axis = 0; axis < in->rank; axis++) {
		int64_t before = node->pad.before[axis], after = node->pad.after[axis];

		if (before < 0 || after < 0)
			return "its padding is negative";
		if (before + in->dims[axis] + after != out->dims[axis])
			return KWS_WRONG_SHAPE;
	}
	return check_moved(node, node->output->count);
}

static void run_pad(const struct kws_node *node, const void *const *inputs, void *output)
{
	if (node->output->type == KWS_INT8)
		memset(output, node->pad.value, (size_t)node->output->count);
	else
		for (int32_t at = 0; at < node->output->count; at++)
			kws_element_set(node->output->type, output, at, node->pad.value);
	paste(node, node->inputs[0], inputs[0], node->pad.before, output);
}

static const char *check_concatenate(const struct kws_node *node)
{
	const struct kws_shape *out = &node->output->shape;
	int64_t count = 0;

	if (node->axis < 0 || node->axis >= out->rank)
		return "it names an axis that its input lacks";
	for (int i = 0; i < node->input_count; i++) {
		struct kws_shape widened = node->inputs[i]->shape;

		widened.dims[node->axis] = out->dims[node->axis];
		if (!kws_shape_equal(&widened, out))
			return KWS_WRONG_SHAPE;
		count += node->inputs[i]->count;
	}
	return check_moved(node, count);
}

static void run_concatenate(const struct kws_node *node, const void *const *inputs, void *output)
{
	int32_t corner[KWS_MAX_RANK] = { 0 };

	for (int i = 0; i < node->input_count; i++) {
		paste(node, node->inputs[i], inputs[i], corner, output);
		corner[node->axis] += node->inputs[i]->shape.dims[node->axis];
	}
}

/* The output may drop axes of size 1, so only its element count is tied to the slice. */
static const char *check_slice(const struct kws_node *node)
{
	const struct kws_shape *in = &node->inputs[0]->shape;
	const struct kws_slice *slice = &node->slice;
	int64_t count = 1;

	for (int axis = 0; axis < in->rank; axis++) {
		int64_t first = slice->start[axis];
		int64_t last = first + ((int64_t)slice->size[axis] - 1) * slice->step[axis];

		if (slice->size[axis] < 1 || slice->step[axis] == 0 || first < 0 || last < 0 ||
		    first >= in->dims[axis] || last >= in->dims[axis])
			return "its slice is empty or reaches outside its input";
		count *= slice->size[axis];
	}
	return check_moved(node, count);
}

static void run_slice(const struct kws_node *node, const void *const *inputs, void *output)
{
	const struct kws_slice *slice = &node->slice;
	struct kws_cursor source = kws_cursor_over(&node->inputs[0]->shape);

	for (int axis = 0; axis < source.shape.rank; axis++) {
		source.at += slice->start[axis] * source.strides[axis];
		source.strides[axis] *= slice->size[axis] > 1 ? slice->step[axis] : 0;
		source.shape.dims[axis] = slice->size[axis];
	}
	gather(node, inputs[0], &source, output);
}

bool kws_node_stripes(const struct kws_node *node, struct kws_stripes *stripes)
{
	const struct kws_shape *in = &node->inputs[0]->shape;
	size_t stride = kws_type_size(node->output->type);

	*stripes = (struct kws_stripes){ .count = 1, .bytes = kws_tensor_bytes(node->output) };
	if (node->op != KWS_OP_SLICE)
		return node->op == KWS_OP_RESHAPE;

	/* From the innermost axis out, each lengthens the stripe, or adds more of them. */
	stripes->bytes = stride;
	for (int axis = in->rank - 1; axis >= 0; stride *= in->dims[axis--]) {
		size_t size = node->slice.size[axis], pitch = node->slice.step[axis] * stride;

		stripes->start += node->slice.start[axis] * stride;
		if (size == 1)
			continue;
		if (node->slice.step[axis] < 0)
			return false;
		if (stripes->count > 1 && pitch != stripes->count * stripes->pitch)
			return false;
		if (stripes->count > 1) {
			stripes->count *= size;
		} else if (pitch == stripes->bytes) {
			stripes->bytes *= size;
		} else {
			stripes->count = size;
			stripes->pitch = pitch;
		}
	}
	return true;
}

static const char *check_transpose(const struct kws_node *node)
{
	const struct kws_shape *in = &node->inputs[0]->shape;
	struct kws_shape turned = *in;
	uint32_t seen = 0;

	for (int axis = 0; axis < in->rank; axis++) {
		int32_t from = node->permutation[axis];

		if (from < 0 || from >= in->rank || seen >> from & 1)
			return "its axes are not a permutation";
		seen |= 1U << from;
		turned.dims[axis] = in->dims[from];
	}
	return kws_shape_equal(&turned, &node->output->shape) ? check_reshape(node) :
								KWS_WRONG_SHAPE;
}

static void run_transpose(const struct kws_node *node, const void *const *inputs, void *output)
{
	struct kws_cursor in = kws_cursor_over(&node->inputs[0]->shape);
	struct kws_cursor source = { .shape = node->output->shape };

	for (int axis = 0; axis < in.shape.rank; axis++)
		source.strides[axis] = in.strides[node->permutation[axis]];
	gather(node, inputs[0], &source, output);
}

const struct kws_operator kws_op_reshape = {
	.name = "reshape",
	.input_count = 1,
	.check = check_reshape,
	.run = run_reshape,
};

const struct kws_operator kws_op_pad = {
	.name = "pad",
	.input_count = 1,
	.check = check_pad,
	.run = run_pad,
};

const struct kws_operator kws_op_concatenate = {
	.name = "concatenate",
	.check = check_concatenate,
	.run = run_concatenate,
};

const struct kws_operator kws_op_slice = {
	.name = "slice",
	.input_count = 1,
	.check = check_slice,
	.run = run_slice,
};

const struct kws_operator kws_op_transpose = {
	.name = "transpose",
	.input_count = 1,
	.check = check_transpose,
	.run = run_transpose,
};
