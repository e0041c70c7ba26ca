// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Joins a loaded graph to the front end before it and the decision after it.
 *
 * A feature byte stands for a real value, and a model is trained on those values. Where the model
 * quantises its input in another way than the front end, a table in front converts each byte.
 */
#include <math.h>

#include "frontend/micro.h"
#include "model/loader.h"
#include "model/model.h"

/* Calibration moves a scale a little. Further off, the model was trained on something else. */
#define MAX_SCALE_RATIO 4

/* The tensor whose bytes this one only rearranges, or itself. */
static const struct kws_tensor *unarranged(const struct kws_graph *graph,
					   const struct kws_tensor *tensor)
{
	while (tensor->producer >= 0) {
		const struct kws_node *node = &graph->nodes[tensor->producer];

		if (node->op != KWS_OP_RESHAPE && node->op != KWS_OP_SLICE &&
		    node->op != KWS_OP_TRANSPOSE)
			break;
		tensor = node->inputs[0];
	}
	return tensor;
}

/* Tensors have no sign. An unsigned edge shows in the rescale next to it. */
static bool input_is_unsigned(const struct kws_graph *graph)
{
	for (const struct kws_node *node = graph->nodes; node < graph->nodes + graph->node_count;
	     node++)
		if (node->op == KWS_OP_RESCALE &&
		    unarranged(graph, node->inputs[0]) == graph->input)
			return node->rescale.input_unsigned;
	return false;
}

/* The rescale that makes the output unsigned, or NULL. */
static struct kws_node *unsigned_rescale(const struct kws_graph *graph)
{
	int producer = unarranged(graph, graph->output)->producer;
	struct kws_node *node = producer < 0 ? NULL : &graph->nodes[producer];

	return node && node->op == KWS_OP_RESCALE && node->rescale.output_unsigned ? node : NULL;
}

/* Rows then columns, or both in one dimension; dimensions of 1 may stand anywhere. */
static bool takes_features(const struct kws_tensor *input, int32_t rows, int32_t columns)
{
	for (int axis = 0; axis < input->shape.rank; axis++)
		if (input->shape.dims[axis] > 1)
			return input->count == rows * columns &&
			       (input->shape.dims[axis] == rows ||
				input->shape.dims[axis] == input->count);
	return false;
}

static bool settle_rows(struct kws_loader *loader, struct kws_model *model)
{
	const struct kws_frontend_kind *frontend = model->card.frontend;
	const struct kws_tensor *input = model->graph.input;

	if (kws_model_is_streaming(model)) {
		model->rows = input->count / frontend->columns;
		return (model->rows <= KWS_ROWS &&
			takes_features(input, model->rows, frontend->columns)) ||
		       kws_refuse(
			       loader,
			       "its input of %d values is not 1 to %d rows of the %u that the front end '%s' gives",
			       input->count, KWS_ROWS, frontend->columns, frontend->name);
	}

	model->rows = KWS_ROWS;
	if (model->graph.variable_count)
		return kws_refuse(
			loader,
			"it keeps state, so it cannot judge windows; use its microWakeWord manifest (.json), or set format = 2 and decoder = average in the card");
	return takes_features(input, KWS_ROWS, frontend->columns) ||
	       kws_refuse(
		       loader,
		       "its input of %d values is not the %d rows of %u that the front end '%s' gives; set 'frontend' in the card",
		       input->count, KWS_ROWS, frontend->columns, frontend->name);
}

static bool check_phoneme_outputs(struct kws_loader *loader, const struct kws_model *model)
{
	const struct kws_tensor *output = model->graph.output;
	const int size = model->card.frame_scores;
	float scale = model->card.output.scale ?: output->scale;

	if (!(scale > 0 && scale <= 1))
		return kws_refuse(loader, "the scale of its logits must be known, and at most 1");
	return (model->rows % 2 == 0 && output->count == (int32_t)model->rows / 2 * size) ||
	       kws_refuse(loader, "it must give %d logits for every two rows, but gives %d for %u",
			  size, output->count, model->rows);
}

static bool check_fit(struct kws_loader *loader, struct kws_model *model)
{
	const struct kws_card *card = &model->card;
	const struct kws_graph *graph = loader->graph;

	if (graph->input->type != KWS_INT8 || graph->output->type != KWS_INT8)
		return kws_refuse(loader,
				  "its input and output must have 8 bits; quantise both to INT8");
	if (!settle_rows(loader, model))
		return false;
	if (card->decoder == KWS_DECODER_SEARCH)
		return check_phoneme_outputs(loader, model);
	if ((unsigned int)graph->output->count != card->class_count)
		return kws_refuse(
			loader,
			"it has %d outputs, but its card has %u labels; list one for each output, with commas between",
			graph->output->count, card->class_count);
	for (unsigned int i = 0; i < card->class_count; i++)
		if (card->classes[i].is_keyword)
			return true;
	return kws_refuse(loader, "none of its card's labels is a keyword");
}

