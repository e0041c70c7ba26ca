/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * openWakeWord's speech embedding: the front end of its heads. Every 80 ms it turns the latest 76
 * mel rows into one row of 96 floats.
 *
 * The network is fixed, and only its weights come from a file. It is never padded in time, and its
 * pools in time multiply to one step. So a layer that keeps its last input rows needs to compute
 * only the new ones, and gives what it would on the whole window with a seventh of the work.
 *
 * An embedding never changes, and counts its users, so that models and threads can share it.
 */
#ifndef KWS_FRONTEND_EMBEDDING_EMBEDDING_H
#define KWS_FRONTEND_EMBEDDING_EMBEDDING_H

#include <sha2.h>

#include "frontend/embedding/mel.h"
#include "util/macros.h"

#define KWS_EMBEDDING_MEL_ROWS 76
#define KWS_EMBEDDING_COLUMNS 96
#define KWS_EMBEDDING_LAYERS 20
/* Every layer but the last ends with max(x, slope * x, floor). */
#define KWS_EMBEDDING_SLOPE 0.2f
#define KWS_EMBEDDING_FLOOR (-0.4f)

/* A convolution, which has a zero on each side of the bands, and then a max pool. */
struct kws_embedding_layer {
	uint8_t kernel_rows, kernel_bands, channels, pool_rows, pool_bands;
};

extern const struct kws_embedding_layer kws_embedding_layers[KWS_EMBEDDING_LAYERS];

struct kws_embedding_weights {
	const float *weights; /* [output channel][row][band][input channel] */
	const float *biases;
};

struct kws_embedding;

/* It keeps nothing of @layers. @digest stands for the file that they came from. */
struct kws_embedding *
kws_embedding_new(const struct kws_embedding_weights layers[KWS_EMBEDDING_LAYERS],
		  const uint8_t digest[SHA256_DIGEST_LENGTH], struct kws_error *error);
struct kws_embedding *kws_embedding_ref(struct kws_embedding *embedding);
void kws_embedding_unref(struct kws_embedding *embedding);
DEFINE_CLEANUP(struct kws_embedding *, kws_embedding_unref)

const uint8_t *kws_embedding_get_digest(const struct kws_embedding *embedding);
bool kws_embedding_is_same(const struct kws_embedding *a, const struct kws_embedding *b);

/* Room for what one stream's steps write. Reset it first, and release it with free(). */
float *kws_embedding_new_state(const struct kws_embedding *embedding, struct kws_error *error);
/* Gives @state what silence leaves, and returns the row of silence. */
const float *kws_embedding_reset(const struct kws_embedding *embedding, float *state);
/* Returns the next row, which lies in @state. */
const float *kws_embedding_step(const struct kws_embedding *embedding, float *state,
				const int16_t samples[KWS_EMBEDDING_SAMPLES]);

#endif
