// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "nodes.h"

#include "support.h"

static bool one_in(uint64_t *seed, int times)
{
	return random_between(seed, 1, times) == 1;
}

static int8_t extreme(uint64_t *seed)
{
	return one_in(seed, 2) ? INT8_MIN : INT8_MAX;
}

static int8_t any_byte(uint64_t *seed)
{
	return (int8_t)random_between(seed, INT8_MIN, INT8_MAX);
}

static int8_t zero_point(uint64_t *seed)
{
	return (int8_t)(one_in(seed, 2) ? extreme(seed) : any_byte(seed));
}

void fill_bytes(uint64_t *seed, int8_t *bytes, size_t count)
{
	int kind = random_between(seed, 0, 5);
	int8_t fixed = extreme(seed);

	for (size_t i = 0; i < count; i++)
		bytes[i] = (int8_t)(kind == 0 ? fixed : kind == 1 ? extreme(seed) : any_byte(seed));
}

/* A multiplier with few bits set makes ties, where the ways of rounding differ. */
static struct kws_factor make_factor(uint64_t *seed, int shift)
{
	int32_t multiplier = (int32_t)(random_next(seed) >> 2 | 1 << 30);

	if (one_in(seed, 3))
		multiplier &= 7 << 28;
	else if (one_in(seed, 20))
		multiplier = one_in(seed, 2) ? INT32_MAX : 0;
	return (struct kws_factor){ multiplier, shift };
}

/* The output's size along the axis, or 0 if the window does not fit. */
static int32_t positions(const struct kws_slide *slide, int32_t input)
{
	int32_t travel =
		slide->before + input + slide->after - (slide->size - 1) * slide->dilation - 1;

	return travel < 0 ? 0 : travel / slide->stride + 1;
}

static int32_t make_slide(uint64_t *seed, int32_t input, struct kws_slide *slide)
{
	do {
		slide->size = random_between(seed, 1, one_in(seed, 4) ? 10 : 3);
		slide->stride = one_in(seed, 3) ? random_between(seed, 2, 3) : 1;
		slide->dilation = one_in(seed, 4) ? random_between(seed, 2, 3) : 1;
		slide->before = one_in(seed, 2) ? random_between(seed, 1, 4) : 0;
		slide->after = one_in(seed, 2) ? random_between(seed, 1, 4) : 0;
	} while (!positions(slide, input));
	return positions(slide, input);
}

/* Three wide, with no stride or dilation: chance alone seldom gives the commonest kind of window.
 */
static bool is_usual(const struct kws_window *window, int32_t height)
{
	const struct kws_slide *rows = &window->rows, *columns = &window->columns;

	return rows->size == height && columns->size == 3 &&
	       rows->stride * rows->dilation * columns->stride * columns->dilation == 1;
}

static bool suits_pool(const struct kws_slide *slide)
{
	return slide->dilation == 1 && slide->before < slide->size && slide->after < slide->size;
}

/* Mostly with factors that spread the outputs over their range, since clamping hides faults. */
static void make_weights(uint64_t *seed, struct kws_graph *graph, struct kws_node *node,
			 int32_t taps, int32_t channels)
{
	int8_t *weights = kws_graph_allocate(graph, taps, channels);
	int32_t *biases = kws_graph_allocate(graph, 3 * channels, sizeof(*biases));
	int32_t *multipliers = biases + channels, *shifts = multipliers + channels;
	int taps_bits = 32 - kws_leading_zeros(taps), bias_bits = one_in(seed, 8) ? 29 : 13;
	bool faint = one_in(seed, 4);

	fill_bytes(seed, weights, taps * channels);
	for (int32_t i = 0; faint && i < taps * channels; i++)
		weights[i] = (int8_t)(weights[i] % 2);

	for (int32_t channel = 0; channel < channels; channel++) {
		int shift = faint ? random_between(seed, -4, 2) :
				    -random_between(seed, 6, 8 + taps_bits);
		int bits = faint ? 5 : bias_bits;

		if (bits == 29)
			shift = -random_between(seed, 20, 29);
		else if (one_in(seed, 30))
			shift = KWS_MIN_SHIFT;
		biases[channel] = random_between(seed, -(1 << bits), 1 << bits);
		multipliers[channel] = make_factor(seed, shift).multiplier;
		shifts[channel] = shift;
	}
	node->weighted.weights = weights;
	node->weighted.weight_count = taps * channels;
	node->weighted.biases = biases;
	node->weighted.multipliers = multipliers;
	node->weighted.shifts = shifts;
	node->weighted.round_once = one_in(seed, 4);
}

