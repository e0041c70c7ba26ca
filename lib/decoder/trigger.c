// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The rule for openWakeWord's heads: a keyword fires when its score has been above its threshold
 * for `debounce` runs in a row. It then rests for two seconds, as in the other services. There a
 * score that stays high fires again, but here it must first have fallen.
 */
#include "decoder/near-miss.h"
#include "frontend/embedding/embedding.h"
#include "util/error.h"

#define REST_SAMPLES (2 * KWS_SAMPLE_RATE)
#define MEL_WINDOW_SAMPLES (KWS_EMBEDDING_MEL_ROWS * KWS_EMBEDDING_STEP / KWS_EMBEDDING_STEP_ROWS)

struct class_state {
	struct kws_keyword *keyword; /* NULL for a class that never fires */
	unsigned int hits;	     /* in a row */
	bool has_fired;		     /* on these hits */
	int64_t rests_until;
};

struct trigger {
	struct kws_decoder base;
	int64_t memory; /* the samples that a score depends on */
	struct kws_near_miss near_miss;
	unsigned int class_count;
	struct class_state classes[];
};

static struct kws_decoder *create(const struct kws_model *model, struct kws_error *error)
{
	unsigned int count = model->card.class_count;
	struct trigger *self = kws_alloc(1, sizeof(*self) + count * sizeof(*self->classes), error);

	if (!self)
		return NULL;
	self->base.kind = &kws_trigger_decoder;
	self->memory = (model->rows - 1) * KWS_EMBEDDING_STEP + MEL_WINDOW_SAMPLES;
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
	((struct trigger *)decoder)->classes[keyword->class].keyword = keyword;
	return 0;
}

static void take_score(struct trigger *self, struct class_state *class, double confidence,
		       int64_t position)
{
	struct kws_keyword *keyword = class->keyword;
	const struct kws_hit hit = { .keyword = keyword,
				     .start = position - self->memory,
				     .end = position,
				     .confidence = confidence };

	keyword->confidence = confidence;
	if (confidence > keyword->threshold) {
		class->hits = MIN(class->hits + 1, keyword->debounce);
	} else {
		class->hits = 0;
		class->has_fired = false;
	}
	if (class->has_fired || position < class->rests_until)
		return;
	if (class->hits < keyword->debounce) {
		kws_near_miss_note(&self->near_miss, keyword, hit.start, hit.end);
		return;
	}

	class->has_fired = true;
	class->rests_until = position + REST_SAMPLES;
	kws_near_miss_mute(&self->near_miss, position);
	self->base.on_hit(&hit, self->base.userdata);
}

static void take(struct kws_decoder *decoder, const struct kws_scores *scores)
{
	struct trigger *self = (struct trigger *)decoder;

	for (unsigned int i = 0; i < self->class_count; i++) {
		if (self->classes[i].keyword)
			take_score(self, &self->classes[i],
				   kws_fine_confidence(scores->values, self->class_count, i),
				   scores->position);
	}
	kws_near_miss_settle(&self->near_miss, decoder, scores->position);
}

static void finish(struct kws_decoder *decoder)
{
	struct trigger *self = (struct trigger *)decoder;

	self->near_miss = (struct kws_near_miss){ 0 };
	for (unsigned int i = 0; i < self->class_count; i++)
		self->classes[i] = (struct class_state){ .keyword = self->classes[i].keyword };
}

const struct kws_decoder_kind kws_trigger_decoder = {
	.create = create,
	.destroy = destroy,
	.add_keyword = add_keyword,
	.take = take,
	.finish = finish,
};
