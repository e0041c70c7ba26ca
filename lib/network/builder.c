// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Builds a graph node by node, and has each operator check its node as it is added. */
#include "network/graph.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "network/operator.h"
#include "util/macros.h"

struct kws_allocation {
	struct kws_allocation *next;
	bool spare;
	max_align_t data[];
};

const char kws_out_of_memory[] = "out of memory";

int kws_problem_code(const char *problem)
{
	return problem == kws_out_of_memory ? ENOMEM : EINVAL;
}

static bool refuse(struct kws_graph *graph, const char *problem)
{
	graph->problem = problem;
	return false;
}

void kws_graph_clear(struct kws_graph *graph)
{
	while (graph->allocations) {
		struct kws_allocation *next = graph->allocations->next;

		free(graph->allocations);
		graph->allocations = next;
	}
	free(graph->nodes);
	*graph = (struct kws_graph){ 0 };
}

void *kws_graph_allocate(struct kws_graph *graph, size_t count, size_t size)
{
	size_t room = ((size_t)KWS_MAX_CONSTANT_MIB << 20) - graph->allocated_bytes;

	if (count > room / size) {
		refuse(graph, "the model's constants pass the limit of " KWS_TEXT(
				      KWS_MAX_CONSTANT_MIB) " MiB");
		return NULL;
	}

	struct kws_allocation *allocation = calloc(1, sizeof(*allocation) + count * size);

	if (!allocation) {
		refuse(graph, kws_out_of_memory);
		return NULL;
	}
	allocation->next = graph->allocations;
	graph->allocations = allocation;
	graph->allocated_bytes += count * size;
	return allocation->data;
}

/* @data must start an allocation, as every constant does that is not borrowed from the file. */
static void mark_spare(const void *data, bool spare)
{
	if (data)
		((struct kws_allocation *)((char *)data - offsetof(struct kws_allocation, data)))
			->spare = spare;
}

static void keep_constant(const struct kws_graph *graph, enum kws_type type, const void *data)
{
	if (!graph->borrows_file || type != KWS_INT8)
		mark_spare(data, false);
}

static void keep_what_is_read(const struct kws_graph *graph)
{
	for (const struct kws_node *node = graph->nodes; node < graph->nodes + graph->node_count;
	     node++) {
		for (int i = 0; i < node->input_count; i++)
			keep_constant(graph, node->inputs[i]->type, node->inputs[i]->constant);
		if (kws_node_is_weighted(node)) {
			keep_constant(graph, KWS_INT8, node->weighted.weights);
			keep_constant(graph, KWS_INT32, node->weighted.biases);
		}
		if (node->op == KWS_OP_TABLE)
			keep_constant(graph, node->table->type, node->table->constant);
	}
	for (int i = 0; i < graph->variable_count; i++) {
		const struct kws_variable *variable = &graph->variables[i];

		keep_constant(graph, variable->value->type, variable->start);
		if (variable->next)
			keep_constant(graph, variable->next->type, variable->next->constant);
	}
}

void kws_graph_drop_weights(struct kws_graph *graph, const bool unread[KWS_MAX_NODES])
{
	for (int i = 0; i < graph->node_count; i++) {
		struct kws_weighted *weighted = &graph->nodes[i].weighted;

		if (!unread[i])
			continue;
		mark_spare(TAKE(weighted->biases), true);
		mark_spare(TAKE(weighted->multipliers), true);
		mark_spare(TAKE(weighted->shifts), true);
		if (!graph->borrows_file)
			mark_spare(TAKE(weighted->weights), true);
	}
	keep_what_is_read(graph);

	for (struct kws_allocation **link = &graph->allocations; *link;) {
		struct kws_allocation *allocation = *link;

		if (allocation->spare) {
			*link = allocation->next;
			free(allocation);
		} else {
			link = &allocation->next;
		}
	}
}

struct kws_tensor *kws_graph_add_tensor(struct kws_graph *graph, enum kws_type type,
					struct kws_shape shape)
{
	int64_t count = 1;

	for (int axis = 0; axis < shape.rank; axis++) {
		if (shape.dims[axis] < 1) {
			refuse(graph,
			       "a dimension is empty or dynamic; export the model with fixed shapes");
			return NULL;
		}
		count *= shape.dims[axis];
		if (count > KWS_MAX_ELEMENTS) {
			refuse(graph, "it passes the limit of " KWS_TEXT(
					      KWS_MAX_ELEMENTS) " elements in a tensor");
			return NULL;
		}
	}

	struct kws_tensor *tensor = kws_graph_allocate(graph, 1, sizeof(*tensor));

	if (tensor)
		*tensor = (struct kws_tensor){
			.type = type, .shape = shape, .count = (int32_t)count, .producer = -1
		};
	return tensor;
}

struct kws_tensor *kws_graph_add_variable(struct kws_graph *graph, const struct kws_tensor *start)
{
	struct kws_tensor *value = NULL;