static struct kws_shape make_weighted(uint64_t *seed, struct kws_graph *graph,
				      struct kws_node *node)
{
	struct kws_shape shape = graph->input->shape;
	struct kws_window *window = &node->weighted.window;
	int32_t taps = shape.dims[KWS_AXIS_CHANNELS], *out = shape.dims;

	if (node->op != KWS_OP_DEPTHWISE || taps == 1)
		out[KWS_AXIS_CHANNELS] = random_between(seed, 1, one_in(seed, 2) ? 70 : 9);
	if (node->op != KWS_OP_FULLY_CONNECTED) {
		const int32_t *in = graph->input->shape.dims;
		int32_t height = random_between(seed, 1, 5);
		bool usual = one_in(seed, 3);

		do {
			out[KWS_AXIS_ROWS] = make_slide(seed, in[KWS_AXIS_ROWS], &window->rows);
			out[KWS_AXIS_COLUMNS] =
				make_slide(seed, in[KWS_AXIS_COLUMNS], &window->columns);
		} while (usual && !is_usual(window, height));
		taps = (node->op == KWS_OP_DEPTHWISE ? 1 : taps) * window->rows.size *
		       window->columns.size;
	}
	make_weights(seed, graph, node, taps, out[KWS_AXIS_CHANNELS]);
	return shape;
}

/* The second addend is the input backwards. */
static struct kws_shape make_add(uint64_t *seed, struct kws_graph *graph, struct kws_node *node)
{
	struct kws_shape shape = graph->input->shape;
	struct kws_node reverse = { .op = KWS_OP_SLICE,
				    .input_count = 1,
				    .inputs = { graph->input } };

	for (int axis = 0; axis < shape.rank; axis++) {
		reverse.slice.start[axis] = shape.dims[axis] - 1;
		reverse.slice.step[axis] = -1;
		reverse.slice.size[axis] = shape.dims[axis];
	}
	reverse.output = kws_graph_add_tensor(graph, KWS_INT8, shape);
	assert_true(kws_graph_add_node(graph, &reverse));

	node->inputs[node->input_count++] = reverse.output;
	node->add.second_zero = zero_point(seed);
	node->add.first = make_factor(seed, -random_between(seed, 0, 3));
	node->add.second = make_factor(seed, -random_between(seed, 0, 3));
	node->add.output = make_factor(seed, -random_between(seed, 17, 21));
	node->add.subtract = one_in(seed, 3);
	return shape;
}

static struct kws_shape make_pool(uint64_t *seed, struct kws_graph *graph, struct kws_node *node)
{
	struct kws_shape shape = graph->input->shape;
	struct kws_slide *slides[] = { &node->pool.window.rows, &node->pool.window.columns };

	for (int i = 0; i < 2; i++) {
		int32_t *size = &shape.dims[KWS_AXIS_ROWS + i], before = one_in(seed, 4);
		/* Now and then the only window leaves a row out, so the pool is not global. */
		int32_t covered = *size - (*size > 1 && one_in(seed, 12));

		*slides[i] = (struct kws_slide){ before + covered, 2, 1, before, 0 };
		*size = 1;
	}
	node->pool.by_reciprocal = one_in(seed, 2);
	return shape;
}

