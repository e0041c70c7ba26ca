/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Packs a graph's variables and activations into one block, reusing the room of activations that
 * are no longer needed.
 *
 * A node whose output is one unbroken stretch of its input, such as a reshape or the newest rows
 * of a delay line, is a view: its output lies inside its input, and it need not be run.
 *
 * The graph's output and the variables' next values last to the end of a run, and never lie inside
 * a variable. So the variables can then be overwritten in any order.
 */
#ifndef KWS_NETWORK_ARENA_H
#define KWS_NETWORK_ARENA_H

#include "network/graph.h"

/*
 * This many bytes after the end of any tensor may be read. All but views start on this boundary,
 * and their writer may write as far.
 */
#define KWS_ARENA_ALIGNMENT 64

struct kws_arena_plan {
	size_t bytes;
	size_t *offsets; /* by kws_arena_slot(); the caller frees it */
};

/* First come the variables, then the graph's input, then each node's output. */
static inline int kws_arena_slot(const struct kws_graph *graph, const struct kws_tensor *tensor)
{
	return tensor->variable ? tensor->variable - 1 :
				  graph->variable_count + 1 + tensor->producer;
}

/* Returns why the finished graph cannot be laid out, or NULL. */
const char *kws_arena_plan(const struct kws_graph *graph, struct kws_arena_plan *plan);

bool kws_arena_is_view(const struct kws_graph *graph, const struct kws_arena_plan *plan,
		       const struct kws_node *node);

#endif