/* What TensorFlow's converter makes of the range of "micro" features, 0 to 26. */
static bool is_made_for_micro(const struct kws_quantisation *input)
{
	return input->zero_point == KWS_MICRO_ZERO_POINT &&
	       fabsf(input->scale / KWS_MICRO_SCALE - 1) < 0.02f;
}

/* Takes card->input from the card, else the file, else (for the APU model) the front end. */
static bool settle_input(struct kws_loader *loader, struct kws_model *model, int32_t offset)
{
	const struct kws_frontend_kind *frontend = model->card.frontend;
	const struct kws_tensor *input = model->graph.input;
	struct kws_quantisation *settled = &model->card.input;

	if (settled->scale && model->format == KWS_FILE_APUM)
		return kws_refuse(
			loader, "an APUM image's input is fixed; remove input-scale from the card");
	if (settled->scale)
		return (settled->zero_point - offset >= INT8_MIN &&
			settled->zero_point - offset <= INT8_MAX) ||
		       kws_refuse(loader, "the card's input-zero-point is outside %s",
				  offset ? "UINT8" : "INT8");
	if (input->scale)
		*settled = (struct kws_quantisation){ input->scale, input->zero_point };
	else if (model->is_mlperf)
		*settled =
			(struct kws_quantisation){ frontend->scale, frontend->zero_point + offset };
	else
		return kws_refuse(
			loader,
			"a TOSA file has no scales; give input-scale and input-zero-point in the card");

	if (is_made_for_micro(settled) && frontend->id != KWS_FRONTEND_MICRO)
		return kws_refuse(
			loader,
			"its input is quantised for TensorFlow's microfrontend, not for '%s'; set frontend = micro in the card",
			frontend->name);
	/* The runtimes of such models pass the bytes on as they are. */
	if (is_made_for_micro(settled))
		*settled = (struct kws_quantisation){ frontend->scale, frontend->zero_point };

	float ratio = settled->scale / frontend->scale;

	if (fmaxf(ratio, 1 / ratio) <= MAX_SCALE_RATIO)
		return true;
	return kws_refuse(
		loader,
		"its input's scale of %g is far from the %g of '%s' features; if it was trained on their bytes, set input-scale = %.9g and input-zero-point = %d in the card",
		settled->scale, frontend->scale, frontend->name, frontend->scale,
		frontend->zero_point + offset);
}

static bool join_input(struct kws_loader *loader, struct kws_model *model)
{
	const struct kws_frontend_kind *frontend = model->card.frontend;
	const struct kws_quantisation *wanted = &model->card.input;
	struct kws_graph *graph = &model->graph;
	int32_t offset = input_is_unsigned(graph) ? -INT8_MIN : 0;
	struct kws_node node = { .input_count = 1, .output = graph->input };

	if (!settle_input(loader, model, offset))
		return false;

	int8_t *entries = kws_loader_table(loader, &node);

	if (!entries)
		return false;
	for (int byte = INT8_MIN; byte <= INT8_MAX; byte++) {
		float real = frontend->scale * (byte - frontend->zero_point);

		entries[byte - INT8_MIN] =
			(int8_t)(kws_quantise(real, wanted->scale, wanted->zero_point - offset) +
				 offset);
		model->converts_input |= entries[byte - INT8_MIN] != byte;
	}
	if (!model->converts_input)
		return true;
	node.inputs[0] = kws_loader_tensor(loader, KWS_INT8, graph->input->shape);
	return node.inputs[0] && kws_loader_prepend(loader, &node);
}

/* Settles card->output as INT8, taking 128 off an unsigned output. */
static bool join_output(struct kws_loader *loader, struct kws_model *model)
{
	struct kws_quantisation *settled = &model->card.output;
	struct kws_graph *graph = &model->graph;
	struct kws_node *last = unsigned_rescale(graph);

	if (!settled->scale)
		*settled = (struct kws_quantisation){ graph->output->scale,
						      graph->output->zero_point };
	if (last) {
		last->rescale.output_unsigned = false;
		last->output_zero += INT8_MIN;
		last->min += INT8_MIN;
		last->max += INT8_MIN;
		settled->zero_point += INT8_MIN;
	}
	return !settled->scale || settled->zero_point == (int8_t)settled->zero_point ||
	       kws_refuse(loader, "the card's output-zero-point is outside the output's type");
}

int kws_model_join_edges(struct kws_model *model, struct kws_error *error)
{
	struct kws_loader loader = { .graph = &model->graph, .error = error };

	return check_fit(&loader, model) && join_input(&loader, model) &&
			       join_output(&loader, model) ?
		       0 :
		       -EINVAL;
}

bool kws_model_lacks_probabilities(const struct kws_model *model)
{
	const struct kws_quantisation *output = &model->card.output;

	return output->scale && model->card.decoder != KWS_DECODER_SEARCH &&
	       (output->zero_point != INT8_MIN || fabsf(output->scale * 256 - 1) > 0.01f);
}
