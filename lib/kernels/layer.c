// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "kernels/layer.h"

#include <string.h>

#include "network/arena.h"
#include "network/operator.h"
#include "util/macros.h"

#define MAX_SCRATCH_BYTES (4 << 20)
/* Staging this many elements is cheap, even if the layer uses few of them. */
#define FEW_ELEMENTS 65536

static size_t aligned(size_t bytes)
{
	return roundup(bytes, KWS_ARENA_ALIGNMENT);
}

static int32_t tap_count(const struct kws_layer *layer)
{
	return layer->window.rows.size * layer->window.columns.size *
	       (layer->depthwise ? 1 : layer->depth);
}

/* A run is the taps of a convolution that a group may take from. */
static int32_t run_length(const struct kws_layer *layer)
{
	const struct kws_slide *columns = &layer->window.columns;

	if (layer->gathered)
		return tap_count(layer);
	return layer->depth * (columns->dilation == 1 ? columns->size : 1);
}

static int offsets_in_step(const struct kws_layer *layer, const struct kws_network_kernels *kernels)
{
	return layer->gathered ? kernels->group : 1;
}

static bool keeps_bytes(const struct kws_layer *layer)
{
	return layer->thin || !(layer->depthwise || layer->gathered);
}

static int weight_lane_bytes(const struct kws_layer *layer,
			     const struct kws_network_kernels *kernels)
{
	return keeps_bytes(layer) ? kernels->group : kernels->lane_bytes;
}

static int32_t staged_pixel_bytes(const struct kws_layer *layer,
				  const struct kws_network_kernels *kernels)
{
	return layer->depthwise ? kernels->block * kernels->lane_bytes :
				  layer->depth * kernels->element_bytes;
}

static void measure_input(struct kws_layer *layer, const struct kws_node *node)
{
	const int32_t *in = node->inputs[0]->shape.dims;

	if (node->op == KWS_OP_FULLY_CONNECTED) {
		layer->batches = layer->columns = 1;
		layer->rows = node->output->count / layer->channels;
		layer->depth = node->inputs[0]->count / layer->rows;
		layer->window.rows = layer->window.columns = (struct kws_slide){ 1, 1, 1, 0, 0 };
	} else {
		layer->batches = in[KWS_AXIS_BATCH];
		layer->rows = in[KWS_AXIS_ROWS];
		layer->columns = in[KWS_AXIS_COLUMNS];
		layer->depth = in[KWS_AXIS_CHANNELS];
		layer->window = node->weighted.window;
	}
	layer->staged_rows = layer->window.rows.before + layer->rows + layer->window.rows.after;
	layer->staged_columns =
		layer->window.columns.before + layer->columns + layer->window.columns.after;
}

/* Strides and padding can make the stage far larger than the work, which alone the graph limits. */
static bool worth_staging(const struct kws_layer *layer, const struct kws_node *node)
{
	return (uint64_t)layer->batches * layer->staged_rows * layer->staged_columns *
		       layer->depth <=
	       FEW_ELEMENTS + 4 * kws_node_work(node);
}

