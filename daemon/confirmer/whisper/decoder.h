/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whisper's decoder for one stretch of audio, run on text that is given. */
#ifndef WHISPER_DECODER_H
#define WHISPER_DECODER_H

#include "daemon/confirmer/whisper/encoder.h"
#include "daemon/confirmer/whisper/spelling.h"

struct decoder;

/* Release it with free(). Several may share a @workspace. */
struct decoder *decoder_new(struct workspace *workspace, struct kws_error *error);

void decoder_listen(struct decoder *decoder, struct heard heard);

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
void decoder_force(struct decoder *decoder, unsigned int language, const struct spelling *spellings,
		   size_t count, struct prediction predictions[MAX_FORCED_TOKENS]);

#endif
