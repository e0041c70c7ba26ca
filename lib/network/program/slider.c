// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "network/program/slider.h"

#include <string.h>

#include "kernels/layer.h"
#include "kernels/tune.h"
#include "util/error.h"

/* A window is compared with the one so many before, since one step may be half a stride. */
#define PHASES 2
#define MOST_LAYERS 8

/* The input, or a layer's output. It ends with bytes that are remembered, and then new ones. */
struct image {
	char *end; /* in the instance */
	size_t kept, moved;
	size_t offset; /* of the kept ones in a phase's memory */
};

struct kws_slider {
	const struct kws_program *program;
	struct kws_instance *instance;
	int count; /* of the layers that slide */
	struct image images[1 + MOST_LAYERS];
	struct kws_layer newest[MOST_LAYERS];
	uint64_t runs;
	size_t phase_bytes;
	char *memory;
};

/* How many nodes at the start hand on nothing but the last one's output. */
static int count_chained(const struct kws_graph *graph)
{
	int count = graph->variable_count ? 0 : graph->output->producer + 1;

	for (int i = 0; i < graph->node_count; i++) {
		for (int j = 0; j < graph->nodes[i].input_count; j++) {
			const struct kws_tensor *input = graph->nodes[i].inputs[j];

			if (!input->constant && input->producer != i - 1)
				count = MIN(count, input->producer + 1);
		}
	}
	return MIN(count, MOST_LAYERS);
}

static size_t count_read_bytes(const struct kws_layer *layer)
{
	return (size_t)layer->rows * layer->columns * layer->depth;
}

static struct image make_image(struct kws_slider *self, const struct kws_tensor *tensor,
			       int moved_rows)
{
	const size_t bytes = kws_tensor_bytes(tensor);
	const size_t moved = bytes / tensor->shape.dims[KWS_AXIS_ROWS] * moved_rows;
	char *room = kws_instance_get_room(self->instance, tensor);

	return (struct image){ room + bytes, bytes - moved, .moved = moved };
}

static void find_layers(struct kws_slider *self, int moved_rows)
{
	const struct kws_graph *graph = kws_program_get_graph(self->program);

	for (int i = 0, chained = count_chained(graph); i < chained; i++) {
		const struct kws_node *node = &graph->nodes[i];
		const struct kws_layer *layer = kws_program_get_tuning(self->program, i)->prepared;
		const int stride = node->weighted.window.rows.stride;
		struct image *from = &self->images[i];

		if (node->op != KWS_OP_CONVOLUTION || !layer || moved_rows % stride ||
		    !kws_layer_cut_last_rows(&self->newest[i], layer, node, moved_rows / stride))
			return;
		/* Between two layers, only what the second reads is kept. */
		if (i == 0)
			*from = make_image(self, graph->input, moved_rows);
		else
			from->kept =
				MAX(count_read_bytes(&self->newest[i]), from->moved) - from->moved;
		moved_rows /= stride;
		from[1] = make_image(self, node->output, moved_rows);
		self->count++;
	}
}

struct kws_slider *kws_slider_new(const struct kws_program *program, int rows,
				  struct kws_error *error)
{
	CLEANUP(kws_slider_free) struct kws_slider *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->program = program;
	self->instance = kws_instance_new(program, error);
	if (!self->instance)
		return NULL;
	find_layers(self, PHASES * rows);
	for (int i = 0; i <= self->count; i++) {
		self->images[i].offset = self->phase_bytes;
		self->phase_bytes += self->images[i].kept;
	}
	self->memory = kws_alloc(PHASES, self->phase_bytes, error);
	return self->memory ? TAKE(self) : NULL;
}

void kws_slider_free(struct kws_slider *self)
{
	if (!self)
		return;
	free(self->memory);
	kws_instance_free(self->instance);
	free(self);
}

static char *get_memory(const struct kws_slider *self, const struct image *image)
{
	return self->memory + self->runs % PHASES * self->phase_bytes + image->offset;
}

static void remember(const struct kws_node *node, const void *output, void *slider)
{
	const struct kws_slider *self = slider;
	const struct image *image = self->images + 1;

	if (node->output->producer >= self->count)
		return;
	image += node->output->producer;
	memcpy(get_memory(self, image), image->end - image->kept, image->kept);
}

static void slide_layer(struct kws_slider *self, int index)
{
	const struct image *from = &self->images[index], *to = from + 1;
	const void *input = from->end - count_read_bytes(&self->newest[index]);
	const struct kws_step step = {
		.node = &kws_program_get_graph(self->program)->nodes[index],
		.inputs = &input,
		.output = to->end - to->moved,
		.prepared = &self->newest[index],
		.scratch = kws_instance_get_scratch(self->instance),
	};

	memcpy(to->end - to->moved - to->kept, get_memory(self, to), to->kept);
	kws_program_get_tuning(self->program, index)->run(&step);
	remember(step.node, step.output, self);
}

const void *kws_slider_run(struct kws_slider *self, const void *input)
{
	const struct image *window = self->images;
	bool has_moved;

	if (!self->count)
		return kws_instance_run(self->instance, input);
	has_moved =
		++self->runs > PHASES && memcmp(input, get_memory(self, window), window->kept) == 0;
	memcpy(get_memory(self, window), (const char *)input + window->moved, window->kept);
	if (!has_moved)
		return kws_instance_run_observed(self->instance, input, remember, self);

	memcpy(window->end - window->moved - window->kept, input, window->kept + window->moved);
	for (int i = 0; i < self->count; i++)
		slide_layer(self, i);
	return kws_instance_resume(self->instance, self->count);
}
