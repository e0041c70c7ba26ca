// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * TOSA spells one quantised operator as several. This puts them together again, so that they get
 * the same kernels as from TFLite. A rewrite changes the last node of a group, and what is no
 * longer read is dropped at the end.
 */
#include "model/tosa/tosa.h"
#include "network/operator.h"

struct fusion {
	struct kws_loader *loader;
	struct kws_node *nodes;
	int *readers; /* of each node's output */
};

/* The node that writes a tensor, if it has but one reader. */
static struct kws_node *private_producer(const struct fusion *fusion,
					 const struct kws_tensor *tensor)
{
	return tensor->producer >= 0 && fusion->readers[tensor->producer] == 1 ?
		       &fusion->nodes[tensor->producer] :
		       NULL;
}

/* The node that computes what only this one reads, looking through reshapes. */
static struct kws_node *origin_of(const struct fusion *fusion, const struct kws_node *node)
{
	struct kws_node *origin = private_producer(fusion, node->inputs[0]);

	while (origin && origin->op == KWS_OP_RESHAPE)
		origin = private_producer(fusion, origin->inputs[0]);
	return origin;
}

/* Has the node before this one write this one's output, in its place. */
static void absorb(const struct fusion *fusion, struct kws_node *node)
{
	struct kws_tensor *output = node->output;

	*node = fusion->nodes[node->inputs[0]->producer];
	node->output = output;
}

static void fuse_clamp(const struct fusion *fusion, struct kws_node *clamp)
{
	struct kws_node *origin = origin_of(fusion, clamp);

	if (!origin || !kws_operator(origin->op)->clamps || origin->output->type != KWS_INT8 ||
	    (origin->op == KWS_OP_RESCALE && origin->rescale.output_unsigned))
		return;
	origin->min = kws_clamp(origin->min, clamp->min, clamp->max);
	origin->max = kws_clamp(origin->max, clamp->min, clamp->max);
	absorb(fusion, clamp);
}

static bool fuse_into_weighted(const struct fusion *fusion, struct kws_node *rescale,
			       struct kws_node *origin)
{
	int32_t channels = kws_shape_last(&origin->output->shape);
	bool per_channel = rescale->rescale.per_channel;

	if (origin->output->type != KWS_INT32 ||
	    (per_channel && kws_shape_last(&rescale->output->shape) != channels))
		return true;

	int32_t *multipliers = kws_loader_allocate(fusion->loader, channels, sizeof(*multipliers));
	int32_t *shifts = kws_loader_allocate(fusion->loader, channels, sizeof(*shifts));
	struct kws_node fused = *origin;

	if (!multipliers || !shifts)
		return false;

	for (int32_t i = 0; i < channels; i++) {
		multipliers[i] = rescale->rescale.factors[per_channel ? i : 0].multiplier;
		shifts[i] = rescale->rescale.factors[per_channel ? i : 0].shift;
	}
	fused.weighted.multipliers = multipliers;
	fused.weighted.shifts = shifts;
	fused.weighted.round_once = rescale->rescale.rounding == KWS_RESCALE_ONCE;
	fused.output_zero = rescale->output_zero;
	fused.min = rescale->min;
	fused.max = rescale->max;

	/* A sum that a left shift could take past 32 bits stays with RESCALE, which has 64. */
	fused.output->type = KWS_INT8;
	if (kws_node_check(&fused)) {
		fused.output->type = KWS_INT32;
		return true;
	}
	*origin = fused;
	for (const struct kws_node *node = rescale; node != origin;
	     node = private_producer(fusion, node->inputs[0]))
		node->inputs[0]->type = KWS_INT8;
	absorb(fusion, rescale);
	return true;
}

static bool is_plain_rescale(const struct kws_node *node)
{
	return node && node->op == KWS_OP_RESCALE && !node->rescale.per_channel &&
	       !node->rescale.input_unsigned;
}

/*
 * If one or two RESCALEs widen an INT8 tensor to this addend just as a quantised add would, for all
 * 256 values, returns the first of them and the add's factor.
 */
