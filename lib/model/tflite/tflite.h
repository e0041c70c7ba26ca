/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the parts of the TFLite loader share. Slots and codes are those of TFLite's schema.fbs. */
#ifndef KWS_MODEL_TFLITE_TFLITE_H
#define KWS_MODEL_TFLITE_TFLITE_H

#include "model/loader.h"

enum {
	TFLITE_FLOAT32,
	TFLITE_FLOAT16,
	TFLITE_INT32,
	TFLITE_UINT8,
	TFLITE_INT64,
	TFLITE_BOOL = 6,
	TFLITE_INT8 = 9,
	TFLITE_RESOURCE = 13
};

/* The operators that are supported, and those that have a refusal of their own. */
enum {
	TFLITE_ADD = 0,
	TFLITE_AVERAGE_POOL_2D = 1,
	TFLITE_CONCATENATION = 2,
	TFLITE_CONV_2D = 3,
	TFLITE_DEPTHWISE_CONV_2D = 4,
	TFLITE_DEQUANTIZE = 6,
	TFLITE_FULLY_CONNECTED = 9,
	TFLITE_LOGISTIC = 14,
	TFLITE_MAX_POOL_2D = 17,
	TFLITE_MUL = 18,
	TFLITE_RELU = 19,
	TFLITE_RELU_N1_TO_1 = 20,
	TFLITE_RELU6 = 21,
	TFLITE_RESHAPE = 22,
	TFLITE_SOFTMAX = 25,
	TFLITE_TANH = 28,
	TFLITE_CUSTOM = 32,
	TFLITE_PAD = 34,
	TFLITE_SPACE_TO_BATCH_ND = 38,
	TFLITE_TRANSPOSE = 39,
	TFLITE_MEAN = 40,
	TFLITE_SUB = 41,
	TFLITE_DIV = 42,
	TFLITE_SQUEEZE = 43,
	TFLITE_STRIDED_SLICE = 45,
	TFLITE_MAXIMUM = 55,
	TFLITE_PADV2 = 60,
	TFLITE_GREATER_EQUAL = 62,
	TFLITE_SLICE = 65,
	TFLITE_EXPAND_DIMS = 70,
	TFLITE_SQRT = 75,
	TFLITE_RSQRT = 76,
	TFLITE_REDUCE_MAX = 82,
	TFLITE_PACK = 83,
	TFLITE_LEAKY_RELU = 98,
	TFLITE_SQUARED_DIFFERENCE = 99,
	TFLITE_SPLIT_V = 102,
	TFLITE_QUANTIZE = 114,
	TFLITE_IF = 118,
	TFLITE_CALL_ONCE = 129,
	TFLITE_VAR_HANDLE = 142,
	TFLITE_READ_VARIABLE = 143,
	TFLITE_ASSIGN_VARIABLE = 144,
	TFLITE_RELU_0_TO_1 = 152,
};

struct tflite_variable {
	struct kws_flat_vector container, name;
	/* Its value when a run begins, and at the operator being translated. */
	struct kws_tensor *first, *current;
};

/* What a file's subgraphs share. */
struct tflite_state {
	enum {
		TFLITE_UNSTARTED,
		TFLITE_STARTING, /* inside CALL_ONCE */
		TFLITE_STARTED
	} phase;
	int count;
	struct tflite_variable variables[KWS_MAX_VARIABLES];
};

/* What is known of one of the file's tensors. */
struct tflite_slot {
	struct kws_tensor *tensor;	  /* made on first use */
	struct tflite_variable *variable; /* if it is a handle */
	bool needed;
};

/* A subgraph being loaded. */
struct tflite {
	struct kws_loader *loader;
	struct tflite_state *state;
	struct kws_flat_vector buffers, tensor_tables;
	struct tflite_slot *slots; /* one for each tensor */
	/* The operator being translated. */
	struct kws_flat_vector operands, results;
	struct kws_flat_table options;
};

