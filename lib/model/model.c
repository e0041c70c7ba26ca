// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/model.h"

#include <endian.h>
#include <sha2.h>
#include <string.h>

#include "model/loader.h"
#include "model/manifest.h"
#include "network/arena.h"

/* Of each weighted node's weights and little-endian biases, in order. */
#define MLPERF_PARAMETERS_SHA256 "4d2459c53c866fb27d7a637daef691969e23778214708ce5d56add53e3d4c352"

static bool has_mark(const uint8_t *data, size_t size, size_t at, const char mark[4])
{
	return size >= at + 4 && memcmp(data + at, mark, 4) == 0;
}

int kws_graph_load(struct kws_graph *graph, enum kws_file_format *format, const uint8_t *data,
		   size_t size, struct kws_error *error)
{
	struct kws_loader loader = { graph, { data, size, false }, error };
	bool loaded;

	if (has_mark(data, size, 0, "APUM")) {
		*format = KWS_FILE_APUM;
		loaded = kws_load_apum(&loader);
	} else if (has_mark(data, size, 4, "TFL3")) {
		*format = KWS_FILE_TFLITE;
		loaded = kws_load_tflite(&loader);
	} else if (has_mark(data, size, 4, "TOSA")) {
		*format = KWS_FILE_TOSA;
		loaded = kws_load_tosa(&loader);
	} else {
		return kws_fail(error, EINVAL, "%s",
				size ? "not an APUM, TFLite or TOSA model" : "the file is empty");
	}
	/* In a broken file the loader read defaults, so its own verdict means nothing. */
	if (loader.file.broken)
		return kws_fail(
			error, EINVAL,
			"the file is truncated or corrupt: an offset or index points outside it");
	return loaded ? 0 : -EINVAL;
}

static bool has_mlperf_parameters(const struct kws_graph *graph)
{
	char digest[SHA256_DIGEST_STRING_LENGTH];
	SHA2_CTX context;

	SHA256Init(&context);
	for (const struct kws_node *node = graph->nodes; node < graph->nodes + graph->node_count;
	     node++) {
		if (!kws_node_is_weighted(node))
			continue;
		SHA256Update(&context, (const uint8_t *)node->weighted.weights,
			     node->weighted.weight_count);
		for (int32_t i = 0; i < kws_shape_last(&node->output->shape); i++) {
			uint32_t bias = htole32(node->weighted.biases[i]);

			SHA256Update(&context, (const uint8_t *)&bias, sizeof(bias));
		}
	}
	return strcmp(SHA256End(&context, digest), MLPERF_PARAMETERS_SHA256) == 0;
}

static int measure_activations(struct kws_model *model, struct kws_error *error)
{
	struct kws_arena_plan plan;
	const char *problem = kws_arena_plan(&model->graph, &plan);

	free(plan.offsets);
	model->activation_bytes = plan.bytes;
	return problem ? kws_fail(error, kws_problem_code(problem), "%s", problem) : 0;
}

static int load_graph(struct kws_model *model, const struct kws_model_source *source,
		      struct kws_error *error)
{
	int r;

	model->graph.borrows_file = source->is_static;
	r = kws_graph_load(&model->graph, &model->format, source->data, source->size, error);
	if (r < 0)
		return r;
	model->is_mlperf = has_mlperf_parameters(&model->graph);
	if (model->graph.variable_count && !source->card && !source->inspect)
		return kws_fail(
			error, ENOENT,
			"it keeps state, so it needs its microWakeWord manifest (.json) beside it, or the card %s",
			source->card_name);
	if (!model->is_mlperf && !source->card && !source->inspect)
		return kws_fail(
			error, ENOENT,
			"it needs the card %s, with a [model] section that gives its 'labels' in order",
			source->card_name);
	return kws_card_init(&model->card, model->is_mlperf, error);
}

static void take_digest(struct kws_model *model, const struct kws_model_source *source)
{
	SHA2_CTX context;

	SHA256Init(&context);
	SHA256Update(&context, source->data, source->size);
	if (source->card)
		SHA256Update(&context, (const uint8_t *)source->card, source->card_size);
	SHA256Final(model->digest, &context);
}

bool kws_model_is_same(const struct kws_model *a, const struct kws_model *b)
{
	return strcmp(a->name, b->name) == 0 &&
	       memcmp(a->digest, b->digest, sizeof(a->digest)) == 0;
}

static int read_card(struct kws_card *card, const struct kws_model_source *source,
		     struct kws_error *error)
{
	return (source->is_manifest ? kws_manifest_parse : kws_card_parse)(
		card, source->card_name, source->card, source->card_size, error);
}

struct kws_model *kws_model_load(const struct kws_model_source *source, struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *model = kws_alloc(1, sizeof(*model), error);
	int r;

	if (!model)
		return NULL;
	model->name = strdup(source->name);
	r = model->name ? load_graph(model, source, error) : kws_fail(error, ENOMEM, "%m");
	if (r >= 0 && source->card && read_card(&model->card, source, error) < 0)
		return NULL;
	if (r >= 0 && model->card.class_count)
		r = kws_model_join_edges(model, error);
	if (r >= 0)
		r = measure_activations(model, error);
	if (r < 0) {
		kws_error_prefix(error, "%s", source->name);
		return NULL;
	}
	take_digest(model, source);
	model->program = kws_program_new(&model->graph, error);
	return model->program ? TAKE(model) : NULL;
}

void kws_model_free(struct kws_model *model)
{
	if (!model)
		return;
	kws_program_free(model->program);
	kws_card_clear(&model->card);
	kws_graph_clear(&model->graph);
	free(model->name);
	free(model);
}

const char *kws_model_get_name(const struct kws_model *model)
{
	return model->name;
}

const char *kws_model_get_frontend(const struct kws_model *model)
{
	return model->card.frontend->name;
}

bool kws_model_fits_apu(const struct kws_model *model)
{
	return model->format == KWS_FILE_APUM;
}

bool kws_model_is_streaming(const struct kws_model *model)
{
	return model->card.decoder != KWS_DECODER_DEBOUNCE;
}

double kws_model_get_ceiling(const struct kws_model *model)
{
	if (kws_model_fits_apu(model))
		return (double)KWS_APU_TOP_CONFIDENCE / KWS_CERTAIN;
	return kws_model_is_streaming(model) ? 1 : kws_confidence(INT8_MAX);
}

unsigned int kws_find_winner(const int8_t *scores, unsigned int count)
{
	unsigned int winner = 0;

	for (unsigned int i = 1; i < count; i++) {
		if (scores[i] > scores[winner])
			winner = i;
	}
	return winner;
}

unsigned int kws_model_get_class_count(const struct kws_model *model)
{
	return model->card.class_count;
}

const char *kws_model_get_label(const struct kws_model *model, unsigned int index)
{
	return index < model->card.class_count ? model->card.classes[index].label : NULL;
}

bool kws_model_is_keyword(const struct kws_model *model, unsigned int index)
{
	return index < model->card.class_count && model->card.classes[index].is_keyword;
}

double kws_model_get_threshold(const struct kws_model *model, unsigned int index)
{
	return index < model->card.class_count ? model->card.classes[index].threshold : 1;
}

unsigned int kws_model_get_debounce(const struct kws_model *model)
{
	return model->card.debounce;
}

unsigned int kws_model_get_release(const struct kws_model *model)
{
	return model->card.release;
}
