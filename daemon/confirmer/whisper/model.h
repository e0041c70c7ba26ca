/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A Whisper model as its publisher ships it: config.json, vocab.json and model.safetensors. */
#ifndef WHISPER_MODEL_H
#define WHISPER_MODEL_H

#include <jansson.h>

#include "kernels/kernels.h"
#include "util/macros.h"

/* Of the 30 s that Whisper was trained on, the encoder sees 4 s at most, in steps of 20 ms. */
#define AUDIO_POSITIONS 200
#define MAX_PROMPT_TOKENS 4
#define MAX_PHRASE_TOKENS 64
#define MAX_LAYERS 32
#define MAX_BANDS 128
#define CONVOLUTION_TAPS 3

struct norm {
	const float *gain, *bias;
};

struct attention {
	struct norm norm;
	struct kws_product query, key, value, out;
};

struct layer {
	struct attention self, cross; /* only the decoder has the second */
	struct norm norm;
	struct kws_product widen, narrow;
};

/* The encoder or the decoder. */
struct stack {
	size_t depth, heads, hidden;
	const float *positions;
	struct layer layers[MAX_LAYERS];
	struct norm norm;
};

/* Every row of numbers is filled up to whole chunks, as kernels/product.h asks. */
struct whisper {
	const char *name;
	const struct kws_kernels *kernels; /* for which the weights are packed */

	size_t width, bands, token_count;
	struct kws_product convolutions[2];
	struct stack encoder, decoder;
	struct kws_product embeddings;
	float *without_numerals; /* other biases for those, which rule such tokens out */

	/* Start of transcript, English, transcribe, no timestamps; or an English model's two. */
	unsigned int prompt[MAX_PROMPT_TOKENS];
	size_t prompt_length;
	json_t *vocabulary; /* from text to a token below token_count */
	bool *is_numeral;   /* for each token, whether it has a digit */

	struct allocation *weights;
};

struct whisper *whisper_open(const char *folder, const struct kws_kernels *kernels,
			     struct kws_error *error);
void whisper_free(struct whisper *whisper);
DEFINE_CLEANUP(struct whisper *, whisper_free)

/* @language says how far its token lies after that of English. */
static inline bool whisper_has_language(const struct whisper *whisper, unsigned int language)
{
	return !language || (whisper->prompt_length == MAX_PROMPT_TOKENS &&
			     whisper->prompt[1] + language < whisper->token_count);
}

#endif
