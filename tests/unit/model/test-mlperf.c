// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The APU model against the expected values of the reference data. */
#include "support.h"

#include "apu/pack.h"
#include "model/model.h"
#include "network/program/program.h"

#define RECORD_BYTES 490
#define CLASSES 12
#define TFLITE "reference/kws_ref_model.tflite"

/* Takes the place in the expected layers, and moves it on. A reshape is a view, and is not seen. */
static void compare_layer(const struct kws_node *node, const void *output, void *userdata)
{
	const int8_t **expected = userdata;

	if (node->op != KWS_OP_SOFTMAX || node->softmax.newton_gain == 1)
		assert_memory_equal(output, *expected, node->output->count);
	*expected += node->output->count;
}

/* The plain kernels on the first three records. tests/programs runs all 1,000. */
static void check_model(const struct kws_model *model, const char *scores_name)
{
	size_t size, layer_bytes;
	int8_t *features = shared_read("mlperf/official.features", &size);
	int8_t *scores = shared_read(scores_name, &size);
	int8_t *layers = shared_read("mlperf/official.first3-layers", &layer_bytes);
	struct kws_program *program = kws_program_new_with(&model->graph, NULL, NULL);
	struct kws_instance *instance = kws_instance_new(program, NULL);
	const int8_t *expected = layers;

	assert_true(model->is_mlperf);
	assert_false(model->converts_input);
	for (int i = 0; i < 3; i++)
		assert_memory_equal(kws_instance_run_observed(instance, features + i * RECORD_BYTES,
							      compare_layer, &expected),
				    scores + i * CLASSES, CLASSES);
	assert_int_equal(expected - layers, layer_bytes);

	kws_instance_free(instance);
	kws_program_free(program);
	free(layers);
	free(scores);
	free(features);
}

static void test_every_layer_as_tflite(void **state)
{
	struct kws_model *model = kws_model_inspect(shared_path(TFLITE), NULL);

	assert_non_null(model);
	assert_false(kws_model_fits_apu(model));
	check_model(model, "mlperf/official.tflite-scores");
	kws_model_free(model);
}

static void test_every_layer_as_apum(void **state)
{
	static uint8_t image[APUM_BYTES];
	const struct kws_model_source source = { .name = "image",
						 .data = image,
						 .size = sizeof(image) };

	assert_int_equal(kws_pack_model(shared_path(TFLITE), image, NULL), 0);

	struct kws_model *model = kws_model_load(&source, NULL);

	assert_non_null(model);
	assert_true(kws_model_fits_apu(model));
	check_model(model, "mlperf/official.apum-scores");
	kws_model_free(model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_every_layer_as_tflite),
		cmocka_unit_test(test_every_layer_as_apum),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
