/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One embedding on one stream. Row i is made once (i + 1) * KWS_EMBEDDING_STEP samples have come,
 * and the latest rows are kept for any number of heads. Those before the start are of silence.
 */
#ifndef KWS_FRONTEND_EMBEDDING_EMBEDDER_H
#define KWS_FRONTEND_EMBEDDING_EMBEDDER_H

#include "frontend/embedding/embedding.h"
#include "frontend/history.h"

#define KWS_MAX_HEAD_ROWS 48

struct kws_embedder;

/* It starts at the present position of @history, which must outlive it. */
struct kws_embedder *kws_embedder_new(struct kws_embedding *embedding,
				      const struct kws_history *history, struct kws_error *error);
void kws_embedder_free(struct kws_embedder *embedder);

bool kws_embedder_runs(const struct kws_embedder *embedder, const struct kws_embedding *embedding);

/* Forget the stream, and start at the history's present position. */
void kws_embedder_restart(struct kws_embedder *embedder);
/* Call it after each append to the history. */
void kws_embedder_catch_up(struct kws_embedder *embedder);

/* The @count rows that end with row @last, which the latest append made. */
const float *kws_embedder_get_rows(const struct kws_embedder *embedder, int64_t last,
				   unsigned int count);

#endif
