// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TFLite's operators that only move elements. */
#include "model/tflite/tflite.h"

enum {
	CONCATENATION_AXIS,
	CONCATENATION_ACTIVATION
};
enum {
	PACK_COUNT,
	PACK_AXIS
};
enum {
	SLICE_BEGIN_MASK,
	SLICE_END_MASK,
	SLICE_ELLIPSIS_MASK,
	SLICE_NEW_AXIS_MASK,
	SLICE_SHRINK_MASK,
	SLICE_END_IS_OFFSET
};

static int32_t from_either_end(int32_t index, int32_t size)
{
	return index < 0 ? index + size : index;
}

/* Reads one integer for each axis of the input. */
static bool per_axis(struct tflite *tflite, const struct kws_node *node, unsigned int operand,
		     int32_t *values)
{
	int rank = node->inputs[0]->shape.rank;

	return tflite_integers(tflite, operand, values, rank, rank) >= 0;
}

bool tflite_reshape(struct tflite *tflite, struct kws_node *node)
{
	node->op = KWS_OP_RESHAPE;
	return true;
}

bool tflite_pad(struct tflite *tflite, struct kws_node *node)
{
	int32_t pairs[2 * KWS_MAX_RANK];
	int rank = node->inputs[0]->shape.rank;

	if (tflite_integers(tflite, 1, pairs, 2 * rank, 2 * rank) < 0)
		return false;
	node->op = KWS_OP_PAD;
	node->pad.value = node->output_zero;
	for (int axis = 0; axis < rank; axis++) {
		node->pad.before[axis] = pairs[2 * axis];
		node->pad.after[axis] = pairs[2 * axis + 1];
	}
	if (!tflite_has_operand(tflite, 2))
		return true;

	const struct kws_tensor *value = tflite_constant(tflite, 2, KWS_INT8);

	if (value)
		node->pad.value = kws_element_get(KWS_INT8, value->constant, 0);
	return value;
}

static bool join(struct tflite *tflite, struct kws_node *node, int axis_slot)
{
	for (int i = 0; i < node->input_count; i++)
		if (node->inputs[i]->scale != node->output->scale ||
		    node->inputs[i]->zero_point != node->output->zero_point)
			return kws_refuse(tflite->loader,
					  "its inputs must have its output's scale and zero point");
	node->op = KWS_OP_CONCATENATE;
	node->axis = from_either_end(kws_flat_int(tflite->options, axis_slot, 4, 0),
				     node->output->shape.rank);
	return true;
}

bool tflite_concatenate(struct tflite *tflite, struct kws_node *node)
{
	if (kws_flat_int(tflite->options, CONCATENATION_ACTIVATION, 1, 0))
		return kws_refuse(tflite->loader, "it cannot have a fused activation");
	return join(tflite, node, CONCATENATION_AXIS);
}

/* The same elements, with a dimension of 1 put in at @axis. */
static struct kws_tensor *with_axis(struct tflite *tflite, struct kws_tensor *input, int axis)
{
	struct kws_node node = { .op = KWS_OP_RESHAPE, .input_count = 1, .inputs = { input } };
	struct kws_shape shape = { .rank = input->shape.rank + 1 };

	if (axis < 0 || axis >= shape.rank || shape.rank > KWS_MAX_RANK) {
		kws_error_set(tflite->loader->error, EINVAL, "its axis does not fit its inputs");
		return NULL;
	}
	for (int i = 0; i < shape.rank; i++)
		shape.dims[i] = i == axis ? 1 : input->shape.dims[i - (i > axis)];
	node.output = kws_loader_tensor(tflite->loader, input->type, shape);
	return node.output && kws_loader_add(tflite->loader, &node) ? node.output : NULL;
}

bool tflite_pack(struct tflite *tflite)
{
	struct kws_node node = { .input_count = tflite->operands.count };

	if (!tflite_check_arity(tflite, kws_flat_int(tflite->options, PACK_COUNT, 4, 0), 1))
		return false;
	for (int i = 0; i < node.input_count; i++) {
		node.inputs[i] =
			tflite_activation(tflite, kws_flat_int_at(tflite->operands, i), false);
		if (!node.inputs[i])
			return false;
	}
	node.output = tflite_activation(tflite, kws_flat_int_at(tflite->results, 0), false);
	if (!node.output || !join(tflite, &node, PACK_AXIS))
		return false;
	for (int i = 0; i < node.input_count; i++) {
		node.inputs[i] = with_axis(tflite, node.inputs[i], node.axis);
		if (!node.inputs[i])
			return false;
	}
	return kws_loader_add(tflite->loader, &node);
}

/* The sizes add up to @whole, once a size of -1, if there is one, takes what the others leave. */
static bool settle_sizes(int32_t *sizes, int count, int32_t whole)
{
	int32_t *open = NULL;

	for (int i = 0; i < count; i++) {
		if (sizes[i] == -1 && !open)
			open = &sizes[i];
		else if (sizes[i] < 0 || sizes[i] > whole)
			return false;
		else
			whole -= sizes[i];
	}
	if (open)
		*open = whole;
	return open || !whole;
}

