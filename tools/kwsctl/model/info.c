// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "kwsctl/model/info.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/output.h"
#include "model/taught.h"
#include "network/operator.h"
#include "network/program/head.h"

static const char *const format_names[] = {
	[KWS_FILE_APUM] = "APUM",
	[KWS_FILE_TFLITE] = "TFLite",
	[KWS_FILE_TOSA] = "TOSA",
	[KWS_FILE_TAUGHT] = "taught word",
};

struct cost {
	uint64_t multiplies, parameter_bytes;
};

static struct cost node_cost(const struct kws_node *node)
{
	struct cost cost = { 0 };

	for (int i = 0; i < node->input_count; i++)
		if (node->inputs[i]->constant)
			cost.parameter_bytes += kws_tensor_bytes(node->inputs[i]);
	if (node->op == KWS_OP_TABLE)
		cost.parameter_bytes += kws_tensor_bytes(node->table);
	if (node->op == KWS_OP_MULTIPLY)
		cost.multiplies = kws_node_work(node);
	if (kws_node_is_weighted(node)) {
		size_t words = node->weighted.multipliers ? 3 : 1;

		cost.multiplies = kws_node_work(node);
		cost.parameter_bytes +=
			node->weighted.weight_count +
			words * sizeof(int32_t) * kws_shape_last(&node->output->shape);
	}
	return cost;
}

static struct cost total_cost(const struct kws_model *model)
{
	const struct kws_graph *graph = &model->graph;
	struct cost total = { 0 };

	if (model->head)
		return (struct cost){ model->head->multiplies,
				      model->head->constant_count * sizeof(float) };
	for (int i = 0; i < graph->node_count; i++) {
		struct cost cost = node_cost(&graph->nodes[i]);

		total.multiplies += cost.multiplies;
		total.parameter_bytes += cost.parameter_bytes;
	}
	return total;
}

const char *model_warning(const struct kws_model *model)
{
	if (!model->card.class_count)
		return "it cannot be used until a card beside it gives its labels";
	if (kws_model_lacks_probabilities(model))
		return "its outputs are not probabilities, so a confidence is only (byte + 128) / 256; end it with a softmax";
	return NULL;
}

static const char *apu_verdict(const struct kws_model *model)
{
	if (kws_model_fits_apu(model))
		return "yes";
	if (!model->is_mlperf)
		return "no: it runs only the APU model, so this one runs on the CPU";
	if (model->format == KWS_FILE_TFLITE)
		return "not in this form: run 'kwsctl model convert' on it for the APUM image";
	return "not in this form: run 'kwsctl model convert' on its .tflite for the APUM image";
}

static void print_shape(const struct kws_tensor *tensor, int width)
{
	int used = 0;

	for (int axis = 0; axis < MAX(tensor->shape.rank, 1); axis++)
		used += printf("%s%d", axis ? "x" : "",
			       tensor->shape.rank ? tensor->shape.dims[axis] : 1);
	if (tensor->type != KWS_INT8)
		used += printf(" int%zu", 8 * kws_type_size(tensor->type));
	printf("%*s", MAX(width - used, 0), "");
}

static void print_card(const struct kws_model *model)
{
	const struct kws_card *card = &model->card;

	printf("Front end:   %s%s\n", card->frontend->name,
	       model->converts_input ? ", requantised for the model's input" : "");
	if (!model->head)
		printf("Input:       input-scale = %.9g, input-zero-point = %d\n",
		       card->input.scale, card->input.zero_point);
	printf("Labels:     ");
	for (unsigned int i = 0; i < card->class_count; i++) {
		printf("%s %s", i ? "," : "", card->classes[i].label);
		if (kws_model_is_keyword(model, i))
			printf(" (%g)", card->classes[i].threshold);
	}
	if (card->decoder == KWS_DECODER_DEBOUNCE)
		printf("\nDecision:    debounce %u, release %u\n", card->debounce, card->release);
	else if (card->decoder == KWS_DECODER_AVERAGE)
		printf("\nDecision:    the average of %u runs, each on %u rows of %u ms\n",
		       card->average, model->rows, card->hop / KWS_SAMPLES_PER_MS);
	else if (card->decoder == KWS_DECODER_TRIGGER)
		printf("\nDecision:    debounce %u, of runs on the latest %u rows of %u ms\n",
		       card->debounce, model->rows, card->hop / KWS_SAMPLES_PER_MS);
	else
		printf("\nDecision:    a search for typed phrases, %u ms behind the sound\n",
		       card->delay / KWS_SAMPLES_PER_MS);
}

