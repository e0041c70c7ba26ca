// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Every network kernel that this CPU runs, against the plain one. */
#include <string.h>

#include "emulated-vnni.h"
#include "kernels/tune.h"
#include "model/model.h"
#include "nodes.h"
#include "network/program/program.h"
#include "support.h"

#define MAX_SETS 8
#define ROUNDS 300

static size_t list_tuned_sets(struct kws_kernels sets[MAX_SETS])
{
	size_t count = 0;

	for (; kws_kernels_get(count)->network; count++)
		sets[count] = *kws_kernels_get(count);
#ifdef __x86_64__
	sets[count++] =
		(struct kws_kernels){ "emulated avx512-vnni", .network = &emulated_avx512_vnni };
#endif
	return count;
}

struct runner {
	struct kws_program *program;
	struct kws_instance *instance;
};

static struct runner start(const struct kws_graph *graph, const struct kws_network_kernels *kernels)
{
	struct kws_program *program = kws_program_new_with(graph, kernels, NULL);

	assert_non_null(program);
	return (struct runner){ program, kws_instance_new(program, NULL) };
}

static void dispose(struct runner runner)
{
	kws_instance_free(runner.instance);
	kws_program_free(runner.program);
}

/* Returns whether every set took the last node over: comparing a plain kernel proves nothing. */
static bool compare_sets(const struct kws_graph *graph, const int8_t *input, int round)
{
	struct runner plain = start(graph, NULL);
	const void *expected = kws_instance_run(plain.instance, input);
	struct kws_kernels sets[MAX_SETS];
	size_t count = list_tuned_sets(sets);
	int last = graph->node_count - 1;
	bool tuned = true;

	for (size_t i = 0; i < count; i++) {
		struct runner runner = start(graph, sets[i].network);

		tuned &= kws_program_get_tuning(runner.program, last)->run != NULL;
		/* The second run finds what the first left in the scratch. */
		for (int run = 0; run < 2; run++) {
			if (memcmp(kws_instance_run(runner.instance, input), expected,
				   graph->output->count) != 0)
				fail_msg("%s differs in round %d", sets[i].name, round);
		}
		dispose(runner);
	}
	dispose(plain);
	return tuned;
}

static void check_operator(enum kws_op op, int least_tuned)
{
	int tuned = 0;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t seed = (uint64_t)op * ROUNDS + round;
		struct kws_graph graph = { 0 };
		int8_t *input;

		make_graph(&seed, op, &graph);
		input = kws_graph_allocate(&graph, graph.input->count, 1);
		fill_bytes(&seed, input, graph.input->count);
		tuned += compare_sets(&graph, input, round);
		kws_graph_clear(&graph);
	}
	assert_in_range(tuned, least_tuned, ROUNDS);
}

static void test_convolution(void **state)
{
	check_operator(KWS_OP_CONVOLUTION, ROUNDS);
}

/* Mostly a step on, and now and then to another place. */
static void check_sliding(uint64_t *seed, const struct kws_graph *graph, int rows)
{
	const int row = graph->input->count / graph->input->shape.dims[KWS_AXIS_ROWS], steps = 12;
	const size_t size = graph->input->count + (size_t)2 * steps * rows * row;
	CLEANUP(free) int8_t *tape = malloc(size);
	struct runner plain = start(graph, NULL);
	struct kws_kernels sets[MAX_SETS];

	fill_bytes(seed, tape, size);
	for (size_t i = 0, count = list_tuned_sets(sets); i < count; i++) {
		CLEANUP(kws_program_free)
		struct kws_program *program = kws_program_new_with(graph, sets[i].network, NULL);
		CLEANUP(kws_slider_free)
		struct kws_slider *slider = kws_slider_new(program, rows, NULL);
		const int8_t *input = tape;

		for (int step = 0; step < steps; step++) {
			assert_memory_equal(kws_slider_run(slider, input),
					    kws_instance_run(plain.instance, input),
					    graph->output->count);
			input += row * (step == 5 ? random_between(seed, 0, 2 * rows) : rows);
		}
	}
	dispose(plain);
}

static struct kws_tensor *add_layout(struct kws_graph *graph, struct kws_node node, int32_t count)
{
	node.output = kws_graph_add_tensor(graph, KWS_INT8, (struct kws_shape){ 1, { count } });
	assert_true(kws_graph_add_node(graph, &node));
	return node.output;
}

/* The graph then gives its input too, so a node after the first one reads that. */
static void add_shortcut(struct kws_graph *graph)
{
	struct kws_node join = { KWS_OP_CONCATENATE, 2, .inputs = { graph->output, graph->input } };
	const int32_t count = graph->output->count + graph->input->count;

	for (int i = 0; i < 2; i++) {
		const struct kws_node flatten = { KWS_OP_RESHAPE, 1, .inputs = { join.inputs[i] } };

		join.inputs[i] = add_layout(graph, flatten, join.inputs[i]->count);
	}
	assert_true(kws_graph_finish(graph, add_layout(graph, join, count)));
}

