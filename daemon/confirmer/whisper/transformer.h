/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whisper's encoder and decoder, run on text that is given. Nothing is allocated as they run. */
#ifndef WHISPER_TRANSFORMER_H
#define WHISPER_TRANSFORMER_H

#include "daemon/confirmer/whisper/spelling.h"
#include "kernels/float/kernels.h"

#define AUDIO_COLUMNS WHOLE_BLOCKS(AUDIO_POSITIONS)

struct transformer;

/* Release it with free(). */
struct transformer *transformer_new(const struct whisper *whisper,
				    const struct kws_float_kernels *kernels,
				    struct kws_error *error);

/* @heard has a row for each of the model's features, and AUDIO_COLUMNS. */
void transformer_encode(struct transformer *transformer, struct matrix heard, struct matrix mel);

/* What the model makes of one token, after those before it. Both are log-probabilities. */
struct prediction {
	float forced;
	float best; /* of the model's own choice */
};

/* Of all the spellings of one call together. */
#define MAX_FORCED_TOKENS (LETTER_CASES * MAX_PHRASE_TOKENS)

/*
 * Take each spelling as the start of the transcript. @predictions gets their tokens' in order.
 * @language is one for which whisper_has_language() holds.
 * Unless one has a digit, the model may write none, or its "5" would count against "five".
 */
void transformer_force(struct transformer *transformer, struct matrix heard, unsigned int language,
		       const struct spelling *spellings, size_t count,
		       struct prediction predictions[MAX_FORCED_TOKENS]);

#endif
