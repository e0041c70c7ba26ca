// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A manifest is refused with a reason, or gives a model that can listen. */
#include "fuzz.h"

#include <string.h>

#include "model/manifest.h"
#include "model/model.h"

/* Its score is the first feature of three rows. */
static void make_graph(struct kws_graph *graph)
{
	struct kws_node node = { .op = KWS_OP_SLICE,
				 .input_count = 1,
				 .slice = { .step = { 1 }, .size = { 1 } } };

	graph->input =
		kws_graph_add_tensor(graph, KWS_INT8, (struct kws_shape){ 1, { 3 * KWS_BANDS } });
	node.inputs[0] = graph->input;
	node.output = kws_graph_add_tensor(graph, KWS_INT8, (struct kws_shape){ 1, { 1 } });
	REQUIRE(kws_graph_add_node(graph, &node) && kws_graph_finish(graph, node.output));
}

static void on_event(const struct kws_event *event, void *userdata)
{
	REQUIRE(event->keyword[0] && kws_text_is_printable(event->keyword));
	REQUIRE(event->confidence > 0 && event->confidence <= 1);
	REQUIRE(event->start <= event->sample && event->sample <= *(size_t *)userdata);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(kws_model_free) struct kws_model *model = calloc(1, sizeof(*model));
	const char *text = (const char *)data;
	int16_t samples[2 * KWS_STEP_SAMPLES];
	size_t count = ARRAY_SIZE(samples);
	struct kws_detector *detector;
	struct kws_error error = {};
	char path[PATH_MAX];

	REQUIRE(model && kws_card_init(&model->card, false, NULL) == 0);
	model->name = strdup("word.json");
	model->format = KWS_FILE_TFLITE;
	make_graph(&model->graph);
	if (kws_manifest_find_model("folder/word.json", text, size, path, &error) < 0 ||
	    kws_manifest_parse(&model->card, "word.json", text, size, &error) < 0) {
		require_explained(&error);
		return 0;
	}

	REQUIRE(kws_model_join_edges(model, NULL) == 0);
	model->program = kws_program_new(&model->graph, NULL);
	detector = kws_detector_new(model, NULL, on_event, &count, NULL);
	REQUIRE(detector);
	for (size_t i = 0; i < count; i++)
		samples[i] = (int16_t)(data[i % size] * i);
	kws_detector_feed(detector, samples, count);
	kws_detector_finish(detector);
	kws_detector_free(detector);
	return 0;
}
