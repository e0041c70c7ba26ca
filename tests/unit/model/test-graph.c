// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The graph's proofs and the arena. tests/interop checks the operators against their references. */
#include "support.h"

#include "model/loader.h"
#include "network/arena.h"
#include "network/program/program.h"
#include "network/operator.h"

static struct kws_tensor *vector(struct kws_graph *graph, int32_t count)
{
	return kws_graph_add_tensor(graph, KWS_INT8, (struct kws_shape){ 1, { count } });
}

static void test_rounding(void **state)
{
	const struct kws_factor quarter = { 1 << 30, -1 }, three = { 3 << 29, 2 };

	/* 1.25 goes to 1.5 and on to 2 when it is rounded twice. */
	assert_int_equal(kws_scale_twice(5, quarter), 2);
	assert_int_equal(kws_scale_once(5, quarter), 1);
	assert_int_equal(kws_scale_twice(-6, quarter), -2);
	assert_int_equal(kws_scale_once(-6, quarter), -1);
	assert_int_equal(kws_scale_twice(INT32_MIN, three), 3 * (int64_t)INT32_MIN);
}

static void test_factors_from_reals(void **state)
{
	struct kws_factor almost_one = kws_factor_from_real(1 - 1e-12);

	assert_int_equal(almost_one.multiplier, 1 << 30);
	assert_int_equal(almost_one.shift, 1);
	assert_int_equal(kws_factor_from_real(1e-12).multiplier, 0);
	assert_true(kws_factor_valid(kws_factor_from_real(0)));
	assert_false(kws_factor_valid(kws_factor_from_real(-1)));
	assert_false(kws_factor_valid(kws_factor_from_real(1e12)));
}

static void test_an_index_past_a_list_breaks_the_file(void **state)
{
	static const uint8_t bytes[] = { 1, 2, 3, 4 };
	struct kws_flat_file file = { bytes, sizeof(bytes), false };
	const struct kws_flat_vector list = { &file, bytes + 1, 2, 1 };

	assert_int_equal(kws_flat_int_at(list, 1), 3);
	assert_false(file.broken);
	assert_int_equal(kws_flat_int_at(list, 2), 0);
	assert_true(file.broken);
}

/* Loads one sum, and runs it on the input that drives it furthest. UBSan watches. */
static bool admits(int32_t bias, int32_t shift)
{
	static const int8_t weights[] = { 127, 127 }, worst[] = { 127, 127 };
	const int32_t multiplier = INT32_MAX;
	struct kws_graph graph = {};

	graph.input = vector(&graph, 2);

	const struct kws_node node = {
		.op = KWS_OP_FULLY_CONNECTED,
		.input_count = 1,
		.inputs = { graph.input },
		.output = vector(&graph, 1),
		.input_zero = INT8_MIN,
		.min = INT8_MIN,
		.max = INT8_MAX,
		.weighted = { .weights = weights,
			      .weight_count = 2,
			      .biases = &bias,
			      .multipliers = &multiplier,
			      .shifts = &shift },
	};
	bool admitted = kws_graph_add_node(&graph, &node);

	if (admitted) {
		assert_true(kws_graph_finish(&graph, node.output));

		struct kws_program *program = kws_program_new(&graph, NULL);
		struct kws_instance *instance = kws_instance_new(program, NULL);

		assert_int_equal(*(const int8_t *)kws_instance_run(instance, worst), INT8_MAX);
		kws_instance_free(instance);
		kws_program_free(program);
	} else {
		assert_contains(graph.problem, "could overflow");
	}
	kws_graph_clear(&graph);
	return admitted;
}

static void test_a_sum_is_refused_just_when_it_could_overflow(void **state)
{
	const int32_t products = 2 * 127 * 255;

	assert_true(admits(INT32_MAX - products, 0));
	assert_false(admits(INT32_MAX - products + 1, 0));
	assert_true(admits((INT32_MAX >> 4) - products, 4));
	assert_false(admits((INT32_MAX >> 4) - products + 1, 4));
}

#define IMAGE(rows, columns, channels) kws_image_shape(1, rows, columns, channels)

/* What the checks say of a node whose every input is an INT8 image of 4 by 4 by 2. */
static const char *verdict(struct kws_node node, struct kws_shape shape)
{
	struct kws_graph graph = {};
	const char *problem;

	node.input_count = kws_operator(node.op)->input_count ?: 2;
	node.inputs[0] = node.inputs[1] = kws_graph_add_tensor(&graph, KWS_INT8, IMAGE(4, 4, 2));
	node.output = kws_graph_add_tensor(&graph, KWS_INT8, shape);
	problem = kws_node_check(&node);
	kws_graph_clear(&graph);
	return problem ?: "admitted";
}

