// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "network/arena.h"

#include <stdlib.h>

#include "network/operator.h"

struct block {
	size_t offset, bytes; /* a view's offset is within its owner */
	int last_reader;
	struct block *owner; /* itself, unless it is a view */
	struct block *next;  /* among the live blocks, by offset */
};

static void own(struct block *block, const struct kws_tensor *tensor)
{
	block->owner = block;
	block->bytes = (kws_tensor_bytes(tensor) + 2 * (size_t)KWS_ARENA_ALIGNMENT - 1) /
		       KWS_ARENA_ALIGNMENT * KWS_ARENA_ALIGNMENT;
}

static void keep_until(struct block *block, int reader)
{
	if (block->last_reader < reader)
		block->last_reader = reader;
}

/* Makes the node's output a view, if it can be one. */
static bool borrow(const struct kws_graph *graph, struct block *blocks, const struct kws_node *node)
{
	struct block *block = &blocks[kws_arena_slot(graph, node->output)];
	const struct block *source = &blocks[kws_arena_slot(graph, node->inputs[0])];
	struct kws_stripes stripes;

	if (node->inputs[0]->constant || !kws_node_stripes(node, &stripes) || stripes.count > 1)
		return false;
	if (block->last_reader == graph->node_count &&
	    source->owner < blocks + graph->variable_count)
		return false;
	block->owner = source->owner;
	block->offset = source->offset + stripes.start;
	keep_until(block->owner, block->last_reader);
	return true;
}

static void measure(const struct kws_graph *graph, struct block *blocks)
{
	own(&blocks[kws_arena_slot(graph, graph->input)], graph->input);
	keep_until(&blocks[kws_arena_slot(graph, graph->output)], graph->node_count);
	for (int i = 0; i < graph->variable_count; i++) {
		const struct kws_variable *variable = &graph->variables[i];

		own(&blocks[i], variable->value);
		keep_until(&blocks[i], graph->node_count);
		if (variable->next && !variable->next->constant)
			keep_until(&blocks[kws_arena_slot(graph, variable->next)],
				   graph->node_count);
	}
	for (int i = 0; i < graph->node_count; i++) {
		const struct kws_node *node = &graph->nodes[i];

		if (!borrow(graph, blocks, node))
			own(&blocks[kws_arena_slot(graph, node->output)], node->output);
		for (int j = 0; j < node->input_count; j++)
			if (!node->inputs[j]->constant)
				keep_until(blocks[kws_arena_slot(graph, node->inputs[j])].owner, i);
	}
}

/* Puts the block that a node writes in the lowest gap that holds it. */
static void place(struct block **live, struct block *block, int node)
{
	struct block **link = live;

	while (*link) {
		struct block *other = *link;

		if (other->last_reader < node) {
			*link = other->next;
			continue;
		}
		if (other->offset >= block->offset + block->bytes)
			break;
		block->offset = other->offset + other->bytes;
		link = &other->next;
	}
	block->next = *link;
	*link = block;
}

const char *kws_arena_plan(const struct kws_graph *graph, struct kws_arena_plan *plan)
{
	int first_node = graph->variable_count + 1, slots = first_node + graph->node_count;
	struct block *blocks = calloc(slots, sizeof(*blocks)), *live = NULL;
	const char *problem = NULL;

	*plan = (struct kws_arena_plan){ .offsets = calloc(slots, sizeof(*plan->offsets)) };
	if (blocks && plan->offsets)
		measure(graph, blocks);
	else
		problem = kws_out_of_memory;

	for (int slot = 0; slot < slots && !problem; slot++) {
		struct block *block = &blocks[slot];

		if (block->owner == block)
			place(&live, block, slot - first_node);
		else
			block->offset += block->owner->offset;
		plan->offsets[slot] = block->offset;
		if (block->offset + block->bytes > plan->bytes)
			plan->bytes = block->offset + block->bytes;
		if (plan->bytes > (size_t)KWS_MAX_ACTIVATION_MIB << 20)
			problem = "the model's activations pass the limit of " KWS_TEXT(
				KWS_MAX_ACTIVATION_MIB) " MiB";
	}
	free(blocks);
	if (problem) {
		free(plan->offsets);
		plan->offsets = NULL;
	}
	return problem;
}

/* No other node's output overlaps its input. */
bool kws_arena_is_view(const struct kws_graph *graph, const struct kws_arena_plan *plan,
		       const struct kws_node *node)
{
	const struct kws_tensor *input = node->inputs[0];

	return !input->constant && plan->offsets[kws_arena_slot(graph, node->output)] -
						   plan->offsets[kws_arena_slot(graph, input)] <
					   kws_tensor_bytes(input);
}
