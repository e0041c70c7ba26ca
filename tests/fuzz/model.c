// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A model file is refused with a reason, or runs alike on the plain and the tuned kernels. */
#include "fuzz.h"

#include <string.h>

#include "model/open-wake-word.h"
#include "network/program/head.h"
#include "twins.h"

/* Larger graphs are loaded but not run: they would take the fuzzer's time and show nothing new. */
#define MAX_WORK 200000
/* Enough for state to be written, read and written again. */
#define STATEFUL_RUNS 3

static void run(const struct kws_graph *graph, const uint8_t *data, size_t size)
{
	size_t input_bytes = kws_tensor_bytes(graph->input);

	if (graph->work > MAX_WORK || input_bytes > MAX_WORK || graph->state_bytes > MAX_WORK)
		return;

	CLEANUP(free) uint8_t *input = malloc(input_bytes);
	struct twins twins;

	REQUIRE(input && twins_start(&twins, graph, NULL));
	for (size_t round = 0; round < (graph->variable_count ? STATEFUL_RUNS : 1); round++) {
		for (size_t i = 0; i < input_bytes; i++)
			input[i] = data[(i + round) % size] + 37 * i;
		REQUIRE(twins_run(&twins, input));
	}
	twins_end(&twins);
}

static void run_head(const struct kws_head *head, const uint8_t *data, size_t size)
{
	CLEANUP(free) float *input = calloc(head->input.count, sizeof(*input));
	CLEANUP(free) float *memory = kws_head_new_memory(head, NULL);

	REQUIRE(input && memory);
	for (size_t i = 0; i < head->input.count; i++)
		input[i] = (int8_t)data[i % size];
	for (uint64_t run = 0; run < KWS_DENSE_WINDOWS; run++)
		kws_head_run(head, memory, input, run);
}

static void load_as_embedding(const uint8_t *data, size_t size)
{
	struct kws_error error = {};
	CLEANUP(kws_embedding_unref) struct kws_embedding *embedding = NULL;

	embedding = kws_embedding_load(data, size, &error);
	if (!embedding)
		require_explained(&error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char card[] =
		"[model]\nlabels = a, b, c, d\ninput-scale = 0.5\ninput-zero-point = 90\n";
	struct kws_model_source source = {
		.name = "model", .data = data, .size = size, .card_name = "card", .inspect = true
	};

	load_as_embedding(data, size);
	/* First as it stands, which admits any shapes, and then joined to a front end. */
	for (int pass = 0; pass < 2; pass++) {
		struct kws_error error = {};
		CLEANUP(kws_model_free) struct kws_model *model = kws_model_load(&source, &error);

		if (!model) {
			require_explained(&error);
			break;
		}
		if (model->head)
			run_head(model->head, data, size);
		else
			run(&model->graph, data, size);
		source.card = card;
		source.card_size = strlen(card);
	}
	return 0;
}