/* Fills in a node whose inputs, output, zero points and full INT8 range are set already. */
typedef bool tflite_translator(struct tflite *tflite, struct kws_node *node);

/* Adds the nodes, if any, of an operator that is not just one node. */
typedef bool tflite_expander(struct tflite *tflite);

struct tflite_operator {
	int code;
	int activations; /* how many operands, from the first, are computed in a run; 0: all */
	int options_tag; /* 0 if no option is read */
	bool fuses;	 /* an activation, */
	int fused_slot;	 /* which has this place among the options */
	bool stateful;	 /* it counts even if nothing reads its output */
	/* One of these. */
	tflite_translator *translate;
	tflite_expander *expand;
};

/* NULL for an operator that is not supported. */
const struct tflite_operator *tflite_find_operator(int64_t code);
const char *tflite_operator_name(int64_t code);
/* Whether a custom operator's name is that of Vela's work for the NPU. */
bool tflite_is_ethos_u(struct kws_flat_vector name);

/* What a model with this input and output is, if it is a well-known one that cannot run; or NULL.
 */
const char *tflite_describe_foreign(struct tflite *tflite, int64_t input, int64_t output);

int tflite_tensor_type(struct tflite *tflite, int64_t index);
struct kws_flat_vector tflite_tensor_shape(struct tflite *tflite, int64_t index);
/* Whether it has this type and these dimensions, of which a 0 stands for any. */
bool tflite_tensor_is(struct tflite *tflite, int64_t index, int type, struct kws_shape shape);
/* Its number of elements; 0 once it is refused for its shape. */
size_t tflite_tensor_count(struct tflite *tflite, int64_t index);
/* Reads a constant of @count finite floats. */
bool tflite_floats(struct tflite *tflite, int64_t index, float *values, size_t count);
/* An INT8 tensor with one scale. Where @may_be_unsigned, a UINT8 one too, as its bytes. */
struct kws_tensor *tflite_activation(struct tflite *tflite, int64_t index, bool may_be_unsigned);

bool tflite_check_arity(struct tflite *tflite, uint32_t operands, uint32_t results);
bool tflite_has_operand(struct tflite *tflite, unsigned int operand);
/* An operand that must be a constant of the given type. */
const struct kws_tensor *tflite_constant(struct tflite *tflite, unsigned int operand,
					 enum kws_type type);
/* The scales of symmetric weights, whose channels lie along @axis: one, or one for each channel. */
bool tflite_weight_scales(struct tflite *tflite, const struct kws_tensor *weights, int axis,
			  struct kws_flat_vector *scales);
/* Reads from @least to @most integers of a constant operand. Returns how many, or -1. */
int tflite_integers(struct tflite *tflite, unsigned int operand, int32_t *values, int least,
		    int most);

/* Narrows a node's range to the real interval given. */
void tflite_limit(struct kws_node *node, float min, float max);

tflite_translator tflite_convolution, tflite_depthwise, tflite_fully_connected, tflite_average_pool,
	tflite_max_pool;
tflite_translator tflite_add, tflite_subtract, tflite_multiply, tflite_mean, tflite_reduce_max,
	tflite_softmax, tflite_logistic, tflite_tanh, tflite_leaky_relu, tflite_relu, tflite_relu6,
	tflite_relu_n1_to_1, tflite_relu_0_to_1, tflite_quantize;
tflite_translator tflite_reshape, tflite_pad, tflite_concatenate, tflite_slice,
	tflite_strided_slice, tflite_transpose;
tflite_expander tflite_pack, tflite_split_v;
tflite_expander tflite_call_once, tflite_var_handle, tflite_read_variable, tflite_assign_variable;

/* After CALL_ONCE: what it assigned becomes the graph's variables. */
bool tflite_start_variables(struct tflite *tflite);
/* After the last operator: what the variables now hold becomes their next values. */
bool tflite_finish_variables(struct tflite *tflite);

#endif
