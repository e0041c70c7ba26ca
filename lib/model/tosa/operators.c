// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TOSA's operators: how the supported ones translate, and what the others are called. */
#include "model/tosa/tosa.h"

/* Slot 0 is the one field of most attributes. */
enum {
	CLAMP_MIN,
	CLAMP_MAX
};
enum {
	PAD_BYTES,	 /* in the drafts */
	PAD_PADDING = 0, /* before them */
	PAD_INTEGER
};

/* One element, then any padding. A draft wrote an INT32 for every type, which starts the same. */
static bool load_bytes(struct tosa *tosa, const char *what, unsigned int slot, enum kws_type type,
		       int32_t *value)
{
	struct kws_flat_vector bytes = kws_flat_vector(tosa->attribute, slot, 1);

	if (bytes.count < kws_type_size(type))
		return kws_refuse(tosa->loader, "%s has %u bytes where its type needs %zu", what,
				  bytes.count, kws_type_size(type));
	*value = kws_little_endian(bytes.data, kws_type_size(type));
	return true;
}

static bool load_bound(struct tosa *tosa, unsigned int slot, enum kws_type type, int32_t *bound)
{
	if (!tosa_clamp_has_fields(tosa))
		return load_bytes(tosa, "a bound", slot, type, bound);
	/* An open side may be written as the largest INT32, whatever the type. */
	*bound = kws_clamp(kws_flat_int(tosa->attribute, slot, 4, 0), kws_type_min(type),
			   kws_type_max(type));
	return true;
}

static bool clamp(struct tosa *tosa, struct kws_node *node)
{
	enum kws_type type = node->inputs[0]->type;

	return load_bound(tosa, CLAMP_MIN, type, &node->min) &&
	       load_bound(tosa, CLAMP_MAX, type, &node->max);
}

static bool shift_right(struct tosa *tosa, struct kws_node *node)
{
	if (kws_flat_int(tosa->attribute, 0, 1, 0))
		node->integer.op = KWS_INTEGER_SHIFT_RIGHT_ROUNDING;
	return true;
}

static bool multiply(struct tosa *tosa, struct kws_node *node)
{
	return tosa_scalar(tosa, (struct tosa_place){ .operand = 2 }, KWS_INT8,
			   &node->integer.shift);
}

static bool table(struct tosa *tosa, struct kws_node *node)
{
	enum kws_type type = node->inputs[0]->type;

	node->table = tosa_vector(tosa, (struct tosa_place){ .operand = 1 }, sizeof(int16_t), type,
				  type == KWS_INT8 ? 256 : 513);
	return node->table;
}

static bool cast(struct tosa *tosa, struct kws_node *node)
{
	return !kws_flat_int(tosa->attribute, 0, 1, 0) ||
	       kws_refuse(tosa->loader, "an unsigned input is not supported; use RESCALE");
}

static bool load_axis(struct tosa *tosa, const struct kws_node *node, int32_t *axis)
{
	*axis = kws_flat_int(tosa->attribute, 0, 4, 0);
	return (*axis >= 0 && *axis < node->output->shape.rank) ||
	       kws_refuse(tosa->loader, "it names an axis that its output lacks");
}

static bool reduce(struct tosa *tosa, struct kws_node *node)
{
	int32_t axis;

	if (!load_axis(tosa, node, &axis))
		return false;
	node->reduce.axes = 1U << axis;
	return true;
}

static bool concatenate(struct tosa *tosa, struct kws_node *node)
{
	return load_axis(tosa, node, &node->axis);
}

static bool pad(struct tosa *tosa, struct kws_node *node)
{
	const struct tosa_place padding = { 1, PAD_PADDING }, value = { 2, PAD_INTEGER };
	int32_t pairs[2 * KWS_MAX_RANK];
	int rank = node->inputs[0]->shape.rank;

	if (!tosa_dimensions(tosa, padding, pairs, 2 * rank))
		return false;
	for (int axis = 0; axis < rank; axis++) {
		node->pad.before[axis] = pairs[2 * axis];
		node->pad.after[axis] = pairs[2 * axis + 1];
	}
	if (tosa_is_operand(tosa, value) || tosa_pad_has_fields(tosa))
		return tosa_scalar(tosa, value, node->output->type, &node->pad.value);
	return load_bytes(tosa, "its value", PAD_BYTES, node->output->type, &node->pad.value);
}

/* Sets the slice that takes everything. */
static void take_all(struct kws_node *node)
{
	for (int axis = 0; axis < node->inputs[0]->shape.rank; axis++) {
		node->slice.step[axis] = 1;
		node->slice.size[axis] = node->inputs[0]->shape.dims[axis];
	}
}

static bool slice(struct tosa *tosa, struct kws_node *node)
{
	const struct tosa_place start = { .operand = 1, .slot = 0 },
				size = { .operand = 2, .slot = 1 };
	int rank = node->inputs[0]->shape.rank;

	take_all(node);
	return tosa_dimensions(tosa, start, node->slice.start, rank) &&
	       tosa_dimensions(tosa, size, node->slice.size, rank);
}

static bool reverse(struct tosa *tosa, struct kws_node *node)
{
	int32_t axis;

	if (!load_axis(tosa, node, &axis))
		return false;
	take_all(node);
	node->slice.start[axis] = node->slice.size[axis] - 1;
	node->slice.step[axis] = -1;
	return true;
}

