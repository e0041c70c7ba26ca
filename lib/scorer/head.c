// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The scorer for one of openWakeWord's heads. It runs once for each row of the shared embedding. */
#include "network/program/head.h"

#include "frontend/embedding/embedder.h"
#include "scorer/scorer.h"
#include "util/error.h"

struct head_scorer {
	struct kws_scorer base;
	const struct kws_model *model;
	struct kws_scoring *scoring;
	const struct kws_history *history;
	const struct kws_embedder *embedder;
	float *memory;
	int64_t next_row;
	uint64_t runs; /* in this stream */
	int8_t values[];
};

static void restart(struct kws_scorer *scorer)
{
	struct head_scorer *self = (struct head_scorer *)scorer;

	self->next_row = self->history->position / KWS_EMBEDDING_STEP;
	self->runs = 0;
}

static struct kws_scorer *create(const struct kws_model *model, const struct kws_model *verifier,
				 struct kws_features *features, struct kws_scoring *scoring,
				 struct kws_error *error)
{
	CLEANUP(free) struct head_scorer *self = NULL;

	self = kws_alloc(1, sizeof(*self) + kws_model_get_score_count(model), error);
	if (!self)
		return NULL;
	self->base.kind = &kws_head_scorer;
	self->model = model;
	self->scoring = scoring;
	self->history = kws_features_get_history(features);
	self->embedder = kws_features_share_embedder(features, model->embedding, error);
	self->memory = self->embedder ? kws_head_new_memory(model->head, error) : NULL;
	if (!self->memory)
		return NULL;
	restart(&self->base);
	return &TAKE(self)->base;
}

static void destroy(struct kws_scorer *scorer)
{
	free(((struct head_scorer *)scorer)->memory);
	free(scorer);
}

static int64_t get_horizon(const struct kws_scorer *scorer)
{
	return (((const struct head_scorer *)scorer)->next_row + 1) * KWS_EMBEDDING_STEP;
}

static bool next(struct kws_scorer *scorer, struct kws_scores *scores)
{
	struct head_scorer *self = (struct head_scorer *)scorer;
	const struct kws_model *model = self->model;
	int64_t position = get_horizon(scorer);
	const float *rows, *probabilities;

	if (position > self->history->position)
		return false;

	rows = kws_embedder_get_rows(self->embedder, self->next_row++, model->rows);
	probabilities = kws_head_run(model->head, self->memory, rows, self->runs++);
	for (unsigned int i = 0; i < model->card.class_count; i++)
		kws_set_fine_score(self->values, model->card.class_count, i, probabilities[i]);
	self->scoring->counters[KWS_COUNTER_WINDOWS]++;
	self->scoring->counters[KWS_COUNTER_CPU]++;
	*scores = (struct kws_scores){
		.position = position,
		.values = self->values,
		.count = kws_model_get_score_count(model),
		.backend = KWS_BACKEND_CPU,
	};
	return true;
}

const struct kws_scorer_kind kws_head_scorer = {
	.create = create,
	.destroy = destroy,
	.restart = restart,
	.next = next,
	.get_horizon = get_horizon,
};
