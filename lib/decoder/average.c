// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The rule for microWakeWord models, which is ESPHome's since May 2025: a keyword fires when the
 * mean of its latest scores is above its threshold. Scores and threshold are in 255ths.
 *
 * After an event the scores are forgotten, and the keyword rests. Only rows at which its latest
 * score is under the threshold count as rest, since some models stay high long after their word.
 * ESPHome also rests at the start of a stream, which would lose the first word here. Instead a weak
 * hit there is held until opening.h has judged it.
 */
#include "decoder/near-miss.h"
#include "decoder/opening.h"
#include "util/error.h"

#define REST_ROWS 100
/* The published models remember about this much, so their word began no earlier. */
#define MEMORY_SAMPLES (KWS_SAMPLE_RATE * 3 / 2)
/* Cut talk hardly ever reaches this confidence, and a request may follow a word without a pause. */
#define SURE 0.85

struct class_state {
	struct kws_keyword *keyword; /* NULL for a class that never fires */
	int rest;		     /* rows to go */
	unsigned int sum;
	uint8_t latest, recent[KWS_MAX_AVERAGE];
};

struct average {
	struct kws_decoder base;
	unsigned int rows, length, oldest;
	struct kws_near_miss near_miss;
	struct kws_opening opening;
	struct kws_hit held; /* its keyword is NULL if there is none */
	unsigned int class_count;
	struct class_state classes[];
};

static struct kws_decoder *create(const struct kws_model *model, struct kws_error *error)
{
	unsigned int count = model->card.class_count;
	struct average *self = kws_alloc(1, sizeof(*self) + count * sizeof(*self->classes), error);

	if (!self)
		return NULL;
	self->base.kind = &kws_average_decoder;
	self->rows = model->rows;
	self->length = model->card.average;
	self->class_count = count;
	return &self->base;
}

static void destroy(struct kws_decoder *decoder)
{
	free(decoder);
}

static int add_keyword(struct kws_decoder *decoder, struct kws_keyword *keyword,
		       struct kws_error *error)
{
	((struct average *)decoder)->classes[keyword->class].keyword = keyword;
	return 0;
}

static void release(struct average *self)
{
	if (self->held.keyword)
		self->base.on_hit(&self->held, self->base.userdata);
	self->held.keyword = NULL;
}

static void judge_held(struct average *self)
{
	enum kws_opening_verdict verdict;

	if (!self->held.keyword)
		return;
	verdict = kws_opening_judge(&self->opening, self->held.end);
	if (verdict == KWS_OPENING_WORD || self->held.keyword->confidence >= SURE)
		release(self);
	else if (verdict == KWS_OPENING_TALK)
		self->held.keyword = NULL;
}

static void take_score(struct average *self, struct class_state *class, uint8_t score,
		       int64_t position)
{
	struct kws_keyword *keyword = class->keyword;
	unsigned int cutoff = keyword->threshold * UINT8_MAX, calm = MAX(cutoff, 1);
	/* All of a run's rows but the last come while the previous score is the latest. */
	int rested = (class->latest < calm) * (self->rows - 1) + (score < calm);

	class->rest = MAX(class->rest - rested, 0);
	class->sum += score - class->recent[self->oldest];
	class->latest = class->recent[self->oldest] = score;
	keyword->confidence = (double)class->sum / (self->length * UINT8_MAX);
	kws_near_miss_note(&self->near_miss, keyword, position - MEMORY_SAMPLES, position);
	if (class->rest || class->sum <= self->length * cutoff)
		return;

	*class = (struct class_state){ .keyword = keyword, .rest = REST_ROWS };
	kws_near_miss_mute(&self->near_miss, position);
	release(self);
	self->held = (struct kws_hit){ .keyword = keyword,
				       .start = position - MEMORY_SAMPLES,
				       .end = position,
				       .confidence = keyword->confidence };
}

static void take(struct kws_decoder *decoder, const struct kws_scores *scores)
{
	struct average *self = (struct average *)decoder;

	kws_opening_measure(&self->opening, decoder->history, scores->position);
	for (unsigned int i = 0; i < self->class_count; i++) {
		if (self->classes[i].keyword)
			take_score(self, &self->classes[i], scores->values[i] - INT8_MIN,
				   scores->position);
	}
	judge_held(self);
	self->oldest = (self->oldest + 1) % self->length;
	kws_near_miss_settle(&self->near_miss, decoder, scores->position);
}

static void finish(struct kws_decoder *decoder)
{
	struct average *self = (struct average *)decoder;

	release(self);
	self->opening = (struct kws_opening){ 0 };
	self->near_miss = (struct kws_near_miss){ 0 };
	for (unsigned int i = 0; i < self->class_count; i++)
		self->classes[i] = (struct class_state){ .keyword = self->classes[i].keyword };
}

static int64_t get_horizon(const struct kws_decoder *decoder)
{
	const struct average *self = (const struct average *)decoder;

	return self->held.keyword ? self->held.end : INT64_MAX;
}

const struct kws_decoder_kind kws_average_decoder = {
	.create = create,
	.destroy = destroy,
	.add_keyword = add_keyword,
	.take = take,
	.finish = finish,
	.get_horizon = get_horizon,
};
