// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/confirmer/whisper/weights.h"

#include <stdio.h>

#include "util/error.h"

/* A logit that is finite, since a whole block of tokens may have it. */
#define RULED_OUT (-1e4f)

#define SHAPE(...) ((const size_t[]){ __VA_ARGS__, 0 })

struct allocation {
	struct allocation *next;
	_Alignas(KWS_FLOATS_ALIGNMENT) char bytes[];
};

/* Keeps the first failure, so that the reads form a plain list. */
struct reader {
	struct whisper *whisper;
	struct tensors *tensors;
	char scope[64];
	struct kws_error error;
};

/* Zeros, which last as long as the model. */
static void *allocate(struct reader *reader, size_t size)
{
	struct allocation *allocation;

	if (reader->error.code)
		return NULL;
	allocation = (struct allocation *)kws_floats_new(
		(sizeof(*allocation) + size) / sizeof(float), &reader->error);
	if (!allocation)
		return NULL;
	allocation->next = reader->whisper->weights;
	reader->whisper->weights = allocation;
	return allocation->bytes;
}

static bool find(struct reader *reader, const char *part, const char *leaf, const size_t *shape)
{
	char name[128];

	snprintf(name, sizeof(name), "%s.%s.%s", reader->scope, part, leaf);
	return !reader->error.code &&
	       tensors_find(reader->tensors, name, shape, &reader->error) == 0;
}

static bool read_row(struct reader *reader, float *row, size_t count)
{
	return !reader->error.code &&
	       tensors_read(reader->tensors, row, count, &reader->error) == 0;
}

static float *read_vector(struct reader *reader, const char *part, const char *leaf, size_t count)
{
	float *values = allocate(reader, KWS_WHOLE_CHUNKS(count) * sizeof(float));

	if (find(reader, part, leaf, SHAPE(count)))
		read_row(reader, values, count);
	return values;
}

static struct norm read_norm(struct reader *reader, const char *part)
{
	const float *gain = read_vector(reader, part, "weight", reader->whisper->width);

	return (struct norm){ gain, read_vector(reader, part, "bias", reader->whisper->width) };
}

static const float *read_positions(struct reader *reader, size_t stored, size_t used)
{
	const size_t width = reader->whisper->width, pitch = KWS_WHOLE_CHUNKS(width);
	float *values = allocate(reader, used * pitch * sizeof(float));

	find(reader, "embed_positions", "weight", SHAPE(stored, width));
	for (size_t i = 0; i < used && values; i++)
		read_row(reader, values + i * pitch, width);
	return values;
}

/* @shape is the outputs, the inputs and perhaps the taps. */
static struct kws_product read_dense(struct reader *reader, const char *part, const size_t *shape,
				     bool has_bias)
{
	const size_t inputs = shape[1] * (shape[2] ?: 1);
	struct kws_product product = { .inputs = KWS_WHOLE_CHUNKS(inputs),
				       .outputs = KWS_WHOLE_CHUNKS(shape[0]) };
	const size_t vector_size = product.outputs * sizeof(float);
	CLEANUP(free) float *row = NULL;

	/* Before anything is allocated, so that memory is bounded by the file's size. */
	if (!find(reader, part, "weight", shape))
		return product;
	row = kws_floats_new(product.inputs, &reader->error);
	product.bytes = allocate(reader, product.inputs * product.outputs);
	product.scales = allocate(reader, vector_size);
	product.weight_sums = allocate(reader, vector_size);
	for (size_t i = 0; i < shape[0] && read_row(reader, row, inputs); i++)
		reader->whisper->kernels->product->pack(&product, i, row);
	product.biases = has_bias ? read_vector(reader, part, "bias", shape[0]) :
				    allocate(reader, vector_size);
	return product;
}

static void read_attention(struct reader *reader, struct attention *attention, const char *name)
{
	const size_t *square = SHAPE(reader->whisper->width, reader->whisper->width);
	char part[32];

	snprintf(part, sizeof(part), "%s_layer_norm", name);
	attention->norm = read_norm(reader, part);
	snprintf(part, sizeof(part), "%s.q_proj", name);
	attention->query = read_dense(reader, part, square, true);
	snprintf(part, sizeof(part), "%s.k_proj", name);
	attention->key = read_dense(reader, part, square, false);
	snprintf(part, sizeof(part), "%s.v_proj", name);
	attention->value = read_dense(reader, part, square, true);
	snprintf(part, sizeof(part), "%s.out_proj", name);
	attention->out = read_dense(reader, part, square, true);
}

/* Leaves the scope at the stack's own. */
static void read_stack(struct reader *reader, struct stack *stack, const char *name, bool has_cross)
{
	const size_t width = reader->whisper->width;

	for (unsigned int i = 0; i < stack->depth; i++) {
		struct layer *layer = &stack->layers[i];

		snprintf(reader->scope, sizeof(reader->scope), "model.%s.layers.%u", name, i);
		read_attention(reader, &layer->self, "self_attn");
		if (has_cross)
			read_attention(reader, &layer->cross, "encoder_attn");
		layer->norm = read_norm(reader, "final_layer_norm");
		layer->widen = read_dense(reader, "fc1", SHAPE(stack->hidden, width), true);
		layer->narrow = read_dense(reader, "fc2", SHAPE(width, stack->hidden), true);
	}
	snprintf(reader->scope, sizeof(reader->scope), "model.%s", name);
	stack->norm = read_norm(reader, "layer_norm");
}

static void read_embeddings(struct reader *reader)
{
	struct whisper *whisper = reader->whisper;
	struct kws_product *embeddings = &whisper->embeddings;

	*embeddings = read_dense(reader, "embed_tokens",
				 SHAPE(whisper->token_count, whisper->width), false);
	whisper->without_numerals = allocate(reader, embeddings->outputs * sizeof(float));
	for (size_t i = 0; i < embeddings->outputs && !reader->error.code; i++) {
		if (i >= whisper->token_count)
			embeddings->biases[i] = RULED_OUT;
		if (i >= whisper->token_count || whisper->is_numeral[i])
			whisper->without_numerals[i] = RULED_OUT;
	}
}

int weights_load(struct whisper *whisper, struct tensors *tensors, size_t audio_positions,
		 size_t text_positions, struct kws_error *error)
{
	struct reader reader = { .whisper = whisper, .tensors = tensors };
	const size_t width = whisper->width;

	read_stack(&reader, &whisper->encoder, "encoder", false);
	whisper->encoder.positions = read_positions(&reader, audio_positions, AUDIO_POSITIONS);
	whisper->convolutions[0] =
		read_dense(&reader, "conv1", SHAPE(width, whisper->bands, CONVOLUTION_TAPS), true);
	whisper->convolutions[1] =
		read_dense(&reader, "conv2", SHAPE(width, width, CONVOLUTION_TAPS), true);

	read_stack(&reader, &whisper->decoder, "decoder", true);
	whisper->decoder.positions =
		read_positions(&reader, text_positions, MAX_PROMPT_TOKENS + MAX_PHRASE_TOKENS);
	read_embeddings(&reader);

	if (reader.error.code)
		return kws_fail(error, reader.error.code, "%s", reader.error.message);
	return 0;
}

void weights_free(struct whisper *whisper)
{
	while (whisper->weights) {
		struct allocation *allocation = whisper->weights;

		whisper->weights = allocation->next;
		free(allocation);
	}
}
