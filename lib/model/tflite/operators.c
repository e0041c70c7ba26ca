// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* TFLite's operators: how the supported ones translate, and what the others are called. */
#include "model/tflite/tflite.h"

const struct tflite_operator *tflite_find_operator(int64_t code)
{
	static const struct tflite_operator supported[] = {
		{ TFLITE_ADD, .activations = 2, .options_tag = 11, .fuses = true, .fused_slot = 0,
		  .translate = tflite_add },
		{ TFLITE_AVERAGE_POOL_2D, .activations = 1, .options_tag = 5, .fuses = true,
		  .fused_slot = 5, .translate = tflite_average_pool },
		{ TFLITE_CONCATENATION, .options_tag = 10, .translate = tflite_concatenate },
		{ TFLITE_CONV_2D, .activations = 1, .options_tag = 1, .fuses = true,
		  .fused_slot = 3, .translate = tflite_convolution },
		{ TFLITE_DEPTHWISE_CONV_2D, .activations = 1, .options_tag = 2, .fuses = true,
		  .fused_slot = 4, .translate = tflite_depthwise },
		{ TFLITE_FULLY_CONNECTED, .activations = 1, .options_tag = 8, .fuses = true,
		  .fused_slot = 0, .translate = tflite_fully_connected },
		{ TFLITE_LOGISTIC, .activations = 1, .translate = tflite_logistic },
		{ TFLITE_MAX_POOL_2D, .activations = 1, .options_tag = 5, .fuses = true,
		  .fused_slot = 5, .translate = tflite_max_pool },
		{ TFLITE_MUL, .activations = 2, .options_tag = 21, .fuses = true, .fused_slot = 0,
		  .translate = tflite_multiply },
		{ TFLITE_RELU, .activations = 1, .translate = tflite_relu },
		{ TFLITE_RELU_N1_TO_1, .activations = 1, .translate = tflite_relu_n1_to_1 },
		{ TFLITE_RELU6, .activations = 1, .translate = tflite_relu6 },
		{ TFLITE_RESHAPE, .activations = 1, .translate = tflite_reshape },
		{ TFLITE_SOFTMAX, .activations = 1, .options_tag = 9, .translate = tflite_softmax },
		{ TFLITE_TANH, .activations = 1, .translate = tflite_tanh },
		{ TFLITE_PAD, .activations = 1, .translate = tflite_pad },
		{ TFLITE_TRANSPOSE, .activations = 1, .translate = tflite_transpose },
		{ TFLITE_MEAN, .activations = 1, .translate = tflite_mean },
		{ TFLITE_SUB, .activations = 2, .options_tag = 28, .fuses = true, .fused_slot = 0,
		  .translate = tflite_subtract },
		{ TFLITE_SQUEEZE, .activations = 1, .translate = tflite_reshape },
		{ TFLITE_STRIDED_SLICE, .activations = 1, .options_tag = 32,
		  .translate = tflite_strided_slice },
		{ TFLITE_PADV2, .activations = 1, .translate = tflite_pad },
		{ TFLITE_SLICE, .activations = 1, .translate = tflite_slice },
		{ TFLITE_EXPAND_DIMS, .activations = 1, .translate = tflite_reshape },
		{ TFLITE_REDUCE_MAX, .activations = 1, .translate = tflite_reduce_max },
		{ TFLITE_PACK, .options_tag = 59, .expand = tflite_pack },
		{ TFLITE_LEAKY_RELU, .activations = 1, .options_tag = 75,
		  .translate = tflite_leaky_relu },
		{ TFLITE_SPLIT_V, .activations = 1, .expand = tflite_split_v },
		{ TFLITE_QUANTIZE, .activations = 1, .translate = tflite_quantize },
		{ TFLITE_CALL_ONCE, .options_tag = 103, .stateful = true,
		  .expand = tflite_call_once },
		{ TFLITE_VAR_HANDLE, .options_tag = 111, .stateful = true,
		  .expand = tflite_var_handle },
		{ TFLITE_READ_VARIABLE, .expand = tflite_read_variable },
		{ TFLITE_ASSIGN_VARIABLE, .stateful = true, .expand = tflite_assign_variable },
		{ TFLITE_RELU_0_TO_1, .activations = 1, .translate = tflite_relu_0_to_1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(supported); i++)
		if (supported[i].code == code)
			return &supported[i];
	return NULL;
}

const char *tflite_operator_name(int64_t code)
{
	static const char names[] =
		"ADD\0AVERAGE_POOL_2D\0CONCATENATION\0CONV_2D\0DEPTHWISE_CONV_2D\0"
		"DEPTH_TO_SPACE\0DEQUANTIZE\0EMBEDDING_LOOKUP\0FLOOR\0FULLY_CONNECTED\0"
		"HASHTABLE_LOOKUP\0L2_NORMALIZATION\0L2_POOL_2D\0LOCAL_RESPONSE_NORMALIZATION\0"
		"LOGISTIC\0LSH_PROJECTION\0LSTM\0MAX_POOL_2D\0MUL\0RELU\0RELU_N1_TO_1\0RELU6\0"
		"RESHAPE\0RESIZE_BILINEAR\0RNN\0SOFTMAX\0SPACE_TO_DEPTH\0SVDF\0TANH\0"
		"CONCAT_EMBEDDINGS\0SKIP_GRAM\0CALL\0CUSTOM\0EMBEDDING_LOOKUP_SPARSE\0PAD\0"
		"UNIDIRECTIONAL_SEQUENCE_RNN\0GATHER\0BATCH_TO_SPACE_ND\0SPACE_TO_BATCH_ND\0"
		"TRANSPOSE\0MEAN\0SUB\0DIV\0SQUEEZE\0UNIDIRECTIONAL_SEQUENCE_LSTM\0"
		"STRIDED_SLICE\0BIDIRECTIONAL_SEQUENCE_RNN\0EXP\0TOPK_V2\0SPLIT\0LOG_SOFTMAX\0"
		"DELEGATE\0BIDIRECTIONAL_SEQUENCE_LSTM\0CAST\0PRELU\0MAXIMUM\0ARG_MAX\0MINIMUM\0"
		"LESS\0NEG\0PADV2\0GREATER\0GREATER_EQUAL\0LESS_EQUAL\0SELECT\0SLICE\0SIN\0"
		"TRANSPOSE_CONV\0SPARSE_TO_DENSE\0TILE\0EXPAND_DIMS\0EQUAL\0NOT_EQUAL\0LOG\0SUM\0"
		"SQRT\0RSQRT\0SHAPE\0POW\0ARG_MIN\0FAKE_QUANT\0REDUCE_PROD\0REDUCE_MAX\0PACK\0"
		"LOGICAL_OR\0ONE_HOT\0LOGICAL_AND\0LOGICAL_NOT\0UNPACK\0REDUCE_MIN\0FLOOR_DIV\0"
		"REDUCE_ANY\0SQUARE\0ZEROS_LIKE\0FILL\0FLOOR_MOD\0RANGE\0"
		"RESIZE_NEAREST_NEIGHBOR\0LEAKY_RELU\0SQUARED_DIFFERENCE\0MIRROR_PAD\0ABS\0"
		"SPLIT_V\0UNIQUE\0CEIL\0REVERSE_V2\0ADD_N\0GATHER_ND\0COS\0WHERE\0RANK\0ELU\0"
		"REVERSE_SEQUENCE\0MATRIX_DIAG\0QUANTIZE\0MATRIX_SET_DIAG\0ROUND\0HARD_SWISH\0"
		"IF\0WHILE\0NON_MAX_SUPPRESSION_V4\0NON_MAX_SUPPRESSION_V5\0SCATTER_ND\0"
		"SELECT_V2\0DENSIFY\0SEGMENT_SUM\0BATCH_MATMUL\0"
		"PLACEHOLDER_FOR_GREATER_OP_CODES\0CUMSUM\0CALL_ONCE\0BROADCAST_TO\0RFFT2D\0"
		"CONV_3D\0IMAG\0REAL\0COMPLEX_ABS\0HASHTABLE\0HASHTABLE_FIND\0HASHTABLE_IMPORT\0"
		"HASHTABLE_SIZE\0REDUCE_ALL\0CONV_3D_TRANSPOSE\0VAR_HANDLE\0READ_VARIABLE\0"
		"ASSIGN_VARIABLE\0BROADCAST_ARGS\0RANDOM_STANDARD_NORMAL\0BUCKETIZE\0"
		"RANDOM_UNIFORM\0MULTINOMIAL\0GELU\0DYNAMIC_UPDATE_SLICE\0RELU_0_TO_1\0"
		"UNSORTED_SEGMENT_PROD\0UNSORTED_SEGMENT_MAX\0UNSORTED_SEGMENT_SUM\0ATAN2\0"
		"UNSORTED_SEGMENT_MIN\0SIGN\0BITCAST\0";

	return kws_name_at(names, code);
}
