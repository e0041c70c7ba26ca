// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Walks a TFLite file, and translates the operators that its output or its state depends on. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "model/tflite/walk.h"

enum {
	CALL_ONCE_SUBGRAPH
};

static uint32_t activation_count(const struct tflite_operator *kind,
				 struct kws_flat_vector operands)
{
	return MIN(kind && kind->activations ? (uint32_t)kind->activations : KWS_MAX_NODE_INPUTS,
		   operands.count);
}

static bool is_needed(struct tflite_walk *walk, struct kws_flat_table op)
{
	const struct tflite_operator *kind = tflite_find_operator(tflite_code_of(walk, op));
	struct kws_flat_vector results = tflite_results_of(op);

	/* An operator with too many outputs counts as needed, so that loading refuses it. */
	if (kind && (kind->stateful || results.count > KWS_MAX_NODE_INPUTS))
		return true;
	for (uint32_t i = 0; i < MIN(results.count, KWS_MAX_NODE_INPUTS); i++) {
		uint64_t tensor = kws_flat_int_at(results, i);

		if (tensor < walk->tflite.tensor_tables.count && walk->tflite.slots[tensor].needed)
			return true;
	}
	return false;
}

/*
 * With an open batch, Keras computes each RESHAPE's shape at run time. The stored shape of its
 * output says the same, so following activations alone leaves that arithmetic out.
 */
static void mark_needed(struct tflite_walk *walk)
{
	for (uint32_t i = walk->operators.count; i-- > 0;) {
		struct kws_flat_table op = kws_flat_table_at(walk->operators, i);
		struct kws_flat_vector operands = tflite_operands_of(op);
		uint32_t count =
			activation_count(tflite_find_operator(tflite_code_of(walk, op)), operands);

		if (!is_needed(walk, op))
			continue;
		for (uint32_t j = 0; j < count; j++) {
			uint64_t tensor = kws_flat_int_at(operands, j);

			if (tensor < walk->tflite.tensor_tables.count)
				walk->tflite.slots[tensor].needed = true;
		}
	}
}

void tflite_limit(struct kws_node *node, float min, float max)
{
	node->min = kws_quantise(min, node->output->scale, node->output_zero);
	node->max = kws_quantise(max, node->output->scale, node->output_zero);
}

static bool fuse_activation(struct tflite *tflite, int slot, struct kws_node *node)
{
	int activation = kws_flat_int(tflite->options, slot, 1, TFLITE_FUSED_NONE);

	if (activation == TFLITE_FUSED_RELU)
		tflite_limit(node, 0, INFINITY);
	else if (activation == TFLITE_FUSED_RELU_N1_TO_1)
		tflite_limit(node, -1, 1);
	else if (activation == TFLITE_FUSED_RELU6)
		tflite_limit(node, 0, 6);
	else if (activation != TFLITE_FUSED_NONE)
		return kws_refuse(tflite->loader,
				  "fused activation %d is not supported; only the ReLUs are",
				  activation);
	return true;
}

static bool refuse_unknown(struct tflite_walk *walk, struct kws_flat_table op, int64_t code)
{
	struct kws_flat_vector name = tflite_custom_name(walk, op);
	struct kws_loader *loader = walk->tflite.loader;

	if (code == TFLITE_SPACE_TO_BATCH_ND)
		return kws_refuse(
			loader,
			"this is how a dilated convolution is written for an open batch; export the model with batch_size=1");
	if (code != TFLITE_CUSTOM)
		return kws_refuse(
			loader,
			"operator code %" PRId64
			" is not supported; build the model from the operators that docs/models.md lists",
			code);
	return kws_refuse(
		loader,
		"the custom operator '%.*s' is not supported; convert the model with built-in operators only",
		(int)MIN(name.count, 80), (const char *)name.data);
}

static bool translate(struct tflite *tflite, const struct tflite_operator *kind, int64_t result)
{
	bool converts = kind->code == TFLITE_QUANTIZE;
	struct kws_node node = { .min = INT8_MIN, .max = INT8_MAX };

	node.input_count = kind->activations ?: (int)tflite->operands.count;
	for (int i = 0; i < node.input_count; i++) {
		node.inputs[i] =
			tflite_activation(tflite, kws_flat_int_at(tflite->operands, i), converts);
		if (!node.inputs[i])
			return false;
	}
	node.output = tflite_activation(tflite, result, converts);
	if (!node.output || !node.inputs[0])
		return false;
	node.input_zero = node.inputs[0]->zero_point;
	node.output_zero = node.output->zero_point;
	if ((kind->fuses && !fuse_activation(tflite, kind->fused_slot, &node)) ||
	    !kind->translate(tflite, &node))
		return false;
	if (converts && tflite_tensor_type(tflite, result) == TFLITE_UINT8) {
		node.rescale.output_unsigned = true;
		node.min = 0;
		node.max = UINT8_MAX;
	}
	return kws_loader_add(tflite->loader, &node);
}

