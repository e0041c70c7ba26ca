// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Instances of one program, their state, and the slices that are views or plain copies. */
#include <string.h>

#include "model/model.h"
#include "model/shipped.h"
#include "network/operator.h"
#include "network/program/program.h"
#include "support.h"

#define SCOPED_GRAPH(name) __attribute__((cleanup(kws_graph_clear))) struct kws_graph name = { 0 }

static struct kws_tensor *bytes(struct kws_graph *graph, int32_t count)
{
	return kws_graph_add_tensor(graph, KWS_INT8, (struct kws_shape){ 1, { count } });
}

/* Takes a byte, and gives the last four. The three before the first are "abc". */
static void make_delay_line(struct kws_graph *graph)
{
	struct kws_tensor *start = bytes(graph, 3), *past;

	start->constant = "abc";
	graph->input = bytes(graph, 1);
	past = kws_graph_add_variable(graph, start);

	const struct kws_node line = { .op = KWS_OP_CONCATENATE,
				       .input_count = 2,
				       .inputs = { past, graph->input },
				       .output = bytes(graph, 4) };
	const struct kws_node newest = { .op = KWS_OP_SLICE,
					 .input_count = 1,
					 .inputs = { line.output },
					 .output = bytes(graph, 3),
					 .slice = {
						 .start = { 1 }, .step = { 1 }, .size = { 3 } } };

	assert_true(kws_graph_add_node(graph, &line) && kws_graph_add_node(graph, &newest));
	assert_false(kws_graph_assign(graph, past, line.output));
	assert_true(kws_graph_assign(graph, past, newest.output));
	assert_true(kws_graph_finish(graph, line.output));
}

static void test_each_instance_has_its_own_state_until_a_reset(void **state)
{
	SCOPED_GRAPH(graph);

	make_delay_line(&graph);

	CLEANUP(kws_program_free) struct kws_program *program = kws_program_new(&graph, NULL);
	CLEANUP(kws_instance_free) struct kws_instance *one = kws_instance_new(program, NULL);
	CLEANUP(kws_instance_free) struct kws_instance *other = kws_instance_new(program, NULL);

	assert_memory_equal(kws_instance_run(one, "1"), "abc1", 4);
	assert_memory_equal(kws_instance_run(one, "2"), "bc12", 4);
	assert_memory_equal(kws_instance_run(other, "x"), "abcx", 4);
	kws_instance_reset(one);
	assert_memory_equal(kws_instance_run(one, "3"), "abc3", 4);
	assert_memory_equal(kws_instance_run(other, "y"), "bcxy", 4);
}

static struct kws_node make_slice(uint64_t *seed, struct kws_graph *graph)
{
	struct kws_node node = { .op = KWS_OP_SLICE, .input_count = 1 };
	struct kws_shape in = { .rank = random_between(seed, 1, 4) }, out = in;
	enum kws_type type = random_between(seed, KWS_INT8, KWS_INT32);

	for (int axis = 0; axis < in.rank; axis++) {
		int32_t whole = random_between(seed, 1, 5), step = 1, first = 0, size = whole;

		if (random_between(seed, 0, 1)) {
			step = random_between(seed, -1, 2) ?: 1;
			first = random_between(seed, 0, whole - 1);
			size = 1 + random_between(seed, 0,
						  step < 0 ? first : (whole - 1 - first) / step);
		}
		in.dims[axis] = whole;
		out.dims[axis] = node.slice.size[axis] = size;
		node.slice.start[axis] = first;
		node.slice.step[axis] = step;
	}
	node.inputs[0] = graph->input = kws_graph_add_tensor(graph, type, in);
	node.output = kws_graph_add_tensor(graph, type, out);
	assert_true(kws_graph_add_node(graph, &node) && kws_graph_finish(graph, node.output));
	return node;
}

