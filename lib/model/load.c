// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Makes a model of a file's bytes and its card, with the loader that the bytes call for. */
#include "model/model.h"

#include <endian.h>
#include <sha2.h>
#include <string.h>

#include "model/loader.h"
#include "model/manifest.h"
#include "model/memo.h"
#include "model/open-wake-word.h"
#include "model/taught.h"
#include "network/arena.h"
#include "network/program/head.h"

/* Of each weighted node's weights and little-endian biases, in order. */
#define MLPERF_PARAMETERS_SHA256 "4d2459c53c866fb27d7a637daef691969e23778214708ce5d56add53e3d4c352"

int kws_graph_load(struct kws_graph *graph, enum kws_file_format *format, const uint8_t *data,
		   size_t size, struct kws_error *error)
{
	struct kws_loader loader = { graph, { data, size, false }, error };
	bool loaded;

	if (kws_loader_has_mark(&loader, 0, "APUM")) {
		*format = KWS_FILE_APUM;
		loaded = kws_load_apum(&loader);
	} else if (kws_loader_has_mark(&loader, 4, "TFL3")) {
		*format = KWS_FILE_TFLITE;
		loaded = kws_load_tflite(&loader);
	} else if (kws_loader_has_mark(&loader, 4, "TOSA")) {
		*format = KWS_FILE_TOSA;
		loaded = kws_load_tosa(&loader);
	} else {
		return kws_fail(error, EINVAL, "%s",
				size ? "not an APUM, TFLite or TOSA model" : "the file is empty");
	}
	return kws_loader_conclude(&loader, loaded);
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
	if (model->is_mlperf || source->is_static)
		memcpy(model->card.languages, "en", sizeof("en"));
	return kws_card_init(&model->card, model->is_mlperf, error);
}

static int finish_graph(struct kws_model *model, struct kws_error *error)
{
	int r = model->card.class_count ? kws_model_join_edges(model, error) : 0;

	return r < 0 ? r : measure_activations(model, error);
}

static void take_digest(struct kws_model *model, const struct kws_model_source *source)
{
	SHA2_CTX context;

	SHA256Init(&context);
	SHA256Update(&context, source->data, source->size);
	if (source->card)
		SHA256Update(&context, (const uint8_t *)source->card, source->card_size);
	if (model->embedding)
		SHA256Update(&context, kws_embedding_get_digest(model->embedding),
			     SHA256_DIGEST_LENGTH);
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

/* A taught word has no card of its own, and nothing to run. */
static int load_taught(struct kws_model *model, const struct kws_model_source *source,
		       struct kws_error *error)
{
	int r = kws_model_load_taught(model, source, error);

	if (r < 0)
		kws_error_prefix(error, "%s", source->name);
	take_digest(model, source);
	return r;
}

struct kws_model *kws_model_load(const struct kws_model_source *source, struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *model = kws_alloc(1, sizeof(*model), error);
	bool is_head = kws_is_head(source->data, source->size);
	int r;

	if (!model)
		return NULL;
	model->name = strdup(source->name);
	model->path = strdup(source->is_manifest ? source->card_name :
			     source->path	 ?:
						   source->name);
	if (model->name && model->path && kws_is_taught(source->data, source->size))
		return load_taught(model, source, error) < 0 ? NULL : TAKE(model);
	if (model->name && model->path)
		r = (is_head ? kws_model_load_head : load_graph)(model, source, error);
	else
		r = kws_fail(error, ENOMEM, "%m");
	if (r >= 0 && source->card && read_card(&model->card, source, error) < 0)
		return NULL;
	if (r >= 0)
		r = (is_head ? kws_model_finish_head : finish_graph)(model, error);
	if (r < 0) {
		kws_error_prefix(error, "%s", source->name);
		return NULL;
	}
	take_digest(model, source);
	if (is_head)
		return TAKE(model);
	model->program = kws_program_new(&model->graph, error);
	return model->program ? TAKE(model) : NULL;
}

void kws_model_free(struct kws_model *model)
{
	if (!model)
		return;
	kws_program_free(model->program);
	kws_model_free_memos(model);
	free(model->taught);
	kws_head_free(model->head);
	kws_embedding_unref(model->embedding);
	kws_card_clear(&model->card);
	kws_graph_clear(&model->graph);
	free(model->path);
	free(model->name);
	free(model);
}
