// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/tflite/walk.h"

#include <inttypes.h>

enum {
	MODEL_VERSION,
	MODEL_CODES,
	MODEL_GRAPHS,
	MODEL_BUFFERS = 4
};
enum {
	CODE_BYTE,
	CODE_CUSTOM_NAME,
	CODE_WORD = 3
};
enum {
	GRAPH_TENSORS,
	GRAPH_INPUTS,
	GRAPH_OUTPUTS,
	GRAPH_OPERATORS
};
enum {
	OPERATOR_CODE,
	OPERATOR_INPUTS,
	OPERATOR_OUTPUTS,
	OPERATOR_OPTIONS_TAG,
	OPERATOR_OPTIONS
};
#define NO_TENSOR INT64_MIN
#define SCHEMA_VERSION 3

static struct kws_flat_vector subgraphs_of(struct kws_loader *loader)
{
	return kws_flat_vector(kws_flat_root(&loader->file), MODEL_GRAPHS, 4);
}

bool tflite_check_subgraph(struct kws_loader *loader, int64_t index)
{
	return (index >= 1 && index < subgraphs_of(loader).count) ||
	       kws_refuse(loader, "it does not name another subgraph of the file");
}

bool tflite_walk_subgraph(struct tflite_walk *walk, struct kws_loader *loader, int64_t index)
{
	struct kws_flat_table model = kws_flat_root(&loader->file);
	struct kws_flat_table graph = kws_flat_table_at(subgraphs_of(loader), index);
	struct tflite *tflite = &walk->tflite;

	tflite->loader = loader;
	tflite->buffers = kws_flat_vector(model, MODEL_BUFFERS, 4);
	tflite->tensor_tables = kws_flat_vector(graph, GRAPH_TENSORS, 4);
	walk->codes = kws_flat_vector(model, MODEL_CODES, 4);
	walk->operators = kws_flat_vector(graph, GRAPH_OPERATORS, 4);
	walk->inputs = kws_flat_vector(graph, GRAPH_INPUTS, 4);
	walk->outputs = kws_flat_vector(graph, GRAPH_OUTPUTS, 4);
	walk->input = walk->output = NO_TENSOR;
	return tflite->tensor_tables.count <= KWS_MAX_FILE_TENSORS ||
	       kws_refuse(loader, "the file passes the limit of %d tensors", KWS_MAX_FILE_TENSORS);
}

bool tflite_walk_main(struct tflite_walk *walk, struct kws_loader *loader)
{
	int64_t version = kws_flat_int(kws_flat_root(&loader->file), MODEL_VERSION, 4, 0);

	if (!tflite_walk_subgraph(walk, loader, 0))
		return false;
	if (version != SCHEMA_VERSION)
		return kws_refuse(loader,
				  "TFLite schema version %" PRId64 " is not supported; only %d is",
				  version, SCHEMA_VERSION);
	if (!kws_loader_check_counts(loader, walk->operators.count, walk->inputs.count,
				     walk->outputs.count))
		return false;
	walk->input = kws_flat_int_at(walk->inputs, 0);
	walk->output = kws_flat_int_at(walk->outputs, 0);
	return true;
}

static struct kws_flat_table code_table(struct tflite_walk *walk, struct kws_flat_table op)
{
	return kws_flat_table_at(walk->codes, kws_flat_int(op, OPERATOR_CODE, 4, 0));
}

/* The code outgrew its byte, and writers fill in either field or both. */
int64_t tflite_code_of(struct tflite_walk *walk, struct kws_flat_table op)
{
	struct kws_flat_table code = code_table(walk, op);

	return MAX(kws_flat_int(code, CODE_BYTE, 1, 0), kws_flat_int(code, CODE_WORD, 4, 0));
}

struct kws_flat_vector tflite_custom_name(struct tflite_walk *walk, struct kws_flat_table op)
{
	return kws_flat_vector(code_table(walk, op), CODE_CUSTOM_NAME, 1);
}

struct kws_flat_vector tflite_operands_of(struct kws_flat_table op)
{
	return kws_flat_vector(op, OPERATOR_INPUTS, 4);
}

struct kws_flat_vector tflite_results_of(struct kws_flat_table op)
{
	return kws_flat_vector(op, OPERATOR_OUTPUTS, 4);
}

bool tflite_open_operator(struct tflite *tflite, struct kws_flat_table op, int options_tag)
{
	tflite->operands = tflite_operands_of(op);
	tflite->results = tflite_results_of(op);
	tflite->options = kws_flat_table(op, OPERATOR_OPTIONS);
	if (options_tag && tflite->options.at &&
	    kws_flat_int(op, OPERATOR_OPTIONS_TAG, 1, 0) != options_tag)
		return kws_refuse(tflite->loader, "it has the options of another operator");
	if (MAX(tflite->operands.count, tflite->results.count) > KWS_MAX_NODE_INPUTS)
		return kws_refuse(tflite->loader, "it passes the limit of %d inputs or outputs",
				  KWS_MAX_NODE_INPUTS);
	return true;
}