static const struct kws_node *
widening_of(const struct fusion *fusion, const struct kws_tensor *addend, struct kws_factor *factor)
{
	const struct kws_node *last = private_producer(fusion, addend), *first = last;

	if (!is_plain_rescale(last))
		return NULL;
	*factor = last->rescale.factors[0];
	if (last->inputs[0]->type == KWS_INT8)
		factor->shift -= KWS_ADD_HEADROOM;
	else
		first = private_producer(fusion, last->inputs[0]);
	if (!is_plain_rescale(first) || first->inputs[0]->type != KWS_INT8 ||
	    first->rescale.output_unsigned || !kws_factor_valid(*factor))
		return NULL;

	for (int32_t byte = INT8_MIN; byte <= INT8_MAX; byte++) {
		int32_t wide = kws_rescale_value(first, byte, 0);

		if (kws_scale_twice((byte - first->input_zero) * (1 << KWS_ADD_HEADROOM),
				    *factor) !=
		    (first == last ? wide : kws_rescale_value(last, wide, 0)))
			return NULL;
	}
	return first;
}

static void fuse_add(const struct fusion *fusion, struct kws_node *rescale,
		     const struct kws_node *sum)
{
	struct kws_node add = *rescale;

	if (sum->output != rescale->inputs[0] || sum->output->type != KWS_INT32 ||
	    !is_plain_rescale(rescale) || rescale->rescale.rounding != KWS_RESCALE_TWICE)
		return;
	add.add = (struct kws_add){ .output = rescale->rescale.factors[0],
				    .subtract = sum->integer.op == KWS_INTEGER_SUBTRACT };

	const struct kws_node *first = widening_of(fusion, sum->inputs[0], &add.add.first);
	const struct kws_node *second = widening_of(fusion, sum->inputs[1], &add.add.second);

	if (!first || !second)
		return;
	add.op = KWS_OP_ADD;
	add.input_count = 2;
	add.inputs[0] = first->inputs[0];
	add.inputs[1] = second->inputs[0];
	add.input_zero = first->input_zero;
	add.add.second_zero = second->input_zero;
	if (!kws_node_check(&add))
		*rescale = add;
}

static bool fuse_rescale(const struct fusion *fusion, struct kws_node *rescale)
{
	struct kws_node *origin = origin_of(fusion, rescale);

	if (!origin || rescale->output->type != KWS_INT8 || rescale->rescale.output_unsigned ||
	    rescale->rescale.rounding == KWS_RESCALE_IN_FLOAT)
		return true;
	if (kws_node_is_weighted(origin))
		return fuse_into_weighted(fusion, rescale, origin);
	if (origin->op != KWS_OP_INTEGER)
		return true;
	if (origin->integer.op == KWS_INTEGER_ADD || origin->integer.op == KWS_INTEGER_SUBTRACT) {
		fuse_add(fusion, rescale, origin);
		return true;
	}
	return tosa_fuse_softmax(fusion->loader, rescale);
}

/* TOSA 1.x has no fully connected operator, and convolves a single pixel instead. */
static void name_fully_connected(struct kws_node *node)
{
	int32_t depth = kws_shape_last(&node->inputs[0]->shape),
		channels = kws_shape_last(&node->output->shape);
	int32_t batch = node->output->shape.dims[KWS_AXIS_BATCH];
	const struct kws_window *window = &node->weighted.window;

	if (node->inputs[0]->count == batch * depth && node->output->count == batch * channels &&
	    window->rows.size * window->columns.size == 1 && !window->rows.before &&
	    !window->columns.before)
		node->op = KWS_OP_FULLY_CONNECTED;
}

bool tosa_fuse(struct kws_loader *loader)
{
	struct kws_graph *graph = loader->graph;
	CLEANUP(free) int *readers = kws_alloc(graph->node_count, sizeof(*readers), loader->error);
	const struct fusion fusion = { loader, graph->nodes, readers };
	const struct kws_node *end = graph->nodes + graph->node_count;

	if (!readers)
		return false;
	for (const struct kws_node *node = graph->nodes; node < end; node++)
		for (int i = 0; i < node->input_count; i++)
			if (node->inputs[i]->producer >= 0)
				readers[node->inputs[i]->producer]++;

	for (struct kws_node *node = graph->nodes; node < end; node++) {
		if (node->op == KWS_OP_CONVOLUTION)
			name_fully_connected(node);
		else if (node->op == KWS_OP_CLAMP)
			fuse_clamp(&fusion, node);
		else if (node->op == KWS_OP_RESCALE && !fuse_rescale(&fusion, node))
			return false;
	}
	return kws_loader_finish(loader, graph->output);
}
