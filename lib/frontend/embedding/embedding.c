// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A stream's state is one array of floats: two halves, which the layers read and write in turn, and
 * then the rows that each layer keeps. All places in it are worked out when the embedding is made.
 */
#include "frontend/embedding/embedding.h"

#include <assert.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "kernels/kernels.h"
#include "util/error.h"

/* The largest image is the first layers': a step's rows and two more, with their padding. */
#define HALF ((KWS_EMBEDDING_STEP_ROWS + 2) * (KWS_EMBEDDING_BANDS + 2) * 32)
#define KEPT (2 * HALF)

const struct kws_embedding_layer kws_embedding_layers[KWS_EMBEDDING_LAYERS] = {
	{ 3, 3, 24, 1, 1 }, { 1, 3, 24, 1, 1 }, { 3, 1, 24, 2, 2 }, { 1, 3, 48, 1, 1 },
	{ 3, 1, 48, 1, 1 }, { 1, 3, 48, 1, 1 }, { 3, 1, 48, 1, 2 }, { 1, 3, 72, 1, 1 },
	{ 3, 1, 72, 1, 1 }, { 1, 3, 72, 1, 1 }, { 3, 1, 72, 2, 2 }, { 1, 3, 96, 1, 1 },
	{ 3, 1, 96, 1, 1 }, { 1, 3, 96, 1, 1 }, { 3, 1, 96, 1, 2 }, { 1, 3, 96, 1, 1 },
	{ 3, 1, 96, 1, 1 }, { 1, 3, 96, 1, 1 }, { 3, 1, 96, 2, 2 }, { 3, 1, 96, 1, 1 },
};

/* A step's rows of bands of channels, in one half of the state. */
struct image {
	size_t start;
	size_t kept_rows; /* of earlier steps, which come first */
	size_t rows, bands;
	size_t padding;	  /* bands of zeros on each side */
	size_t band_step; /* the channels, in whole vectors */
};

struct stage {
	struct image input, output;
	size_t kept_at;
	struct kws_float_convolution convolution;
};

struct kws_embedding {
	atomic_uint users;
	uint8_t digest[SHA256_DIGEST_LENGTH];
	const struct kws_float_kernels *kernels;
	struct kws_embedding_mel mel;
	struct stage stages[KWS_EMBEDDING_LAYERS];
	size_t kept_count;
	float *silent_kept, silent_row[KWS_EMBEDDING_COLUMNS];
};

static size_t get_row_step(const struct image *image)
{
	return (image->bands + 2 * image->padding) * image->band_step;
}

/* Where a band of one of the step's own rows starts. */
static size_t locate(const struct image *image, size_t row, size_t band)
{
	return image->start + (image->kept_rows + row) * get_row_step(image) +
	       (image->padding + band) * image->band_step;
}

static bool has_pool(const struct kws_embedding_layer *layer)
{
	return layer->pool_rows * layer->pool_bands > 1;
}

/* Gives @image the margins that the kernel of the layer of this @index reaches into. */
static struct image as_input(struct image image, size_t index)
{
	image.kept_rows = kws_embedding_layers[index].kernel_rows - 1;
	image.padding = kws_embedding_layers[index].kernel_bands / 2;
	assert((image.kept_rows + image.rows) * get_row_step(&image) <= HALF);
	return image;
}

static void lay_out(struct kws_embedding *self)
{
	struct image image = { .rows = KWS_EMBEDDING_STEP_ROWS,
			       .bands = KWS_EMBEDDING_BANDS,
			       .band_step = 1 };

	for (size_t i = 0; i < KWS_EMBEDDING_LAYERS; i++) {
		const struct kws_embedding_layer *layer = &kws_embedding_layers[i];
		struct stage *stage = &self->stages[i];

		stage->input = as_input(image, i);
		stage->kept_at = KEPT + self->kept_count;
		self->kept_count += stage->input.kept_rows * get_row_step(&stage->input);

		image.start = HALF - image.start;
		image.band_step = roundup(layer->channels, self->kernels->lanes);
		stage->output = image;
		if (has_pool(layer)) {
			image.start = HALF - image.start;
			image.rows /= layer->pool_rows;
			image.bands /= layer->pool_bands;
		} else if (i + 1 < KWS_EMBEDDING_LAYERS) {
			stage->output = as_input(image, i + 1);
		}
	}
}

