/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whisper's encoder and decoder, run on text that is given. Nothing is allocated as they run. */
#ifndef WHISPER_TRANSFORMER_H
#define WHISPER_TRANSFORMER_H

#include "confirmer/whisper/kernels.h"
#include "confirmer/whisper/spelling.h"

#define AUDIO_COLUMNS WHOLE_BLOCKS(AUDIO_POSITIONS)

struct transformer;

/* Release it with free(). */
struct transformer *transformer_new(const struct whisper *whisper, const struct kernels *kernels,
				    struct kws_error *error);

/* @heard has a row for each of the model's features, and AUDIO_COLUMNS. */
void transformer_encode(struct transformer *transformer, struct matrix heard, struct matrix mel);

struct verdict {
	/* The log of the probability that the transcript starts with any of the spellings. */
	double log_probability;
	/*
	 * How surely the model heard something else. For each token of the likeliest spelling, it
	 * adds the lead of the model's own choice, in nats, times the probability of that choice.
	 */
	double objection;
};

struct verdict transformer_force(struct transformer *transformer, struct matrix heard,
				 const struct spellings *spellings);

#endif
