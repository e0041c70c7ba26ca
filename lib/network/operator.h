/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the graph knows of each operator. Each is defined in one file under operators/. */
#ifndef KWS_NETWORK_OPERATOR_H
#define KWS_NETWORK_OPERATOR_H

#include "network/graph.h"

#define KWS_TEXT(number) KWS_QUOTE(number)
#define KWS_QUOTE(number) #number

typedef void kws_kernel(const struct kws_node *node, const void *const *inputs, void *output);

struct kws_operator {
	const char *name;
	int input_count; /* 0: any */
	bool clamps;	 /* its kernel honours the node's min and max */
	/* Returns why the node cannot run, or NULL. */
	const char *(*check)(const struct kws_node *node);
	/* Inner-loop steps for each output element; one if absent. */
	uint64_t (*steps)(const struct kws_node *node);
	/* The plain kernel, which defines the result. */
	kws_kernel *run;
};

const struct kws_operator *kws_operator(enum kws_op op);

const char *kws_node_name(const struct kws_node *node);

/* Returns why the node cannot run, or NULL. */
const char *kws_node_check(const struct kws_node *node);

/* Inner-loop steps in one run of a checked node: a weighted one's multiplications. */
uint64_t kws_node_work(const struct kws_node *node);

/* `count` stretches of `bytes`, the first at `start`, and each `pitch` after the one before. */
struct kws_stripes {
	size_t count, start, pitch, bytes;
};

/* Whether the node only copies such stripes of its input, as reshapes and most slices do. */
bool kws_node_stripes(const struct kws_node *node, struct kws_stripes *stripes);

/* Fills a softmax's table for logits of the given step; false if the step is out of range. */
bool kws_softmax_fill(int32_t exponentials[256], struct kws_factor step_q26);

/* The factor by which TOSA divides an average pool's sum. */
struct kws_factor kws_pool_reciprocal(int32_t count);

/* An average pool's or a mean's output, from the sum of its @count input bytes. */
int8_t kws_pool_divide(const struct kws_node *node, int32_t sum, int32_t count);
int8_t kws_mean_divide(const struct kws_node *node, int32_t sum, int32_t count);

/* A weighted node's INT8 output, from a channel's sum with its bias. */
int8_t kws_weighted_narrow(const struct kws_node *node, int32_t sum, int32_t channel);

/* What a rescale makes of one element. The channel is 0 unless it has a factor for each. */
int32_t kws_rescale_value(const struct kws_node *node, int32_t value, int32_t channel);

/* For the operators' own use. */

#define KWS_WRONG_TYPE "it cannot take tensors of these types"
#define KWS_WRONG_SHAPE "its output's shape does not follow from its input's"
#define KWS_WRONG_FACTOR "a multiplier or shift is out of range"
#define KWS_MAY_OVERFLOW "its 32-bit accumulator could overflow; check the scales and biases"

static inline bool kws_is_int8(int32_t value)
{
	return value >= INT8_MIN && value <= INT8_MAX;
}

/* Checks that every operand and both zero points are INT8. */
const char *kws_check_int8(const struct kws_node *node);

/* Checks that the window takes the node's input image to its output's rows and columns. */
const char *kws_check_window(const struct kws_node *node, const struct kws_window *window);

/* Where a tap of the window at an output position falls in the input; maybe in the padding. */
static inline int32_t kws_slide_source(const struct kws_slide *slide, int32_t position, int32_t tap)
{
	return position * slide->stride - slide->before + tap * slide->dilation;
}

struct kws_span {
	int32_t first, end;
};

/* The part of a window without dilation that lies inside an input of @size. */
static inline struct kws_span kws_slide_covered(const struct kws_slide *slide, int32_t position,
						int32_t size)
{
	int32_t first = kws_slide_source(slide, position, 0);

	return (struct kws_span){ kws_clamp(first, 0, size),
				  kws_clamp(first + slide->size, 0, size) };
}

/* Adds the output's zero point and clamps. */
static inline int8_t kws_node_narrow(const struct kws_node *node, int64_t value)
{
	return (int8_t)kws_clamp(value + node->output_zero, node->min, node->max);
}

extern const struct kws_operator kws_op_convolution, kws_op_depthwise, kws_op_fully_connected,
	kws_op_average_pool, kws_op_max_pool, kws_op_softmax, kws_op_add, kws_op_multiply,
	kws_op_mean, kws_op_reduce_sum, kws_op_reduce_max, kws_op_reshape, kws_op_pad,
	kws_op_concatenate, kws_op_slice, kws_op_transpose, kws_op_table, kws_op_rescale,
	kws_op_clamp, kws_op_cast, kws_op_count_leading_zeros, kws_op_integer;

#endif