static struct kws_shape make_max_pool(uint64_t *seed, struct kws_graph *graph,
				      struct kws_node *node)
{
	struct kws_shape shape = graph->input->shape;
	struct kws_slide *slides[] = { &node->pool.window.rows, &node->pool.window.columns };

	for (int i = 0; i < 2; i++) {
		int32_t input = shape.dims[KWS_AXIS_ROWS + i];

		do
			shape.dims[KWS_AXIS_ROWS + i] = make_slide(seed, input, slides[i]);
		while (!suits_pool(slides[i]));
	}
	return shape;
}

static struct kws_shape make_mean(uint64_t *seed, struct kws_graph *graph, struct kws_node *node)
{
	struct kws_shape shape = graph->input->shape;
	int32_t members = 1;

	node->reduce.axes = one_in(seed, 2) ? 1 << KWS_AXIS_ROWS | 1 << KWS_AXIS_COLUMNS :
					      random_between(seed, 0, 15);
	for (int axis = 0; axis < shape.rank; axis++) {
		if (node->reduce.axes >> axis & 1) {
			members *= shape.dims[axis];
			shape.dims[axis] = 1;
		}
	}
	node->reduce.factor = make_factor(seed, kws_leading_zeros(members) - 31);
	return shape;
}

void make_graph(uint64_t *seed, enum kws_op op, struct kws_graph *graph)
{
	struct kws_node node = { .op = op, .input_count = 1, .min = INT8_MIN, .max = INT8_MAX };
	struct kws_shape shape = { .rank = 4 };

	shape.dims[KWS_AXIS_BATCH] = one_in(seed, 5) ? 2 : 1;
	shape.dims[KWS_AXIS_ROWS] = random_between(seed, 1, 9);
	shape.dims[KWS_AXIS_COLUMNS] = random_between(seed, 1, one_in(seed, 4) ? 12 : 5);
	shape.dims[KWS_AXIS_CHANNELS] = random_between(seed, 1, one_in(seed, 2) ? 70 : 4);
	/* Enough pixels for several of the scalar kernels' strips. */
	if (shape.dims[KWS_AXIS_CHANNELS] < 10 && one_in(seed, 4))
		shape.dims[KWS_AXIS_ROWS] = random_between(seed, 30, 70);
	/* A streaming model's layers have a row or two. */
	if (one_in(seed, 4)) {
		shape.dims[KWS_AXIS_ROWS] = random_between(seed, 1, 2);
		shape.dims[KWS_AXIS_COLUMNS] = 1;
		shape.dims[KWS_AXIS_CHANNELS] = random_between(seed, 1, 100);
	}
	node.inputs[0] = graph->input = kws_graph_add_tensor(graph, KWS_INT8, shape);
	node.input_zero = zero_point(seed);
	node.output_zero = zero_point(seed) / (one_in(seed, 2) ? 1 : 4);
	/* A ReLU, or a bound that just fails to be one. */
	if (one_in(seed, 2))
		node.min = node.output_zero - (node.output_zero > INT8_MIN && one_in(seed, 3));
	else if (one_in(seed, 4))
		node.min = any_byte(seed);
	if (one_in(seed, 4))
		node.max = random_between(seed, node.min, INT8_MAX);

	if (op == KWS_OP_ADD)
		shape = make_add(seed, graph, &node);
	else if (op == KWS_OP_AVERAGE_POOL)
		shape = make_pool(seed, graph, &node);
	else if (op == KWS_OP_MAX_POOL)
		shape = make_max_pool(seed, graph, &node);
	else if (op == KWS_OP_MEAN)
		shape = make_mean(seed, graph, &node);
	else
		shape = make_weighted(seed, graph, &node);

	node.output = kws_graph_add_tensor(graph, KWS_INT8, shape);
	if (!kws_graph_add_node(graph, &node) || !kws_graph_finish(graph, node.output))
		fail_msg("the graph was refused: %s", graph->problem);
}