#define assert_verdict(part, shape, ...) \
	assert_contains(verdict((struct kws_node){ .op = __VA_ARGS__ }, shape), part)

static const char *slice_rows(int32_t start, int32_t step, int32_t size)
{
	const struct kws_slice slice = { { 0, start }, { 1, step, 1, 1 }, { 1, size, 4, 2 } };

	return verdict((struct kws_node){ .op = KWS_OP_SLICE, .slice = slice }, IMAGE(2, 4, 2));
}

static void test_a_slice_stays_inside_its_input(void **state)
{
	assert_contains(slice_rows(0, 3, 2), "admitted");
	assert_contains(slice_rows(3, -3, 2), "admitted");
	assert_contains(slice_rows(1, 3, 2), "outside");
	assert_contains(slice_rows(2, -3, 2), "outside");
	assert_contains(slice_rows(4, -1, 2), "outside");
	assert_contains(slice_rows(-1, 1, 2), "outside");
	assert_contains(slice_rows(0, 1, 1), "shape");
}

static const char *pool_rows(struct kws_slide rows, struct kws_shape shape)
{
	const struct kws_window window = { rows, { 1, 1, 1, 0, 0 } };

	return verdict((struct kws_node){ .op = KWS_OP_AVERAGE_POOL, .pool.window = window },
		       shape);
}

static void test_every_window_of_a_pool_holds_input(void **state)
{
	assert_contains(pool_rows((struct kws_slide){ 2, 1, 1, 1, 1 }, IMAGE(5, 4, 2)), "admitted");
	assert_contains(pool_rows((struct kws_slide){ 2, 1, 1, 2, 0 }, IMAGE(5, 4, 2)), "padding");
	assert_contains(pool_rows((struct kws_slide){ 2, 1, 1, 0, 2 }, IMAGE(5, 4, 2)), "padding");
	assert_contains(pool_rows((struct kws_slide){ 2, 0, 1, 1, 1 }, IMAGE(5, 4, 2)), "stride");
	assert_contains(pool_rows((struct kws_slide){ 2, 1, 1, 1, 1 }, IMAGE(6, 4, 2)), "shape");
	assert_contains(pool_rows((struct kws_slide){ 2, 1, 1, 1, 1 }, IMAGE(5, 4, 3)), "shape");
	assert_contains(pool_rows((struct kws_slide){ 5, 2, 1, 0, 0 }, IMAGE(1, 4, 2)), "shape");
}

static void test_an_output_follows_from_its_inputs(void **state)
{
	assert_verdict("admitted", IMAGE(4, 2, 4), KWS_OP_TRANSPOSE, .permutation = { 0, 1, 3, 2 });
	assert_verdict("shape", IMAGE(4, 4, 2), KWS_OP_TRANSPOSE, .permutation = { 0, 1, 3, 2 });
	assert_verdict("permutation", IMAGE(4, 4, 2), KWS_OP_TRANSPOSE,
		       .permutation = { 0, 1, 1, 3 });
	assert_verdict("permutation", IMAGE(4, 4, 2), KWS_OP_TRANSPOSE,
		       .permutation = { 0, 1, 2, 4 });

	assert_verdict("admitted", IMAGE(5, 4, 2), KWS_OP_PAD, .pad.before = { 0, 1 });
	assert_verdict("shape", IMAGE(4, 5, 2), KWS_OP_PAD, .pad.before = { 0, 1 });
	assert_verdict("negative", IMAGE(3, 4, 2), KWS_OP_PAD, .pad.after = { 0, -1 });

	assert_verdict("admitted", IMAGE(8, 4, 2), KWS_OP_CONCATENATE, .axis = 1);
	assert_verdict("shape", IMAGE(7, 4, 2), KWS_OP_CONCATENATE, .axis = 1);
	assert_verdict("shape", IMAGE(4, 8, 2), KWS_OP_CONCATENATE, .axis = 1);
	assert_verdict("axis", IMAGE(8, 4, 2), KWS_OP_CONCATENATE, .axis = 4);

	assert_verdict("admitted", IMAGE(1, 4, 2), KWS_OP_MEAN, .reduce.axes = 1 << 1);
	assert_verdict("shape", IMAGE(4, 1, 2), KWS_OP_MEAN, .reduce.axes = 1 << 1);
	assert_verdict("axis", IMAGE(4, 4, 2), KWS_OP_MEAN, .reduce.axes = 1 << 4);

	assert_verdict("admitted", IMAGE(4, 4, 2), KWS_OP_ADD);
	assert_verdict("shape", IMAGE(4, 4, 4), KWS_OP_ADD);
	assert_verdict("shape", IMAGE(4, 4, 4), KWS_OP_MULTIPLY);
	assert_verdict("shape", IMAGE(4, 4, 4), KWS_OP_INTEGER);
	assert_verdict("shape", IMAGE(4, 4, 4), KWS_OP_CLAMP);
	assert_verdict("shape", IMAGE(4, 4, 4), KWS_OP_RESHAPE);
}