static void test_windows_that_overlap(void **state)
{
	for (uint64_t round = 0; round < ROUNDS; round++) {
		uint64_t seed = round;
		struct kws_graph graph = { 0 };

		make_graph(&seed, KWS_OP_CONVOLUTION, &graph);
		if (round % 4 == 0)
			add_shortcut(&graph);
		check_sliding(&seed, &graph, 1 + round % 3 / 2);
		kws_graph_clear(&graph);
	}
}

static void test_windows_of_the_built_in_model(void **state)
{
	CLEANUP(kws_model_free) struct kws_model *model = kws_model_inspect("commands", NULL);
	uint64_t seed = 2;

	check_sliding(&seed, &model->graph, KWS_STEP_SAMPLES / KWS_HOP_SAMPLES);
}

static void test_depthwise(void **state)
{
	check_operator(KWS_OP_DEPTHWISE, ROUNDS);
}

static void test_fully_connected(void **state)
{
	check_operator(KWS_OP_FULLY_CONNECTED, ROUNDS);
}

static void test_add(void **state)
{
	check_operator(KWS_OP_ADD, ROUNDS);
}

static void test_average_pool(void **state)
{
	check_operator(KWS_OP_AVERAGE_POOL, ROUNDS * 3 / 4);
}

static void test_max_pool(void **state)
{
	check_operator(KWS_OP_MAX_POOL, ROUNDS);
}

static void test_mean(void **state)
{
	check_operator(KWS_OP_MEAN, ROUNDS * 3 / 4);
}

/* A convolution to one pixel of one channel for each image, with every weight at -128. */
static void make_extreme_graph(struct kws_graph *graph, int32_t images, int32_t depth,
			       struct kws_slide slide)
{
	static const int32_t bias = 0, multiplier = 1 << 30, shift = -14;
	int8_t *weights = memset(kws_graph_allocate(graph, depth, 1), INT8_MIN, depth);
	struct kws_node node = {
		.op = KWS_OP_CONVOLUTION,
		.input_count = 1,
		.min = INT8_MIN,
		.max = INT8_MAX,
		.weighted = { { slide, slide },
			      weights,
			      depth,
			      &bias,
			      &multiplier,
			      &shift,
			      false,
			      false },
	};

	graph->input = kws_graph_add_tensor(graph, KWS_INT8, kws_image_shape(images, 1, 1, depth));
	node.inputs[0] = graph->input;
	node.output = kws_graph_add_tensor(graph, KWS_INT8, kws_image_shape(images, 1, 1, 1));
	assert_true(kws_graph_add_node(graph, &node) && kws_graph_finish(graph, node.output));
}

/* A partial sum that is too narrow overflows at one of these lengths. */
static void test_largest_products_at_every_length(void **state)
{
	int8_t input[200];

	memset(input, INT8_MIN, sizeof(input));
	for (int depth = 1; depth <= (int)sizeof(input); depth++) {
		struct kws_graph graph = { 0 };

		make_extreme_graph(&graph, 1, depth, (struct kws_slide){ 1, 1, 1, 0, 0 });
		assert_true(compare_sets(&graph, input, depth));
		kws_graph_clear(&graph);
	}
}

/* One product for each of many images, each in a sea of padding that a stride steps over. */
static void test_a_stage_far_larger_than_the_work_stays_plain(void **state)
{
	const struct kws_slide sparse = { .size = 1, .stride = 500, .dilation = 1, .after = 400 };
	const int8_t input[1000] = { 0 };
	struct kws_graph graph = { 0 };

	make_extreme_graph(&graph, sizeof(input), 1, sparse);
	assert_false(compare_sets(&graph, input, 0));
	kws_graph_clear(&graph);
}

/* Whether the sets take over the sum of 40 input bytes and the first @count of them. */
static bool takes_add(int32_t count, bool constant)
{
	const struct kws_factor half = { 1 << 30, 0 }, back = { 1 << 30, 2 - KWS_ADD_HEADROOM };
	const struct kws_shape shape = { 1, { 40 } };
	struct kws_graph graph = { 0 };
	uint64_t seed = 1;
	int8_t input[40];
	bool tuned;

	for (size_t i = 0; i < sizeof(input); i++)
		input[i] = (int8_t)random_between(&seed, -50, 50);
	graph.input = kws_graph_add_tensor(&graph, KWS_INT8, shape);

	const struct kws_node slice = {
		.op = KWS_OP_SLICE,
		.input_count = 1,
		.inputs = { graph.input },
		.output =
			kws_graph_add_tensor(&graph, KWS_INT8, (struct kws_shape){ 1, { count } }),
		.slice = { .step = { 1 }, .size = { count } },
	};
	const struct kws_node add = {
		.op = KWS_OP_ADD,
		.input_count = 2,
		.inputs = { graph.input, slice.output },
		.output = kws_graph_add_tensor(&graph, KWS_INT8, shape),
		.min = INT8_MIN,
		.max = INT8_MAX,
		.add = { .first = half, .second = half, .output = back },
	};

	if (constant)
		slice.output->constant = input;
	else
		assert_true(kws_graph_add_node(&graph, &slice));
	assert_true(kws_graph_add_node(&graph, &add) && kws_graph_finish(&graph, add.output));
	tuned = compare_sets(&graph, input, count);
	kws_graph_clear(&graph);
	return tuned;
}