/* Each output is a slice. */
bool tflite_split_v(struct tflite *tflite)
{
	struct kws_node node = { .op = KWS_OP_SLICE, .input_count = 1 };
	int32_t sizes[KWS_MAX_NODE_INPUTS], axis;
	const int count = tflite->results.count;

	if (!tflite_check_arity(tflite, 3, count))
		return false;
	node.inputs[0] = tflite_activation(tflite, kws_flat_int_at(tflite->operands, 0), false);
	if (!node.inputs[0] || tflite_integers(tflite, 1, sizes, count, count) < 0 ||
	    tflite_integers(tflite, 2, &axis, 1, 1) < 0)
		return false;

	const struct kws_shape *in = &node.inputs[0]->shape;

	axis = from_either_end(axis, in->rank);
	if (axis < 0 || axis >= in->rank)
		return kws_refuse(tflite->loader, "it names an axis that its input lacks");
	if (!settle_sizes(sizes, count, in->dims[axis]))
		return kws_refuse(tflite->loader, "its sizes do not add up to its input's %d",
				  in->dims[axis]);
	for (int i = 0; i < in->rank; i++) {
		node.slice.step[i] = 1;
		node.slice.size[i] = in->dims[i];
	}
	for (int i = 0; i < count; i++) {
		node.slice.size[axis] = sizes[i];
		node.output = tflite_activation(tflite, kws_flat_int_at(tflite->results, i), false);
		if (!node.output || !kws_loader_add(tflite->loader, &node))
			return false;
		node.slice.start[axis] += sizes[i];
	}
	return true;
}

bool tflite_slice(struct tflite *tflite, struct kws_node *node)
{
	const struct kws_shape *in = &node->inputs[0]->shape;
	struct kws_slice *slice = &node->slice;

	node->op = KWS_OP_SLICE;
	if (!per_axis(tflite, node, 1, slice->start) || !per_axis(tflite, node, 2, slice->size))
		return false;
	for (int axis = 0; axis < in->rank; axis++) {
		slice->step[axis] = 1;
		if (slice->size[axis] == -1 && slice->start[axis] >= 0)
			slice->size[axis] = in->dims[axis] - slice->start[axis];
	}
	return true;
}

static bool masked(struct tflite *tflite, int mask, int entry)
{
	return kws_flat_int(tflite->options, mask, 4, 0) >> entry & 1;
}

/* Narrows one axis as Python would for [begin:end:step], or for [begin] if the axis shrinks. */
static void narrow(struct tflite *tflite, struct kws_slice *slice, int axis, int entry,
		   int32_t begin, int32_t end, int32_t step)
{
	int32_t size = slice->size[axis];
	int32_t low = step > 0 ? 0 : -1, high = size + low;
	int64_t first = kws_clamp(from_either_end(begin, size), low, high);
	int64_t stop = kws_clamp(from_either_end(end, size), low, high);

	if (masked(tflite, SLICE_BEGIN_MASK, entry))
		first = step > 0 ? low : high;
	if (masked(tflite, SLICE_END_MASK, entry))
		stop = step > 0 ? high : low;
	slice->start[axis] = first;
	slice->step[axis] = step;
	if (masked(tflite, SLICE_SHRINK_MASK, entry))
		slice->size[axis] = 1;
	else if (step)
		slice->size[axis] = (stop - first + step - (step > 0 ? 1 : -1)) / step;
}

bool tflite_strided_slice(struct tflite *tflite, struct kws_node *node)
{
	const struct kws_shape *in = &node->inputs[0]->shape;
	int32_t begin[KWS_MAX_RANK], end[KWS_MAX_RANK], step[KWS_MAX_RANK];
	int count = tflite_integers(tflite, 1, begin, 1, KWS_MAX_RANK), axis = 0, named = 0;

	if (count < 0 || tflite_integers(tflite, 2, end, count, count) < 0 ||
	    tflite_integers(tflite, 3, step, count, count) < 0)
		return false;
	if (kws_flat_int(tflite->options, SLICE_END_IS_OFFSET, 1, 0))
		return kws_refuse(tflite->loader,
				  "its end is an offset; export the model with fixed shapes");

	node->op = KWS_OP_SLICE;
	for (int i = 0; i < in->rank; i++) {
		node->slice.step[i] = 1;
		node->slice.size[i] = in->dims[i];
	}
	for (int i = 0; i < count; i++)
		named += !masked(tflite, SLICE_ELLIPSIS_MASK, i) &&
			 !masked(tflite, SLICE_NEW_AXIS_MASK, i);
	for (int i = 0; i < count; i++) {
		if (named > in->rank || axis > in->rank)
			break;
		if (masked(tflite, SLICE_ELLIPSIS_MASK, i))
			axis += in->rank - named;
		else if (!masked(tflite, SLICE_NEW_AXIS_MASK, i) && axis++ < in->rank)
			narrow(tflite, &node->slice, axis - 1, i, begin[i], end[i], step[i]);
	}
	return MAX(named, axis) <= in->rank ||
	       kws_refuse(tflite->loader, "it names an axis that its input lacks");
}

bool tflite_transpose(struct tflite *tflite, struct kws_node *node)
{
	int rank = node->inputs[0]->shape.rank;

	node->op = KWS_OP_TRANSPOSE;
	if (!per_axis(tflite, node, 1, node->permutation))
		return false;
	for (int axis = 0; axis < rank; axis++)
		node->permutation[axis] = from_either_end(node->permutation[axis], rank);
	return true;
}