bool kws_layer_measure(struct kws_layer *layer, const struct kws_node *node,
		       const struct kws_network_kernels *kernels)
{
	uint64_t staged, gathered, channels, bytes;

	*layer = (struct kws_layer){ .channels = kws_shape_last(&node->output->shape) };
	measure_input(layer, node);
	/* Over a single input channel, a depthwise convolution is an ordinary one. */
	layer->depthwise = node->op == KWS_OP_DEPTHWISE && layer->depth > 1;
	if (node->output->type != KWS_INT8 || (layer->depthwise && layer->depth != layer->channels))
		return false;

	layer->gathered = !layer->depthwise && kernels->gather_bytes;
	layer->pixels = node->output->count / layer->channels / layer->batches;
	layer->thin = !layer->depthwise && layer->batches == 1 && layer->pixels <= KWS_THIN_PIXELS;
	layer->blocks = howmany(layer->channels, kernels->block);
	if (layer->depthwise)
		layer->steps = howmany(layer->window.rows.size, kernels->group) *
			       layer->window.columns.size;
	else
		layer->steps = howmany(run_length(layer), kernels->group) *
			       (tap_count(layer) / run_length(layer));

	staged = (uint64_t)layer->staged_rows * layer->staged_columns *
		 staged_pixel_bytes(layer, kernels);
	gathered = layer->gathered ? (uint64_t)layer->steps *
					     (layer->thin ? kernels->group * kernels->lane_bytes :
							    kernels->gather_bytes) :
				     0;
	channels = (uint64_t)layer->blocks * kernels->block;
	bytes = channels * layer->steps * weight_lane_bytes(layer, kernels);
	if (staged + gathered > MAX_SCRATCH_BYTES || !worth_staging(layer, node) ||
	    bytes > KWS_MAX_PACKED_BYTES)
		return false;

	layer->bytes = aligned(sizeof(*layer)) + aligned(bytes) +
		       aligned(layer->pixels * sizeof(int32_t)) +
		       aligned(layer->steps * sizeof(int32_t) * offsets_in_step(layer, kernels)) +
		       aligned(channels * sizeof(int32_t)) * (1 + KWS_SCALING_TERMS);
	layer->scratch_bytes =
		aligned(staged + KWS_STAGE_CHUNK * kernels->element_bytes) + aligned(gathered);
	return true;
}

static void *carve(char **free_space, size_t bytes)
{
	void *piece = *free_space;

	*free_space += aligned(bytes);
	return piece;
}

static void place_arrays(struct kws_layer *layer, const struct kws_network_kernels *kernels)
{
	size_t channels = (size_t)layer->blocks * kernels->block;
	char *space = (char *)layer + aligned(sizeof(*layer));

	layer->pixel_offsets = carve(&space, layer->pixels * sizeof(int32_t));
	layer->step_offsets =
		carve(&space, layer->steps * sizeof(int32_t) * offsets_in_step(layer, kernels));
	layer->biases = carve(&space, channels * sizeof(int32_t));
	for (int term = 0; term < KWS_SCALING_TERMS; term++)
		layer->terms[term] = carve(&space, channels * sizeof(int32_t));
	layer->weights = space;
}

static int8_t weight_of(const struct kws_node *node, const struct kws_layer *layer, int32_t channel,
			int32_t tap)
{
	return node->weighted
		.weights[node->op == KWS_OP_DEPTHWISE ? tap * layer->channels + channel :
							channel * tap_count(layer) + tap];
}

/* A step's taps are first, first + stride, and so on. */
struct taps {
	int32_t first, stride, count;
};

static struct taps taps_of_step(const struct kws_layer *layer, int group, int32_t step)
{
	if (layer->depthwise) {
		int32_t width = layer->window.columns.size, row = step / width * group;
		int32_t count = MIN(group, layer->window.rows.size - row);

		return (struct taps){ (row + count - 1) * width + step % width, -width, count };
	}

	int32_t run = run_length(layer), steps_in_run = howmany(run, group);
	int32_t start = step % steps_in_run * group;

	return (struct taps){ step / steps_in_run * run + start, 1, MIN(group, run - start) };
}

static int32_t offset_of_tap(const struct kws_layer *layer,
			     const struct kws_network_kernels *kernels, int32_t tap)
{
	const struct kws_window *window = &layer->window;
	int32_t depth = layer->depthwise ? 1 : layer->depth;
	int32_t row = tap / depth / window->columns.size * window->rows.dilation;
	int32_t column = tap / depth % window->columns.size * window->columns.dilation;

	return (row * layer->staged_columns + column) * staged_pixel_bytes(layer, kernels) +
	       tap % depth * kernels->element_bytes;
}