/* Where a layer has enough positions to pay for reading twice the weights, it computes runs. */
static void place_outputs(struct stage *stage, const struct kws_embedding_layer *layer)
{
	struct kws_float_convolution *convolution = &stage->convolution;
	const struct image *input = &stage->input;
	size_t down = 1, across = 1;

	if (convolution->tap_count == 3 && input->rows >= KWS_RUN_OUTPUTS) {
		down = layer->kernel_rows == 3 ? KWS_RUN_OUTPUTS : 1;
		across = KWS_RUN_OUTPUTS / down;
		convolution->run_step =
			down > 1 ? get_row_step(&stage->output) : stage->output.band_step;
	}
	for (size_t row = 0; row < input->rows; row += down) {
		for (size_t band = 0; band < input->bands; band += across)
			convolution->positions[convolution->position_count++] =
				(struct kws_float_position){
					.from = input->start + row * get_row_step(input) +
						band * input->band_step,
					.to = locate(&stage->output, row, band),
				};
	}
}

static bool prepare_stage(struct kws_embedding *self, size_t index,
			  const struct kws_embedding_weights *from, struct kws_error *error)
{
	const struct kws_embedding_layer *layer = &kws_embedding_layers[index];
	struct stage *stage = &self->stages[index];
	struct kws_float_convolution *convolution = &stage->convolution;
	const struct image *input = &stage->input;
	bool is_last = index == KWS_EMBEDDING_LAYERS - 1;

	*convolution = (struct kws_float_convolution){
		.outputs = stage->output.band_step,
		.inputs = index ? layer[-1].channels : 1,
		.tap_count = layer->kernel_rows * layer->kernel_bands,
		.positions = kws_alloc(input->rows * input->bands, sizeof(*convolution->positions),
				       error),
		.slope = is_last ? 1 : KWS_EMBEDDING_SLOPE,
		.floor = is_last ? -INFINITY : KWS_EMBEDDING_FLOOR,
	};
	if (!convolution->positions)
		return false;
	for (size_t tap = 0; tap < convolution->tap_count; tap++)
		convolution->taps[tap] = tap / layer->kernel_bands * get_row_step(input) +
					 tap % layer->kernel_bands * input->band_step;
	place_outputs(stage, layer);
	return kws_float_pack(convolution, self->kernels, layer->channels, from->weights,
			      from->biases, error);
}

/* Puts the zeros and the kept rows around a layer's new input, and keeps the last rows of that. */
static void complete_input(const struct stage *stage, float *state)
{
	const struct image *input = &stage->input;
	size_t kept_bytes = input->kept_rows * get_row_step(input) * sizeof(float);
	size_t band_bytes = input->band_step * sizeof(float);

	for (size_t row = 0; input->padding && row < input->rows; row++) {
		memset(state + locate(input, row, 0) - input->band_step, 0, band_bytes);
		memset(state + locate(input, row, input->bands), 0, band_bytes);
	}
	memcpy(state + input->start, state + stage->kept_at, kept_bytes);
	memcpy(state + stage->kept_at, state + input->start + input->rows * get_row_step(input),
	       kept_bytes);
}

static void pool(const struct kws_embedding *self, size_t index, float *state)
{
	const struct kws_embedding_layer *layer = &kws_embedding_layers[index];
	const struct image *from = &self->stages[index].output,
			   *to = &self->stages[index + 1].input;
	size_t down = (layer->pool_rows - 1) * get_row_step(from);
	size_t across = (layer->pool_bands - 1) * from->band_step;
	const size_t others[] = { across, down, down + across };

	for (size_t row = 0; row < to->rows; row++) {
		for (size_t band = 0; band < to->bands; band++)
			self->kernels->pool(state + locate(to, row, band),
					    state + locate(from, row * layer->pool_rows,
							   band * layer->pool_bands),
					    others, to->band_step);
	}
}

