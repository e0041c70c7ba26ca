/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The integer graph that every model format loads into.
 *
 * A graph is a list of nodes in running order, each writing one tensor of its own. A node gets in
 * only through kws_graph_add_node(), which proves that its kernel stays inside its tensors and that
 * no accumulator overflows for any input, so kernels check nothing.
 *
 * A graph with state has variables: tensors that hold still through a run, and then all take their
 * next values at once.
 *
 * Functions that can refuse return NULL or false and leave the reason in graph->problem.
 */
#ifndef KWS_NETWORK_GRAPH_H
#define KWS_NETWORK_GRAPH_H

#include "network/fixed.h"
#include "network/shape.h"

#define KWS_MAX_NODES 4096
#define KWS_MAX_NODE_INPUTS 32
#define KWS_MAX_ELEMENTS 4194304 /* in one tensor */
#define KWS_MAX_WINDOW 4096	 /* a kernel's size, stride, dilation or padding */
#define KWS_MAX_CONSTANT_MIB 64
#define KWS_MAX_ACTIVATION_MIB 64
#define KWS_MAX_VARIABLES 256
#define KWS_MAX_STATE_MIB 4
#define KWS_MAX_WORK_MILLIONS 500 /* multiplications and element visits in one run */

enum kws_type {
	KWS_INT8,
	KWS_INT16,
	KWS_INT32
};

struct kws_tensor {
	enum kws_type type;
	struct kws_shape shape;
	int32_t count;	      /* elements */
	const void *constant; /* NULL for an activation */
	/* As the file gives them, or 0. Kernels use their node's zero points instead. */
	float scale;
	int32_t zero_point;
	int producer; /* the node that writes it, or -1 */
	int variable; /* its number among the graph's variables, from 1; or 0 */
};

enum kws_op {
	KWS_OP_CONVOLUTION,	/* weighted */
	KWS_OP_DEPTHWISE,	/* weighted */
	KWS_OP_FULLY_CONNECTED, /* weighted */
	KWS_OP_AVERAGE_POOL,	/* pool */
	KWS_OP_MAX_POOL,	/* pool */
	KWS_OP_SOFTMAX,		/* softmax */
	KWS_OP_ADD,		/* add */
	KWS_OP_MULTIPLY,	/* multiply */
	KWS_OP_MEAN,		/* reduce */
	KWS_OP_REDUCE_SUM,	/* reduce */
	KWS_OP_REDUCE_MAX,	/* reduce */
	KWS_OP_RESHAPE,
	KWS_OP_PAD,	    /* pad */
	KWS_OP_CONCATENATE, /* axis */
	KWS_OP_SLICE,	    /* slice */
	KWS_OP_TRANSPOSE,   /* permutation */
	KWS_OP_TABLE,	    /* table */
	KWS_OP_RESCALE,	    /* rescale */
	KWS_OP_CLAMP,
	KWS_OP_CAST,
	KWS_OP_COUNT_LEADING_ZEROS,
	KWS_OP_INTEGER, /* integer */
};

/* How a kernel slides along one axis. `before` and `after` are the padding. */
struct kws_slide {
	int32_t size, stride, dilation, before, after;
};

struct kws_window {
	struct kws_slide rows, columns;
};

/*
 * sum = bias + sum((input - input_zero) * weight), with one bias, multiplier and shift for each
 * output channel. An INT8 output is clamp(scaled sum + output_zero). An INT32 output is the sum,
 * and has no multipliers or shifts.
 */
struct kws_weighted {
	struct kws_window window; /* not for fully connected */
	/*
	 * Convolution: [output channel][row][column][input channel].
	 * Depthwise: [row][column][output channel], where channel c reads input c / multiplier.
	 * Fully connected: [output channel][depth], over input rows of `depth` elements.
	 */
	const int8_t *weights;
	int32_t weight_count;
	const int32_t *biases, *multipliers, *shifts;
	float scale;	 /* of the weights, if the file gives one for all; or 0 */
	bool round_once; /* kws_scale_once() in place of kws_scale_twice() */
};

/* Padding takes no part in either pool. */
struct kws_pool {
	struct kws_window window;
	/*
	 * TOSA's average subtracts input_zero, multiplies by a reciprocal and adds output_zero.
	 * TFLite's and the APU's divides the sum of the raw bytes, ties away from zero.
	 */
	bool by_reciprocal;
};

/* Along the last axis, to a scale of 1/256 and a zero point of -128. */
struct kws_softmax {
	const int32_t *exponentials; /* 256 of Q0.31, by distance below the row's maximum */
	int32_t newton_gain;	     /* 4 as TFLite refines the reciprocal, 1 as the APU does */
	bool unsaturated;	     /* the reciprocal may reach 1, as in TOSA */
};

#define KWS_ADD_HEADROOM 20

/*
 * TFLite's quantised sum, with broadcasting: each input, less its zero point and shifted left by
 * KWS_ADD_HEADROOM, is scaled by its factor, and the sum by `output`; all round twice.
 */
struct kws_add {
	int32_t second_zero;
	struct kws_factor first, second, output;
	bool subtract;
};

/* TFLite's quantised product, with broadcasting. */
struct kws_multiply {
	int32_t second_zero;
	struct kws_factor output;
};

struct kws_reduce {
	uint32_t axes;		  /* a bit for each axis of the input */
	struct kws_factor factor; /* mean: scales sum(input - input_zero), rounding twice */
};

struct kws_pad {
	int32_t before[KWS_MAX_RANK], after[KWS_MAX_RANK];
	int32_t value;
};

struct kws_slice {
	int32_t start[KWS_MAX_RANK], step[KWS_MAX_RANK], size[KWS_MAX_RANK];
};