	if (!graph->variables)
		graph->variables =
			kws_graph_allocate(graph, KWS_MAX_VARIABLES, sizeof(*graph->variables));
	graph->state_bytes += kws_tensor_bytes(start);
	if (!start->constant)
		refuse(graph, "its starting value is not a constant");
	else if (graph->variable_count == KWS_MAX_VARIABLES)
		refuse(graph,
		       "the model passes the limit of " KWS_TEXT(KWS_MAX_VARIABLES) " variables");
	else if (graph->state_bytes > (size_t)KWS_MAX_STATE_MIB << 20)
		refuse(graph,
		       "the model's state passes the limit of " KWS_TEXT(KWS_MAX_STATE_MIB) " MiB");
	else if (graph->variables)
		value = kws_graph_add_tensor(graph, start->type, start->shape);
	if (value) {
		graph->variables[graph->variable_count++] =
			(struct kws_variable){ .value = value, .start = start->constant };
		value->variable = graph->variable_count;
	}
	return value;
}

bool kws_graph_assign(struct kws_graph *graph, const struct kws_tensor *variable,
		      const struct kws_tensor *next)
{
	if (next->variable || !kws_graph_has_value(graph, next))
		return refuse(graph, "nothing computes its next value");
	if (next->type != variable->type || !kws_shape_equal(&next->shape, &variable->shape))
		return refuse(graph, "its next value has another type or shape");
	graph->variables[variable->variable - 1].next = next;
	return true;
}

bool kws_graph_has_value(const struct kws_graph *graph, const struct kws_tensor *tensor)
{
	return tensor->constant || tensor->variable || tensor->producer >= 0 ||
	       tensor == graph->input;
}

/* Checks the node by itself and charges its work to the graph. */
static bool admit(struct kws_graph *graph, const struct kws_node *node)
{
	const char *problem = kws_node_check(node);

	if (problem)
		return refuse(graph, problem);
	graph->work += kws_node_work(node);
	if (graph->work > KWS_MAX_WORK_MILLIONS * UINT64_C(1000000))
		return refuse(graph, "the model passes the limit of " KWS_TEXT(
					     KWS_MAX_WORK_MILLIONS) " million operations a run");
	return true;
}

static bool make_room(struct kws_graph *graph)
{
	if (graph->node_count == KWS_MAX_NODES)
		return refuse(graph, "the model passes the limit of " KWS_TEXT(
					     KWS_MAX_NODES) " operators");
	if (graph->node_count < graph->node_capacity)
		return true;

	int capacity = graph->node_capacity ? 2 * graph->node_capacity : 16;
	struct kws_node *nodes = realloc(graph->nodes, (size_t)capacity * sizeof(*nodes));

	if (!nodes)
		return refuse(graph, kws_out_of_memory);
	graph->nodes = nodes;
	graph->node_capacity = capacity;
	return true;
}

static bool fold(struct kws_graph *graph, const struct kws_node *node)
{
	const void *inputs[KWS_MAX_NODE_INPUTS];
	void *result = kws_graph_allocate(graph, kws_tensor_bytes(node->output), 1);

	if (!result)
		return false;
	for (int i = 0; i < node->input_count; i++)
		inputs[i] = node->inputs[i]->constant;
	kws_operator(node->op)->run(node, inputs, result);
	node->output->constant = result;
	return true;
}

bool kws_graph_add_node(struct kws_graph *graph, const struct kws_node *node)
{
	bool constant = true;

	if (!admit(graph, node))
		return false;
	for (int i = 0; i < node->input_count; i++) {
		if (!kws_graph_has_value(graph, node->inputs[i]))
			return refuse(graph, "it reads a tensor that nothing has written");
		constant = constant && node->inputs[i]->constant;
	}
	if (kws_graph_has_value(graph, node->output))
		return refuse(graph, "it writes a tensor that already has a value");
	if (constant)
		return fold(graph, node);
	if (!make_room(graph))
		return false;
	node->output->producer = graph->node_count;
	graph->nodes[graph->node_count++] = *node;
	return true;
}

bool kws_graph_prepend_node(struct kws_graph *graph, const struct kws_node *node)
{
	if (!admit(graph, node) || !make_room(graph))
		return false;
	memmove(graph->nodes + 1, graph->nodes, (size_t)graph->node_count++ * sizeof(*node));
	graph->nodes[0] = *node;
	graph->input = node->inputs[0];
	for (int i = 0; i < graph->node_count; i++)
		graph->nodes[i].output->producer = i;
	return true;
}

bool kws_graph_finish(struct kws_graph *graph, struct kws_tensor *output)
{
	bool needed[KWS_MAX_NODES] = { false };
	int kept = 0;

	if (!graph->input || graph->input->constant || output->producer < 0)
		return refuse(graph, "no operator computes the output from the input");
	needed[output->producer] = true;
	for (int i = 0; i < graph->variable_count; i++) {
		const struct kws_tensor *next = graph->variables[i].next;

		if (next && next->producer >= 0)
			needed[next->producer] = true;
	}
	for (int i = graph->node_count - 1; i >= 0; i--) {
		const struct kws_node *node = &graph->nodes[i];

		for (int j = 0; needed[i] && j < node->input_count; j++)
			if (node->inputs[j]->producer >= 0)
				needed[node->inputs[j]->producer] = true;
	}
	for (int i = 0; i < graph->node_count; i++) {
		graph->nodes[i].output->producer = needed[i] ? kept : -1;
		if (needed[i])
			graph->nodes[kept++] = graph->nodes[i];
	}
	graph->node_count = kept;
	graph->output = output;
	return true;
}
