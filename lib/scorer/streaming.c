// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The scorer for a model with state. It takes every row once and in order, a few at a run, so
 * nothing can be skipped or gated.
 */
#include <string.h>

#include "scorer/scorer.h"
#include "util/error.h"

struct streaming {
	struct kws_scorer base;
	const struct kws_model *model;
	struct kws_scoring *scoring;
	const struct kws_history *history;
	struct kws_feature_source *source;
	struct kws_instance *instance;
	int64_t next_row;
};

/* A model's starting state is not the one that silence leaves, so it first hears some. */
static void restart(struct kws_scorer *scorer)
{
	struct streaming *self = (struct streaming *)scorer;
	const struct kws_card *card = &self->model->card;
	int8_t silence[KWS_MAX_FEATURES];

	self->next_row = howmany(self->history->position, card->hop);
	memset(silence, KWS_SILENT_FEATURE, sizeof(silence));
	kws_instance_reset(self->instance);
	for (unsigned int heard = 0; heard < card->lead_in; heard += self->model->rows * card->hop)
		kws_instance_run(self->instance, silence);
}

static struct kws_scorer *create(const struct kws_model *model, const struct kws_model *verifier,
				 struct kws_features *features, struct kws_scoring *scoring,
				 struct kws_error *error)
{
	CLEANUP(free) struct streaming *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->base.kind = &kws_streaming_scorer;
	self->model = model;
	self->scoring = scoring;
	self->history = kws_features_get_history(features);
	self->source = kws_features_share(features, model->card.frontend, model->card.hop, error);
	self->instance = self->source ? kws_instance_new(model->program, error) : NULL;
	if (!self->instance)
		return NULL;
	restart(&self->base);
	return &TAKE(self)->base;
}

static void destroy(struct kws_scorer *scorer)
{
	struct streaming *self = (struct streaming *)scorer;

	kws_instance_free(self->instance);
	free(self);
}

/* Where the last frame of the next run ends. */
static int64_t get_horizon(const struct kws_scorer *scorer)
{
	const struct streaming *self = (const struct streaming *)scorer;

	return (self->next_row + self->model->rows - 1) * self->model->card.hop + KWS_FRAME_SAMPLES;
}

static bool next(struct kws_scorer *scorer, struct kws_scores *scores)
{
	struct streaming *self = (struct streaming *)scorer;
	int64_t position = get_horizon(scorer);
	int8_t rows[KWS_MAX_FEATURES];

	if (position > self->history->position)
		return false;

	kws_features_read(self->source, self->next_row, self->model->rows, rows);
	self->next_row += self->model->rows;
	self->scoring->counters[KWS_COUNTER_WINDOWS]++;
	self->scoring->counters[KWS_COUNTER_CPU]++;
	*scores = (struct kws_scores){
		.position = position,
		.values = kws_instance_run(self->instance, rows),
		.count = self->model->graph.output->count,
		.backend = KWS_BACKEND_CPU,
	};
	return true;
}

const struct kws_scorer_kind kws_streaming_scorer = {
	.create = create,
	.destroy = destroy,
	.restart = restart,
	.next = next,
	.get_horizon = get_horizon,
};
