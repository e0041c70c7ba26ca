// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The scorer for a model with state. It takes rows once and in order, a few at a run.
 *
 * A phoneme model rests while it has heard no voice for a while and the sound is steady. Its last
 * scores are then given again, but late, so that it can still hear how a word began once the sound
 * changes. Its state is that of the same background, so it goes on as if it had never rested.
 */
#include <string.h>

#include "model/evidence.h"
#include "scorer/quiet.h"
#include "scorer/scorer.h"
#include "util/error.h"

/* Longer than any pause inside a phrase or a sentence. */
#define REST_AFTER (18 * KWS_STEP_SAMPLES)
#define RESTING_LAG (5 * KWS_STEP_SAMPLES)

struct streaming {
	struct kws_scorer base;
	const struct kws_model *model;
	struct kws_scoring *scoring;
	const struct kws_history *history;
	struct kws_feature_source *source;
	struct kws_instance *instance;
	int64_t next_row;
	const int8_t *values; /* of the latest run */

	int64_t last_voice; /* the position of the latest scores that may have held one */
	int64_t next_step;
	struct kws_quiet quiet;
};

/* A model's starting state is not the one that silence leaves, so it first hears some. */
static void restart(struct kws_scorer *scorer)
{
	struct streaming *self = (struct streaming *)scorer;
	const struct kws_card *card = &self->model->card;
	int8_t silence[KWS_MAX_FEATURES];

	self->next_row = howmany(self->history->position, card->hop);
	self->last_voice = self->history->position;
	self->next_step = roundup(self->history->position + 1, KWS_STEP_SAMPLES);
	self->quiet = (struct kws_quiet){ 0 };
	self->base.is_resting = false;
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

static bool is_due(const struct streaming *self)
{
	const int64_t checked = self->next_step - KWS_STEP_SAMPLES;

	return get_horizon(&self->base) <=
	       (self->base.is_resting ? checked - RESTING_LAG : self->history->position);
}

/* Only between steps, so that nothing depends on how the audio was cut into buffers. */
static void choose_rest(struct streaming *self)
{
	const struct kws_history *history = self->history;

	if (history->position != self->next_step)
		return;
	self->next_step += KWS_STEP_SAMPLES;
	self->base.is_resting = self->scoring->skip && history->end == KWS_NO_END &&
				history->position - self->last_voice >= REST_AFTER &&
				kws_quiet_check(&self->quiet, history);
}

static void run(struct streaming *self, int64_t position)
{
	const struct kws_model *model = self->model;
	int8_t rows[KWS_MAX_FEATURES];

	kws_features_read(self->source, self->next_row, model->rows, rows);
	self->values = kws_instance_run(self->instance, rows);
	if (model->card.decoder != KWS_DECODER_SEARCH ||
	    kws_may_hold_voice(&model->card, self->values, model->graph.output->count))
		self->last_voice = position;
}

static bool next(struct kws_scorer *scorer, struct kws_scores *scores)
{
	struct streaming *self = (struct streaming *)scorer;
	const int64_t position = get_horizon(scorer);

	if (!is_due(self))
		choose_rest(self);
	if (!is_due(self))
		return false;

	if (!self->base.is_resting)
		run(self, position);
	self->next_row += self->model->rows;
	self->scoring->counters[KWS_COUNTER_WINDOWS]++;
	self->scoring->counters[self->base.is_resting ? KWS_COUNTER_SKIPPED : KWS_COUNTER_CPU]++;
	*scores = (struct kws_scores){
		.position = position,
		.values = self->values,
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