static bool transpose(struct tosa *tosa, struct kws_node *node)
{
	return tosa_integers(tosa, 0, node->permutation, node->inputs[0]->shape.rank);
}

const struct tosa_operator *tosa_find_operator(int64_t code)
{
	static const struct tosa_operator supported[] = {
		{ 2, 1, 3, KWS_OP_AVERAGE_POOL, 0, tosa_pool },
		{ 3, 1, 5, KWS_OP_CONVOLUTION, 0, tosa_convolution },
		{ 5, 1, 5, KWS_OP_DEPTHWISE, 0, tosa_convolution },
		{ 7, 1, 4, KWS_OP_FULLY_CONNECTED, 0, tosa_matmul },
		{ 8, 1, 1, KWS_OP_MAX_POOL, 0, tosa_pool },
		{ 11, 1, 1, KWS_OP_CLAMP, 0, clamp },
		{ 15, 2, 2, KWS_OP_INTEGER, KWS_INTEGER_ADD, NULL },
		{ 16, 2, 2, KWS_OP_INTEGER, KWS_INTEGER_SHIFT_RIGHT, shift_right },
		{ 22, 2, 2, KWS_OP_INTEGER, KWS_INTEGER_SHIFT_LEFT, NULL },
		{ 23, 2, 2, KWS_OP_INTEGER, KWS_INTEGER_SHIFT_RIGHT_LOGICAL, NULL },
		{ 26, 2, 2, KWS_OP_INTEGER, KWS_INTEGER_MAXIMUM, NULL },
		{ 27, 2, 2, KWS_OP_INTEGER, KWS_INTEGER_MINIMUM, NULL },
		{ 28, 2, 3, KWS_OP_INTEGER, KWS_INTEGER_MULTIPLY, multiply },
		{ 30, 2, 2, KWS_OP_INTEGER, KWS_INTEGER_SUBTRACT, NULL },
		{ 31, 1, 2, KWS_OP_TABLE, 0, table },
		{ 35, 1, 1, KWS_OP_COUNT_LEADING_ZEROS, 0, NULL },
		{ 51, 1, 1, KWS_OP_REDUCE_MAX, 0, reduce },
		{ 54, 1, 1, KWS_OP_REDUCE_SUM, 0, reduce },
		{ 55, 0, 0, KWS_OP_CONCATENATE, 0, concatenate },
		{ 56, 1, 3, KWS_OP_PAD, 0, pad },
		{ 57, 1, 2, KWS_OP_RESHAPE, 0, NULL },
		{ 58, 1, 1, KWS_OP_SLICE, 0, reverse },
		{ 59, 1, 3, KWS_OP_SLICE, 0, slice },
		{ 61, 1, 1, KWS_OP_TRANSPOSE, 0, transpose },
		{ 65, 1, 1, KWS_OP_CAST, 0, cast },
		{ 66, 1, 5, KWS_OP_RESCALE, 0, tosa_rescale },
		{ 68, 1, 1, KWS_OP_RESHAPE, 0, NULL }, /* IDENTITY */
		{ TOSA_FULLY_CONNECTED, 1, 3, KWS_OP_FULLY_CONNECTED, 0, tosa_fully_connected },
	};

	for (size_t i = 0; i < ARRAY_SIZE(supported); i++)
		if (supported[i].code == code)
			return &supported[i];
	return NULL;
}

const char *tosa_operator_name(int64_t code)
{
	static const char names[] =
		"UNKNOWN\0ARGMAX\0AVG_POOL2D\0CONV2D\0CONV3D\0DEPTHWISE_CONV2D\0FFT2D\0MATMUL\0"
		"MAX_POOL2D\0RFFT2D\0TRANSPOSE_CONV2D\0CLAMP\0ERF\0SIGMOID\0TANH\0ADD\0"
		"ARITHMETIC_RIGHT_SHIFT\0BITWISE_AND\0BITWISE_OR\0BITWISE_XOR\0INTDIV\0"
		"LOGICAL_AND\0LOGICAL_LEFT_SHIFT\0LOGICAL_RIGHT_SHIFT\0LOGICAL_OR\0LOGICAL_XOR\0"
		"MAXIMUM\0MINIMUM\0MUL\0POW\0SUB\0TABLE\0ABS\0BITWISE_NOT\0CEIL\0CLZ\0COS\0EXP\0"
		"FLOOR\0LOG\0LOGICAL_NOT\0NEGATE\0RECIPROCAL\0RSQRT\0SIN\0SELECT\0EQUAL\0"
		"GREATER\0GREATER_EQUAL\0REDUCE_ALL\0REDUCE_ANY\0REDUCE_MAX\0REDUCE_MIN\0"
		"REDUCE_PRODUCT\0REDUCE_SUM\0CONCAT\0PAD\0RESHAPE\0REVERSE\0SLICE\0TILE\0"
		"TRANSPOSE\0GATHER\0SCATTER\0RESIZE\0CAST\0RESCALE\0CONST\0IDENTITY\0CUSTOM\0"
		"COND_IF\0WHILE_LOOP\0VARIABLE\0VARIABLE_WRITE\0VARIABLE_READ\0CONST_SHAPE\0";

	return code == TOSA_FULLY_CONNECTED ? "FULLY_CONNECTED" : kws_name_at(names, code);
}