/* Tensors of many sizes, each made from any two before it. */
static void grow_tangle(struct kws_graph *graph, uint64_t *seed)
{
	struct kws_tensor *tensors[40] = { vector(graph, 100) };

	graph->input = tensors[0];
	for (int i = 1; i < (int)ARRAY_SIZE(tensors); i++) {
		struct kws_tensor *last = tensors[i - 1],
				  *other = tensors[random_between(seed, 0, i - 1)];
		struct kws_node node = { .op = KWS_OP_CONCATENATE,
					 .input_count = 2,
					 .inputs = { last, other } };
		int32_t count = last->count + other->count;

		if (count > 1000) {
			count = random_between(seed, 1, last->count);
			node.op = KWS_OP_SLICE;
			node.input_count = 1;
			node.slice = (struct kws_slice){ .step = { 1 }, .size = { count } };
		}
		node.output = tensors[i] = vector(graph, count);
		assert_true(kws_graph_add_node(graph, &node));
	}
	assert_true(kws_graph_finish(graph, tensors[ARRAY_SIZE(tensors) - 1]));
}

static size_t end_with_slack(const struct kws_graph *graph, const struct kws_arena_plan *plan,
			     const struct kws_tensor *tensor)
{
	return plan->offsets[kws_arena_slot(graph, tensor)] + kws_tensor_bytes(tensor) +
	       KWS_ARENA_ALIGNMENT;
}

/* No node from its writer up to a reader may write over the tensor or its slack. */
static void assert_untouched(const struct kws_graph *graph, const struct kws_arena_plan *plan,
			     const struct kws_tensor *tensor, int reader)
{
	size_t start = plan->offsets[kws_arena_slot(graph, tensor)];

	for (int i = tensor->producer + 1; i <= reader; i++) {
		const struct kws_tensor *written = graph->nodes[i].output;

		assert_true(end_with_slack(graph, plan, written) <= plan->bytes);
		if (kws_arena_is_view(graph, plan, &graph->nodes[i])) {
			assert_int_equal(graph->nodes[i].op, KWS_OP_SLICE);
			continue;
		}
		assert_int_equal(
			plan->offsets[kws_arena_slot(graph, written)] % KWS_ARENA_ALIGNMENT, 0);
		assert_true(end_with_slack(graph, plan, written) <= start ||
			    end_with_slack(graph, plan, tensor) <=
				    plan->offsets[kws_arena_slot(graph, written)]);
	}
}

static void test_the_arena_reuses_only_dead_tensors(void **state)
{
	uint64_t seed = 1;

	for (int round = 0; round < 200; round++) {
		struct kws_graph graph = {};
		struct kws_arena_plan plan;
		size_t unshared = 0;

		grow_tangle(&graph, &seed);
		assert_null(kws_arena_plan(&graph, &plan));
		for (int i = 0; i < graph.node_count; i++) {
			unshared += kws_tensor_bytes(graph.nodes[i].output) + KWS_ARENA_ALIGNMENT;
			for (int j = 0; j < graph.nodes[i].input_count; j++)
				assert_untouched(&graph, &plan, graph.nodes[i].inputs[j], i);
		}
		assert_true(plan.bytes < unshared);
		free(plan.offsets);
		kws_graph_clear(&graph);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_rounding),
		cmocka_unit_test(test_factors_from_reals),
		cmocka_unit_test(test_an_index_past_a_list_breaks_the_file),
		cmocka_unit_test(test_a_sum_is_refused_just_when_it_could_overflow),
		cmocka_unit_test(test_a_slice_stays_inside_its_input),
		cmocka_unit_test(test_every_window_of_a_pool_holds_input),
		cmocka_unit_test(test_an_output_follows_from_its_inputs),
		cmocka_unit_test(test_the_arena_reuses_only_dead_tensors),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