static void print_operators(const struct kws_graph *graph)
{
	printf("\n%4s  %-16s %-18s %-18s %10s\n", "", "Operator", "Input", "Output", "Multiplies");
	for (int i = 0; i < graph->node_count; i++) {
		const struct kws_node *node = &graph->nodes[i];

		printf("%4d  %-16s ", i, kws_node_name(node));
		print_shape(node->inputs[0], 19);
		print_shape(node->output, 19);
		printf("%10" PRIu64 "\n", node_cost(node).multiplies);
	}
}

static json_t *takes_json(const struct kws_taught *taught)
{
	json_t *takes = json_array();
	int voice = 0;

	for (const struct kws_take *take = taught->takes; take < taught->takes + taught->count;
	     take++) {
		voice += take->kind == KWS_TAKE_NEW_VOICE;
		json_array_append_new(
			takes,
			json_pack("{si sf}", "voice", take->kind == KWS_TAKE_RIVAL ? 0 : voice,
				  "seconds", (double)(take->end - take->start) / KWS_SAMPLE_RATE));
	}
	return takes;
}

static void print_taught(const struct kws_taught *taught)
{
	json_auto_t *takes = takes_json(taught);

	printf("Keyword:     %s\n", taught->name);
	for (size_t i = 0; i < json_array_size(takes); i++) {
		double seconds = 0;
		int voice = 0;

		json_unpack(json_array_get(takes, i), "{si sf}", "voice", &voice, "seconds",
			    &seconds);
		printf("%-12s %.2f s, ", i ? "" : "Takes:", seconds);
		if (voice)
			printf("of voice %d\n", voice);
		else
			printf("which must not fire\n");
	}
}

void model_print_info(const struct kws_model *model)
{
	struct cost cost = total_cost(model);

	printf("Format:      %s%s\n", format_names[model->format],
	       model->is_mlperf ? " (the APU model)" : "");
	if (model->taught) {
		print_taught(model->taught);
		return;
	}
	if (model->card.class_count)
		print_card(model);
	printf("Multiplies:  %" PRIu64 " for each %s\n", cost.multiplies,
	       kws_model_is_streaming(model) ? "run" : "window");
	printf("Memory:      %" PRIu64 " bytes of parameters, %zu of activations\n",
	       cost.parameter_bytes, model->activation_bytes);
	printf("Runs on APU: %s\n", apu_verdict(model));
	if (model_warning(model))
		printf("Warning:     %s\n", model_warning(model));
	if (!model->head)
		print_operators(&model->graph);
}

static json_t *shape_json(const struct kws_tensor *tensor)
{
	json_t *dims = json_array();

	for (int axis = 0; axis < tensor->shape.rank; axis++)
		json_array_append_new(dims, json_integer(tensor->shape.dims[axis]));
	return dims;
}

static json_t *node_json(const struct kws_node *node)
{
	json_t *inputs = json_array();

	for (int i = 0; i < node->input_count; i++)
		json_array_append_new(inputs, shape_json(node->inputs[i]));
	return json_pack("{ss so so sI}", "operator", kws_node_name(node), "inputs", inputs,
			 "output", shape_json(node->output), "multiplies",
			 (json_int_t)node_cost(node).multiplies);
}

static json_t *card_json(const struct kws_model *model)
{
	const struct kws_card *card = &model->card;
	json_t *labels = json_array(), *thresholds = json_object();

	for (unsigned int i = 0; i < card->class_count; i++) {
		json_array_append_new(labels, json_string(card->classes[i].label));
		if (kws_model_is_keyword(model, i))
			json_object_set_new(thresholds, card->classes[i].label,
					    json_real(card->classes[i].threshold));
	}
	return json_pack("{ss so so si si ss}", "frontend", card->frontend->name, "labels", labels,
			 "thresholds", thresholds, "debounce", (int)card->debounce, "release",
			 (int)card->release, "decoder", kws_decoder_get_name(card->decoder));
}

void model_print_info_json(const struct kws_model *model)
{
	struct cost cost = total_cost(model);
	json_t *operators = json_array();
	json_t *info =
		json_pack("{so ss sb sI sI sI ss*}", "model", json_text(model->name), "format",
			  format_names[model->format], "apu", kws_model_fits_apu(model),
			  "multiplies", (json_int_t)cost.multiplies, "parameter_bytes",
			  (json_int_t)cost.parameter_bytes, "activation_bytes",
			  (json_int_t)model->activation_bytes, "warning", model_warning(model));

	if (model->card.class_count)
		json_object_update_new(info, card_json(model));
	if (model->taught)
		json_object_set_new(info, "takes", takes_json(model->taught));
	for (int i = 0; i < model->graph.node_count; i++)
		json_array_append_new(operators, node_json(&model->graph.nodes[i]));
	json_object_set_new(info, "operators", operators);
	print_json(info);
}