static void pack_step(struct kws_layer *layer, const struct kws_node *node,
		      const struct kws_network_kernels *kernels, int32_t step)
{
	struct taps taps = taps_of_step(layer, kernels->group, step);
	int offsets = offsets_in_step(layer, kernels);

	for (int i = 0; i < MIN(offsets, taps.count); i++)
		layer->step_offsets[step * offsets + i] =
			offset_of_tap(layer, kernels, taps.first + i);

	for (int32_t channel = 0; channel < layer->channels; channel++) {
		size_t lane = ((size_t)(channel / kernels->block) * layer->steps + step) *
				      kernels->block +
			      channel % kernels->block;
		char *to = (char *)layer->weights + lane * weight_lane_bytes(layer, kernels);
		int8_t weights[KWS_MAX_GROUP] = { 0 };

		for (int32_t i = 0; i < taps.count; i++)
			weights[i] = weight_of(node, layer, channel, taps.first + i * taps.stride);
		if (keeps_bytes(layer))
			memcpy(to, weights, kernels->group);
		else
			kernels->pack(weights, to);
	}
}

static bool pack_channel(struct kws_layer *layer, const struct kws_node *node, int stage_offset,
			 int32_t channel)
{
	const struct kws_weighted *weighted = &node->weighted;
	struct kws_factor factor = { weighted->multipliers[channel], weighted->shifts[channel] };
	int32_t zero = node->input_zero, terms[KWS_SCALING_TERMS];
	int64_t sum = 0, magnitude = 0, bound;

	for (int32_t tap = 0; tap < tap_count(layer); tap++) {
		int8_t weight = weight_of(node, layer, channel, tap);

		sum += weight;
		magnitude += abs(weight);
	}
	layer->weight_sum = MAX(layer->weight_sum, magnitude);
	/* The graph has proved that this bound fits 32 bits, and the new bias is within it. */
	bound = llabs(weighted->biases[channel]) +
		magnitude * MAX(INT8_MAX - zero, zero - INT8_MIN);
	layer->biases[channel] = weighted->biases[channel] - (zero + stage_offset) * sum;

	if (!kws_scaling_find(factor,
			      weighted->round_once	    ? KWS_ROUND_ONCE :
			      node->min < node->output_zero ? KWS_ROUND_TWICE :
							      KWS_ROUND_TWICE_POSITIVE,
			      bound, terms))
		return false;
	for (int term = 0; term < KWS_SCALING_TERMS; term++)
		layer->terms[term][channel] = terms[term];
	layer->short_form &= !terms[KWS_LEFT];
	return true;
}

bool kws_layer_pack(struct kws_layer *layer, const struct kws_node *node,
		    const struct kws_network_kernels *kernels)
{
	int32_t width =
		node->op == KWS_OP_FULLY_CONNECTED ? 1 : node->output->shape.dims[KWS_AXIS_COLUMNS];

	place_arrays(layer, kernels);
	layer->short_form = true;
	for (int32_t channel = 0; channel < layer->channels; channel++) {
		if (!pack_channel(layer, node, kernels->stage_offset, channel))
			return false;
	}
	for (int32_t step = 0; step < layer->steps; step++)
		pack_step(layer, node, kernels, step);
	for (int32_t pixel = 0; pixel < layer->pixels; pixel++) {
		int32_t row = pixel / width * layer->window.rows.stride;
		int32_t column = pixel % width * layer->window.columns.stride;

		layer->pixel_offsets[pixel] =
			(row * layer->staged_columns + column) * staged_pixel_bytes(layer, kernels);
	}
	return true;
}

bool kws_layer_cut_last_rows(struct kws_layer *part, const struct kws_layer *layer,
			     const struct kws_node *node, int32_t count)
{
	const int32_t *out = node->output->shape.dims;

	if (layer->staged_rows != layer->rows || layer->batches != 1 || count >= out[KWS_AXIS_ROWS])
		return false;
	*part = *layer;
	part->rows -= (out[KWS_AXIS_ROWS] - count) * layer->window.rows.stride;
	part->staged_rows = part->rows;
	part->pixels = count * out[KWS_AXIS_COLUMNS];
	return true;
}