/* Even a plain program has views, so the operator's own kernel is the reference. */
static void test_views_and_copies_equal_the_plain_slice(void **state)
{
	int32_t input[625], expected[ARRAY_SIZE(input)];
	int views = 0, copies = 0;
	uint64_t seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(input); i++)
		input[i] = (int32_t)random_next(&seed);
	for (int round = 0; round < 2000; round++) {
		SCOPED_GRAPH(graph);
		const struct kws_node node = make_slice(&seed, &graph);
		CLEANUP(kws_program_free)
		struct kws_program *program = kws_program_new(&graph, NULL);
		CLEANUP(kws_instance_free)
		struct kws_instance *instance = kws_instance_new(program, NULL);
		struct kws_stripes stripes;

		kws_op_slice.run(&node, (const void *[]){ input }, expected);
		assert_memory_equal(kws_instance_run(instance, input), expected,
				    kws_tensor_bytes(node.output));
		if (kws_node_stripes(&node, &stripes))
			++*(stripes.count == 1 ? &views : &copies);
	}
	assert_in_range(views, 200, 1800);
	assert_in_range(copies, 200, 1800);
}

static void test_weights_stay_in_a_borrowed_file(void **state)
{
	struct kws_model_source file;
	enum kws_file_format format;

	assert_true(kws_shipped_find("commands", &file));
	for (int borrows = 0; borrows <= 1; borrows++) {
		SCOPED_GRAPH(graph);

		graph.borrows_file = borrows;
		assert_int_equal(kws_graph_load(&graph, &format, file.data, file.size, NULL), 0);
		assert_int_equal(graph.allocated_bytes < file.size / 4, borrows);
	}
}

static void test_packed_weights_are_dropped_and_the_scores_stay(void **state)
{
	static int8_t input[49 * 40];
	struct kws_model_source file;
	int8_t scores[2][KWS_MAX_CLASSES] = { 0 };
	int dropped = 0;

	assert_true(kws_shipped_find("commands", &file));
	file.is_static = false;

	CLEANUP(kws_model_free) struct kws_model *model = kws_model_load(&file, NULL);
	struct kws_network *network = kws_network_new(model, NULL);

	kws_network_run(network, input, scores[0]);
	kws_program_drop_packed_weights(model->program, &model->graph);
	kws_network_run(network, input, scores[1]);
	kws_network_free(network);
	assert_memory_equal(scores[0], scores[1], sizeof(scores[0]));
	for (int i = 0; i < model->graph.node_count; i++) {
		const struct kws_node *node = &model->graph.nodes[i];

		dropped += kws_node_is_weighted(node) && !node->weighted.weights;
	}
	assert_true(dropped > 0);
}

static void test_weights_that_something_else_reads_are_kept(void **state)
{
	SCOPED_GRAPH(graph);
	int8_t *weights = kws_graph_allocate(&graph, 4, 1);
	struct kws_tensor constant = { .constant = weights };
	const struct kws_node layer = { .op = KWS_OP_CONVOLUTION, .weighted.weights = weights };
	const struct kws_node readers[] = {
		layer,
		{ .op = KWS_OP_ADD, .input_count = 1, .inputs = { &constant } },
		{ .op = KWS_OP_TABLE, .table = &constant },
	};

	graph.nodes = calloc(graph.node_count = 2, sizeof(layer));
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		graph.nodes[0] = layer;
		graph.nodes[1] = readers[i];
		kws_graph_drop_weights(&graph, (const bool[KWS_MAX_NODES]){ true });
		assert_non_null(graph.allocations);
	}
	graph.nodes[0] = graph.nodes[1] = layer;
	kws_graph_drop_weights(&graph, (const bool[KWS_MAX_NODES]){ true, true });
	assert_null(graph.allocations);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_instance_has_its_own_state_until_a_reset),
		cmocka_unit_test(test_views_and_copies_equal_the_plain_slice),
		cmocka_unit_test(test_weights_stay_in_a_borrowed_file),
		cmocka_unit_test(test_packed_weights_are_dropped_and_the_scores_stay),
		cmocka_unit_test(test_weights_that_something_else_reads_are_kept),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