struct kws_rescale {
	const struct kws_factor *factors; /* one, or one for each index of the last axis */
	bool per_channel, input_unsigned, output_unsigned;
	enum {
		KWS_RESCALE_TWICE,
		KWS_RESCALE_ONCE,
		KWS_RESCALE_IN_FLOAT, /* TOSA's inexact rounding, as its reference model does it */
	} rounding;
};

/* TOSA's arithmetic on plain integers, with broadcasting. What overflows, wraps. */
enum kws_integer_op {
	KWS_INTEGER_ADD,
	KWS_INTEGER_SUBTRACT,
	KWS_INTEGER_MULTIPLY,
	KWS_INTEGER_MAXIMUM,
	KWS_INTEGER_MINIMUM,
	KWS_INTEGER_SHIFT_LEFT,
	KWS_INTEGER_SHIFT_RIGHT,
	KWS_INTEGER_SHIFT_RIGHT_ROUNDING,
	KWS_INTEGER_SHIFT_RIGHT_LOGICAL,
};

struct kws_integer {
	enum kws_integer_op op;
	int32_t shift; /* of a product, rounding */
};

struct kws_node {
	enum kws_op op;
	int input_count;
	struct kws_tensor *inputs[KWS_MAX_NODE_INPUTS];
	struct kws_tensor *output;
	int32_t input_zero, output_zero;
	int32_t min, max; /* of the output, for the operators that clamp */
	union {		  /* enum kws_op names each operator's member */
		struct kws_weighted weighted;
		struct kws_pool pool;
		struct kws_softmax softmax;
		struct kws_add add;
		struct kws_multiply multiply;
		struct kws_reduce reduce;
		struct kws_pad pad;
		int32_t axis;
		struct kws_slice slice;
		int32_t permutation[KWS_MAX_RANK];
		const struct kws_tensor *table; /* 256 of INT8, or 513 of INT16 to interpolate */
		struct kws_rescale rescale;
		struct kws_integer integer;
	};
};

struct kws_variable {
	const struct kws_tensor *value; /* which nodes read */
	const void *start;
	const struct kws_tensor *next; /* NULL if it never changes */
};

/* Starts zeroed. The caller sets `input` before adding nodes that read it. */
struct kws_graph {
	struct kws_node *nodes;
	int node_count;
	struct kws_tensor *input, *output;
	struct kws_variable *variables;
	int variable_count;
	size_t state_bytes;
	const char *problem;
	/* Set before loading if the file's bytes outlive the graph. Weights then stay in them. */
	bool borrows_file;

	int node_capacity;
	struct kws_allocation *allocations;
	size_t allocated_bytes;
	uint64_t work;
};

/* The one problem that is not the model's fault. */
extern const char kws_out_of_memory[];

/* The errno for a problem. */
int kws_problem_code(const char *problem);

/* Frees all that the graph owns, and leaves it empty. */
void kws_graph_clear(struct kws_graph *graph);

/* Zeroed memory that lives as long as the graph. */
void *kws_graph_allocate(struct kws_graph *graph, size_t count, size_t size);

/* Frees the factors of each weighted node marked @unread, and its other arrays unless shared. */
void kws_graph_drop_weights(struct kws_graph *graph, const bool unread[KWS_MAX_NODES]);

struct kws_tensor *kws_graph_add_tensor(struct kws_graph *graph, enum kws_type type,
					struct kws_shape shape);

/* A new variable, which starts as the given constant. */
struct kws_tensor *kws_graph_add_variable(struct kws_graph *graph, const struct kws_tensor *start);

/* Names a variable's next value: a constant, the input or a node's output. */
bool kws_graph_assign(struct kws_graph *graph, const struct kws_tensor *variable,
		      const struct kws_tensor *next);

/* Whether a node that is added now may read the tensor. */
bool kws_graph_has_value(const struct kws_graph *graph, const struct kws_tensor *tensor);

/* Checks a node and appends a copy. One that reads only constants is run at once instead. */
bool kws_graph_add_node(struct kws_graph *graph, const struct kws_node *node);

/* Puts a node in front: it reads the graph's new input and writes the old one. */
bool kws_graph_prepend_node(struct kws_graph *graph, const struct kws_node *node);

/* Names the output, and drops the nodes that neither it nor a variable depends on. */
bool kws_graph_finish(struct kws_graph *graph, struct kws_tensor *output);

static inline size_t kws_type_size(enum kws_type type)
{
	return (size_t)1 << type;
}

static inline size_t kws_tensor_bytes(const struct kws_tensor *tensor)
{
	return (size_t)tensor->count * kws_type_size(tensor->type);
}

static inline int32_t kws_type_max(enum kws_type type)
{
	return type == KWS_INT8 ? INT8_MAX : type == KWS_INT16 ? INT16_MAX : INT32_MAX;
}

static inline int32_t kws_type_min(enum kws_type type)
{
	return -kws_type_max(type) - 1;
}

static inline int32_t kws_element_get(enum kws_type type, const void *data, int32_t index)
{
	if (type == KWS_INT32)
		return ((const int32_t *)data)[index];
	return type == KWS_INT16 ? ((const int16_t *)data)[index] : ((const int8_t *)data)[index];
}

/* Keeps the low bits of a value that does not fit. */
static inline void kws_element_set(enum kws_type type, void *data, int32_t index, int32_t value)
{
	if (type == KWS_INT32)
		((int32_t *)data)[index] = value;
	else if (type == KWS_INT16)
		((int16_t *)data)[index] = (int16_t)value;
	else
		((int8_t *)data)[index] = (int8_t)value;
}

static inline bool kws_node_is_weighted(const struct kws_node *node)
{
	return node->op == KWS_OP_CONVOLUTION || node->op == KWS_OP_DEPTHWISE ||
	       node->op == KWS_OP_FULLY_CONNECTED;
}

#endif
