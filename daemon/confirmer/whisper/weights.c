// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/confirmer/whisper/weights.h"

#include <stdio.h>

#include "daemon/confirmer/whisper/tensors.h"
#include "util/error.h"

#define SHAPE(...) ((const size_t[]){ __VA_ARGS__, 0 })

/* Keeps the first failure, so that the lookups read as a list. */
struct binder {
	struct tensors *tensors;
	size_t width;
	char scope[64];
	struct kws_error error;
};

static const float *find(struct binder *binder, const char *part, const char *leaf,
			 const size_t *shape)
{
	char name[128];

	if (binder->error.code)
		return NULL;
	snprintf(name, sizeof(name), "%s.%s.%s", binder->scope, part, leaf);
	return tensors_find(binder->tensors, name, shape, &binder->error);
}

static struct weights biased(struct binder *binder, const char *part, const size_t *shape)
{
	const float *weight = find(binder, part, "weight", shape);

	return (struct weights){ weight, find(binder, part, "bias", SHAPE(shape[0])) };
}

static void bind_attention(struct binder *binder, struct attention *attention, const char *name)
{
	const size_t *square = SHAPE(binder->width, binder->width);
	char part[32];

	snprintf(part, sizeof(part), "%s_layer_norm", name);
	attention->norm = biased(binder, part, SHAPE(binder->width));
	snprintf(part, sizeof(part), "%s.q_proj", name);
	attention->query = biased(binder, part, square);
	snprintf(part, sizeof(part), "%s.k_proj", name);
	attention->key.weight = find(binder, part, "weight", square);
	snprintf(part, sizeof(part), "%s.v_proj", name);
	attention->value = biased(binder, part, square);
	snprintf(part, sizeof(part), "%s.out_proj", name);
	attention->out = biased(binder, part, square);
}

/* Leaves the scope at the stack's own. */
static void bind_stack(struct binder *binder, struct stack *stack, const char *name,
		       size_t positions, bool has_cross)
{
	size_t width = binder->width;

	for (unsigned int i = 0; i < stack->depth; i++) {
		struct layer *layer = &stack->layers[i];

		snprintf(binder->scope, sizeof(binder->scope), "model.%s.layers.%u", name, i);
		bind_attention(binder, &layer->self, "self_attn");
		if (has_cross)
			bind_attention(binder, &layer->cross, "encoder_attn");
		layer->norm = biased(binder, "final_layer_norm", SHAPE(width));
		layer->widen = biased(binder, "fc1", SHAPE(stack->hidden, width));
		layer->narrow = biased(binder, "fc2", SHAPE(width, stack->hidden));
	}
	snprintf(binder->scope, sizeof(binder->scope), "model.%s", name);
	stack->positions = find(binder, "embed_positions", "weight", SHAPE(positions, width));
	stack->norm = biased(binder, "layer_norm", SHAPE(width));
}

int weights_bind(struct whisper *whisper, size_t audio_positions, size_t text_positions,
		 struct kws_error *error)
{
	struct binder binder = { .tensors = whisper->tensors, .width = whisper->width };
	size_t width = whisper->width;

	bind_stack(&binder, &whisper->encoder, "encoder", audio_positions, false);
	whisper->convolutions[0] =
		biased(&binder, "conv1", SHAPE(width, whisper->bands, CONVOLUTION_TAPS));
	whisper->convolutions[1] = biased(&binder, "conv2", SHAPE(width, width, CONVOLUTION_TAPS));

	bind_stack(&binder, &whisper->decoder, "decoder", text_positions, true);
	whisper->embeddings =
		find(&binder, "embed_tokens", "weight", SHAPE(whisper->token_count, width));

	if (binder.error.code)
		return kws_fail(error, binder.error.code, "%s", binder.error.message);
	return 0;
}