static void test_an_add_that_broadcasts_or_reads_a_constant_stays_plain(void **state)
{
	assert_true(takes_add(40, false));
	assert_false(takes_add(1, false));
	assert_false(takes_add(40, true));
}

/* The form of scaling.h, in plain arithmetic. */
static int64_t scale_by_terms(int64_t sum, const int32_t terms[KWS_SCALING_TERMS])
{
	int64_t product = sum * (INT64_C(1) << terms[KWS_LEFT]) * terms[KWS_MULTIPLIER];
	int64_t high = (product + (int64_t)terms[KWS_NUDGE] * KWS_NUDGE_UNIT) >> 32;

	return (high + (sum < 0 ? terms[KWS_AWAY] : 0)) >> terms[KWS_RIGHT];
}

/* Whatever is accepted is exact, up to the ends of the range that no random layer reaches. */
static void test_scaling_at_its_bounds(void **state)
{
	uint64_t seed = 1;
	int accepted = 0;

	for (int round = 0; round < 100000; round++) {
		struct kws_factor factor = { (int32_t)(random_next(&seed) >> 1),
					     random_between(&seed, KWS_MIN_SHIFT, 8) };
		int32_t bound = INT32_MAX >> random_between(&seed, 0, 12), terms[KWS_SCALING_TERMS];
		int32_t sums[] = { bound, -bound, (int32_t)random_next(&seed) % bound };
		enum kws_rounding rounding = round % 3;

		if (!kws_factor_fits(factor, bound) ||
		    !kws_scaling_find(factor, rounding, bound, terms))
			continue;
		accepted++;
		assert_true((int64_t)bound << terms[KWS_LEFT] <= INT32_MAX);
		for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
			int64_t result = scale_by_terms(sums[i], terms);

			if (rounding == KWS_ROUND_ONCE)
				assert_int_equal(result, kws_scale_once(sums[i], factor));
			else if (rounding == KWS_ROUND_TWICE || sums[i] >= 0)
				assert_int_equal(result, kws_scale_twice(sums[i], factor));
			else
				assert_true(result <= 0);
		}
	}
	assert_in_range(accepted, 80000, 100000);
}

/* Emulation is slow, so that set takes one clip in fifty. */
static void test_mlperf_scores(void **state)
{
	const size_t record = KWS_ROWS * KWS_MFCC_COLUMNS, classes = 12;
	CLEANUP(kws_model_free)
	struct kws_model *model =
		kws_model_inspect(shared_path("reference/kws_ref_model.tflite"), NULL);
	struct kws_kernels sets[MAX_SETS];
	size_t count = list_tuned_sets(sets), size;
	CLEANUP(free) int8_t *scores = shared_read("mlperf/official.tflite-scores", &size);
	CLEANUP(free) int8_t *features = shared_read("mlperf/official.features", &size);

	assert_int_equal(size, 1000 * record);
	for (size_t i = 0; i < count; i++) {
		struct runner runner = start(&model->graph, sets[i].network);

		for (size_t clip = 0; clip < 1000; clip += sets[i].frontend ? 1 : 50)
			assert_memory_equal(
				kws_instance_run(runner.instance, features + clip * record),
				scores + clip * classes, classes);
		dispose(runner);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_convolution),
		cmocka_unit_test(test_windows_that_overlap),
		cmocka_unit_test(test_windows_of_the_built_in_model),
		cmocka_unit_test(test_depthwise),
		cmocka_unit_test(test_fully_connected),
		cmocka_unit_test(test_add),
		cmocka_unit_test(test_average_pool),
		cmocka_unit_test(test_max_pool),
		cmocka_unit_test(test_mean),
		cmocka_unit_test(test_largest_products_at_every_length),
		cmocka_unit_test(test_a_stage_far_larger_than_the_work_stays_plain),
		cmocka_unit_test(test_an_add_that_broadcasts_or_reads_a_constant_stays_plain),
		cmocka_unit_test(test_scaling_at_its_bounds),
		cmocka_unit_test(test_mlperf_scores),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