const float *kws_embedding_step(const struct kws_embedding *self, float *state,
				const int16_t samples[KWS_EMBEDDING_SAMPLES])
{
	const struct image *rows = &self->stages[0].input;

	kws_embedding_mel_compute(&self->mel, samples, state + locate(rows, 0, 0),
				  get_row_step(rows));
	for (size_t i = 0; i < KWS_EMBEDDING_LAYERS; i++) {
		complete_input(&self->stages[i], state);
		self->kernels->convolve(state, &self->stages[i].convolution, state);
		if (has_pool(&kws_embedding_layers[i]))
			pool(self, i, state);
	}
	return state + self->stages[KWS_EMBEDDING_LAYERS - 1].output.start;
}

float *kws_embedding_new_state(const struct kws_embedding *self, struct kws_error *error)
{
	return kws_floats_new(KEPT + self->kept_count, error);
}

const float *kws_embedding_reset(const struct kws_embedding *self, float *state)
{
	memcpy(state + KEPT, self->silent_kept, self->kept_count * sizeof(float));
	return self->silent_row;
}

/* Once a whole window is silent, nothing is left of the state before it. */
static bool hear_silence(struct kws_embedding *self, struct kws_error *error)
{
	CLEANUP(free) float *state = kws_embedding_new_state(self, error);
	const int16_t silence[KWS_EMBEDDING_SAMPLES] = { 0 };

	self->silent_kept = kws_floats_new(self->kept_count, error);
	if (!state || !self->silent_kept)
		return false;
	for (int rows = 0; rows < KWS_EMBEDDING_MEL_ROWS; rows += KWS_EMBEDDING_STEP_ROWS)
		memcpy(self->silent_row, kws_embedding_step(self, state, silence),
		       sizeof(self->silent_row));
	memcpy(self->silent_kept, state + KEPT, self->kept_count * sizeof(float));
	return true;
}

struct kws_embedding *
kws_embedding_new(const struct kws_embedding_weights layers[KWS_EMBEDDING_LAYERS],
		  const uint8_t digest[SHA256_DIGEST_LENGTH], struct kws_error *error)
{
	const struct kws_kernels *kernels = kws_kernels_choose(error);
	CLEANUP(kws_embedding_unref) struct kws_embedding *self = NULL;

	self = kernels ? kws_alloc(1, sizeof(*self), error) : NULL;
	if (!self)
		return NULL;
	atomic_init(&self->users, 1);
	memcpy(self->digest, digest, sizeof(self->digest));
	self->kernels = kernels->floats;
	kws_embedding_mel_init(&self->mel, self->kernels);
	lay_out(self);
	for (size_t i = 0; i < KWS_EMBEDDING_LAYERS; i++) {
		if (!prepare_stage(self, i, &layers[i], error))
			return NULL;
	}
	return hear_silence(self, error) ? TAKE(self) : NULL;
}

struct kws_embedding *kws_embedding_ref(struct kws_embedding *self)
{
	atomic_fetch_add(&self->users, 1);
	return self;
}

void kws_embedding_unref(struct kws_embedding *self)
{
	if (!self || atomic_fetch_sub(&self->users, 1) > 1)
		return;
	for (size_t i = 0; i < KWS_EMBEDDING_LAYERS; i++) {
		free(self->stages[i].convolution.packed);
		free(self->stages[i].convolution.positions);
	}
	free(self->silent_kept);
	free(self);
}

const uint8_t *kws_embedding_get_digest(const struct kws_embedding *self)
{
	return self->digest;
}

bool kws_embedding_is_same(const struct kws_embedding *a, const struct kws_embedding *b)
{
	return memcmp(a->digest, b->digest, sizeof(a->digest)) == 0;
}
