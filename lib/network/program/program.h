/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A program is a graph made ready to run: a kernel for each node, and the weights packed for it.
 * It never changes, so any number of instances share it, from any threads.
 *
 * An instance is all that running writes: the activations, the kernels' scratch and the graph's
 * variables. Only its constructor allocates.
 */
#ifndef KWS_PROGRAM_PROGRAM_H
#define KWS_PROGRAM_PROGRAM_H

#include "kws.h"
#include "network/graph.h"
#include "util/macros.h"

struct kws_network_kernels;
struct kws_program;
struct kws_tuning;
struct kws_instance;

/* With the fastest kernels of this CPU. The graph is finished, and outlives the program. */
struct kws_program *kws_program_new(const struct kws_graph *graph, struct kws_error *error);
/* With the given kernels, or with the plain ones if @kernels is NULL. */
struct kws_program *kws_program_new_with(const struct kws_graph *graph,
					 const struct kws_network_kernels *kernels,
					 struct kws_error *error);
void kws_program_free(struct kws_program *program);

const struct kws_graph *kws_program_get_graph(const struct kws_program *program);
/* Of the node of this index. It is all zeros if that runs on its plain kernel. */
const struct kws_tuning *kws_program_get_tuning(const struct kws_program *program, int node);

/* Frees the weights in its @graph that it has packed. No other program can then be made of that. */
void kws_program_drop_packed_weights(const struct kws_program *program, struct kws_graph *graph);

/* The program outlives the instance. */
struct kws_instance *kws_instance_new(const struct kws_program *program, struct kws_error *error);
void kws_instance_free(struct kws_instance *instance);

/* Gives each variable its starting value, as in a new instance. */
void kws_instance_reset(struct kws_instance *instance);

/* Takes the bytes of the graph's input. Returns those of its output, valid until the next run. */
const void *kws_instance_run(struct kws_instance *instance, const void *input);

/* For a caller that runs the nodes before the @first itself, and then has the rest run. */
const void *kws_instance_resume(struct kws_instance *instance, int first);
void *kws_instance_get_room(struct kws_instance *instance, const struct kws_tensor *tensor);
void *kws_instance_get_scratch(struct kws_instance *instance);

/* Sees a node's output while it is fresh; a later node may reuse its room. Views are not seen. */
typedef void kws_node_observer(const struct kws_node *node, const void *output, void *userdata);

const void *kws_instance_run_observed(struct kws_instance *instance, const void *input,
				      kws_node_observer *observe, void *userdata);

DEFINE_CLEANUP(struct kws_program *, kws_program_free)
DEFINE_CLEANUP(struct kws_instance *, kws_instance_free)

#endif