static bool load_operator(struct tflite_walk *walk, struct kws_flat_table op, int64_t code)
{
	struct tflite *tflite = &walk->tflite;
	struct kws_graph *graph = tflite->loader->graph;
	const struct tflite_operator *kind = tflite_find_operator(code);

	if (!kind && code != TFLITE_DEQUANTIZE)
		return refuse_unknown(walk, op, code);
	if (!tflite_open_operator(tflite, op, kind ? kind->options_tag : 0))
		return false;
	if (kind && kind->expand)
		return kind->expand(tflite);
	if (!tflite->operands.count || tflite->results.count != 1)
		return kws_refuse(tflite->loader, "it has the wrong number of inputs or outputs");

	int64_t first = kws_flat_int_at(tflite->operands, 0),
		result = kws_flat_int_at(tflite->results, 0);

	/* At a floating-point edge, the graph starts or ends on the INT8 side. */
	if (code == TFLITE_QUANTIZE && first == walk->input && !graph->input) {
		graph->input = tflite_activation(tflite, result, false);
		return graph->input;
	}
	if (kind)
		return translate(tflite, kind, result);
	if (result != walk->output)
		return kws_refuse(
			tflite->loader,
			"part of the model is floating-point; convert it with full INT8 quantisation");
	walk->output = first;
	return tflite_activation(tflite, first, false);
}

static bool load_operators(struct tflite_walk *walk)
{
	mark_needed(walk);
	for (uint32_t i = 0; i < walk->operators.count; i++) {
		struct kws_flat_table op = kws_flat_table_at(walk->operators, i);
		int64_t code = tflite_code_of(walk, op);

		if (is_needed(walk, op) && !load_operator(walk, op, code)) {
			kws_error_prefix(walk->tflite.loader->error, "operator %u (%s)", i,
					 tflite_operator_name(code));
			return false;
		}
	}
	return true;
}

static bool allocate_slots(struct tflite *tflite, struct tflite_state *state)
{
	tflite->state = state;
	tflite->slots = kws_alloc(tflite->tensor_tables.count + 1, sizeof(*tflite->slots),
				  tflite->loader->error);
	return tflite->slots;
}

static void free_slots(struct tflite_walk *walk)
{
	free(walk->tflite.slots);
}

bool tflite_call_once(struct tflite *tflite)
{
	__attribute__((cleanup(free_slots))) struct tflite_walk walk = { 0 };
	struct kws_loader *loader = tflite->loader;
	int64_t index = kws_flat_int(tflite->options, CALL_ONCE_SUBGRAPH, 4, 0);

	if (tflite->state->phase != TFLITE_UNSTARTED)
		return kws_refuse(loader, "a model may have only one");
	if (!tflite_check_subgraph(loader, index))
		return false;

	tflite->state->phase = TFLITE_STARTING;
	if (!tflite_walk_subgraph(&walk, loader, index) ||
	    !allocate_slots(&walk.tflite, tflite->state) ||
	    !kws_loader_check_counts(loader, walk.operators.count, 1, 1) ||
	    !load_operators(&walk)) {
		kws_error_prefix(loader->error, "subgraph %" PRId64, index);
		return false;
	}
	tflite->state->phase = TFLITE_STARTED;
	return tflite_start_variables(tflite);
}

bool tflite_is_ethos_u(struct kws_flat_vector name)
{
	return name.count == strlen("ethos-u") && memcmp(name.data, "ethos-u", name.count) == 0;
}

/* Check for Vela first, or an operator that it left would be refused with the wrong advice. */
static bool check_not_compiled(struct tflite_walk *walk)
{
	for (uint32_t i = 0; i < walk->operators.count; i++) {
		struct kws_flat_table op = kws_flat_table_at(walk->operators, i);

		if (tflite_is_ethos_u(tflite_custom_name(walk, op)))
			return kws_refuse(
				walk->tflite.loader,
				"operator %u (CUSTOM): Vela has compiled this file for an Ethos-U; use the .tflite that Vela was given",
				i);
	}
	return true;
}

static bool load_main(struct tflite_walk *walk)
{
	struct tflite *tflite = &walk->tflite;
	struct kws_loader *loader = tflite->loader;
	const char *foreign;

	if (!check_not_compiled(walk))
		return false;
	if (walk->output < 0 || walk->output >= tflite->tensor_tables.count)
		return kws_refuse(loader, "the model's output is not one of its tensors");
	foreign = tflite_describe_foreign(tflite, walk->input, walk->output);
	if (foreign)
		return kws_refuse(loader, "this looks like %s", foreign);
	if (tflite_tensor_type(tflite, walk->input) != TFLITE_FLOAT32) {
		loader->graph->input = tflite_activation(tflite, walk->input, true);
		if (!loader->graph->input)
			return false;
	}
	tflite->slots[walk->output].needed = true;
	if (!load_operators(walk) || !tflite_finish_variables(tflite))
		return false;

	struct kws_tensor *output = tflite_activation(tflite, walk->output, true);

	return output && kws_loader_finish(loader, output);
}

bool kws_load_tflite(struct kws_loader *loader)
{
	__attribute__((cleanup(free_slots))) struct tflite_walk walk = { 0 };
	struct tflite_state state = { 0 };

	return tflite_walk_main(&walk, loader) && allocate_slots(&walk.tflite, &state) &&
	       load_main(&walk);
}
