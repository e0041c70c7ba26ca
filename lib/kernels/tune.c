// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "kernels/tune.h"

#include <string.h>

#include "kernels/copy.h"
#include "kernels/layer.h"
#include "network/arena.h"
#include "util/error.h"

#define MAX_NARROW_CHANNELS 2

struct tuner {
	const struct kws_network_kernels *kernels;
	struct kws_tuning *tuning; /* of the node at hand */
	size_t packed_bytes, scratch_bytes;
	bool out_of_memory;
};

static void *allocate(struct tuner *tuner, size_t bytes)
{
	size_t whole = roundup(bytes, KWS_ARENA_ALIGNMENT);
	void *memory = aligned_alloc(KWS_ARENA_ALIGNMENT, whole);

	tuner->out_of_memory |= !memory;
	return memory ? memset(memory, 0, whole) : NULL;
}

static void take_over(struct tuner *tuner, kws_tuned_kernel *run, const void *prepared,
		      size_t bytes)
{
	tuner->tuning->prepared = allocate(tuner, bytes);
	if (tuner->tuning->prepared) {
		memcpy(tuner->tuning->prepared, prepared, bytes);
		tuner->tuning->run = run;
	}
}

static void tune_layer(struct tuner *tuner, const struct kws_node *node)
{
	CLEANUP(free) struct kws_layer *layer = NULL;
	struct kws_layer measured;

	if (!kws_layer_measure(&measured, node, tuner->kernels) ||
	    tuner->packed_bytes + measured.bytes > KWS_MAX_PACKED_BYTES)
		return;
	/* A layer that then fails to pack counts too, so the limit also bounds the time. */
	tuner->packed_bytes += measured.bytes;
	layer = allocate(tuner, measured.bytes);
	if (!layer)
		return;
	*layer = measured;
	if (!kws_layer_pack(layer, node, tuner->kernels))
		return;

	tuner->scratch_bytes = MAX(tuner->scratch_bytes, layer->scratch_bytes);
	tuner->tuning->run = layer->thin      ? tuner->kernels->thin :
			     layer->depthwise ? tuner->kernels->depthwise :
						tuner->kernels->convolve;
	tuner->tuning->prepared = TAKE(layer);
}

static void tune_add(struct tuner *tuner, const struct kws_node *node)
{
	const int64_t bound = (int64_t)UINT8_MAX << KWS_ADD_HEADROOM;
	struct kws_tuned_add add;

	if (node->inputs[0]->count == node->output->count &&
	    node->inputs[1]->count == node->output->count &&
	    kws_scaling_find(node->add.first, KWS_ROUND_TWICE, bound, add.first) &&
	    kws_scaling_find(node->add.second, KWS_ROUND_TWICE, bound, add.second) &&
	    kws_scaling_find(node->add.output, KWS_ROUND_TWICE, 2 * bound, add.output))
		take_over(tuner, tuner->kernels->add, &add, sizeof(add));
}

/* @axes has a bit for each axis that is averaged over. They must be neighbours. */
static void tune_average(struct tuner *tuner, const struct kws_node *node, uint32_t axes)
{
	const struct kws_shape *in = &node->inputs[0]->shape;
	struct kws_tuned_average average = { 1, 1, 1 };
	int axis = 0;

	for (; axis < in->rank && !(axes >> axis & 1); axis++)
		average.groups *= in->dims[axis];
	for (; axes >> axis & 1; axis++)
		average.members *= in->dims[axis];
	if (axes >> axis)
		return;
	for (; axis < in->rank; axis++)
		average.channels *= in->dims[axis];
	take_over(tuner, tuner->kernels->average, &average, sizeof(average));
}

static bool pools_whole_axis(const struct kws_node *node, const struct kws_slide *slide, int axis)
{
	return node->output->shape.dims[axis] == 1 &&
	       slide->size - slide->before >= node->inputs[0]->shape.dims[axis];
}

static bool is_narrow(const struct kws_node *node)
{
	return node->op == KWS_OP_FULLY_CONNECTED && node->output->type == KWS_INT8 &&
	       node->output->count <= MAX_NARROW_CHANNELS &&
	       node->output->count == kws_shape_last(&node->output->shape);
}

static void tune_node(struct tuner *tuner, const struct kws_node *node)
{
	struct kws_copy copy;
	size_t copy_bytes = kws_copy_plan(&copy, node);

	if (copy_bytes) {
		take_over(tuner, kws_copy_run, &copy, copy_bytes);
		return;
	}
	/* The other kernels read past the end of an input, and only activations allow that. */
	for (int i = 0; i < node->input_count; i++) {
		if (node->inputs[i]->constant)
			return;
	}

	if (is_narrow(node))
		tuner->tuning->run = tuner->kernels->narrow;
	else if (kws_node_is_weighted(node))
		tune_layer(tuner, node);
	else if (node->op == KWS_OP_ADD)
		tune_add(tuner, node);
	else if (node->op == KWS_OP_MAX_POOL)
		tuner->tuning->run = tuner->kernels->max_pool;
	else if (node->op == KWS_OP_MEAN)
		tune_average(tuner, node, node->reduce.axes);
	else if (node->op == KWS_OP_AVERAGE_POOL &&
		 pools_whole_axis(node, &node->pool.window.rows, KWS_AXIS_ROWS) &&
		 pools_whole_axis(node, &node->pool.window.columns, KWS_AXIS_COLUMNS))
		tune_average(tuner, node, 1 << KWS_AXIS_ROWS | 1 << KWS_AXIS_COLUMNS);
}

int kws_tune(const struct kws_graph *graph, const struct kws_network_kernels *kernels,
	     struct kws_tuning *tunings, size_t *scratch_bytes, struct kws_error *error)
{
	struct tuner tuner = { .kernels = kernels };

	for (int i = 0; i < graph->node_count; i++) {
		tuner.tuning = &tunings[i];
		tune_node(&tuner, &graph->nodes[i]);
	}
	*scratch_bytes = tuner.scratch_bytes;
	return tuner.out_of_memory ? kws_fail(error, ENOMEM, "%m") : 0;
}
