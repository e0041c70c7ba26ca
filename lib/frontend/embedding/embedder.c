// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/embedding/embedder.h"

#include <assert.h>
#include <string.h>

#include "util/error.h"

/* One append may make several rows before a head has read the first. */
#define KEPT_ROWS (KWS_MAX_HEAD_ROWS + howmany(KWS_STEP_SAMPLES, KWS_EMBEDDING_STEP))
/* The rows are not a ring, so every stretch is contiguous. They move when this room is full. */
#define SPARE_ROWS 16

struct kws_embedder {
	struct kws_embedding *embedding;
	const struct kws_history *history;
	float *state;
	int64_t next_row;
	size_t used;
	float rows[KEPT_ROWS + SPARE_ROWS][KWS_EMBEDDING_COLUMNS];
};

struct kws_embedder *kws_embedder_new(struct kws_embedding *embedding,
				      const struct kws_history *history, struct kws_error *error)
{
	CLEANUP(free) struct kws_embedder *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->state = kws_embedding_new_state(embedding, error);
	if (!self->state)
		return NULL;
	self->embedding = kws_embedding_ref(embedding);
	self->history = history;
	kws_embedder_restart(self);
	return TAKE(self);
}

void kws_embedder_free(struct kws_embedder *self)
{
	if (!self)
		return;
	kws_embedding_unref(self->embedding);
	free(self->state);
	free(self);
}

bool kws_embedder_runs(const struct kws_embedder *self, const struct kws_embedding *embedding)
{
	return kws_embedding_is_same(self->embedding, embedding);
}

void kws_embedder_restart(struct kws_embedder *self)
{
	const float *silence = kws_embedding_reset(self->embedding, self->state);

	self->next_row = self->history->position / KWS_EMBEDDING_STEP;
	for (self->used = 0; self->used < KEPT_ROWS; self->used++)
		memcpy(self->rows[self->used], silence, sizeof(*self->rows));
}

void kws_embedder_catch_up(struct kws_embedder *self)
{
	for (; self->next_row < self->history->position / KWS_EMBEDDING_STEP; self->next_row++) {
		int64_t start = (self->next_row + 1) * KWS_EMBEDDING_STEP - KWS_EMBEDDING_SAMPLES;
		const float *row = kws_embedding_step(self->embedding, self->state,
						      kws_history_get(self->history, start));

		if (self->used == ARRAY_SIZE(self->rows)) {
			memmove(self->rows, self->rows + SPARE_ROWS,
				KEPT_ROWS * sizeof(*self->rows));
			self->used = KEPT_ROWS;
		}
		memcpy(self->rows[self->used++], row, sizeof(*self->rows));
	}
}

const float *kws_embedder_get_rows(const struct kws_embedder *self, int64_t last,
				   unsigned int count)
{
	int64_t back = self->next_row - 1 - last + count;

	assert(last < self->next_row && back <= KEPT_ROWS);
	return (const float *)(self->rows + self->used - back);
}
