// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The rule for windowed models; kws.h states it. With a release of 1 it is the APU's own. */
#include "decoder/near-miss.h"
#include "util/error.h"

struct class_state {
	struct kws_keyword *keyword; /* NULL for a class that never fires */
	/* The last position at which a keyword that has fired would still be the same utterance. */
	int64_t held_until;
	int64_t last_heard; /* where it last fired or was held, or 0 */
};

struct debounce {
	struct kws_decoder base;
	/* The class that last qualified, where it did, and in how many windows in a row. */
	const struct class_state *running;
	int64_t run_end;
	uint64_t run_length;
	struct kws_near_miss near_miss;
	unsigned int class_count;
	struct class_state classes[];
};

static struct kws_decoder *create(const struct kws_model *model, struct kws_error *error)
{
	unsigned int count = model->card.class_count;
	struct debounce *self = kws_alloc(1, sizeof(*self) + count * sizeof(*self->classes), error);

	if (!self)
		return NULL;
	self->base.kind = &kws_debounce_decoder;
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
	((struct debounce *)decoder)->classes[keyword->class].keyword = keyword;
	return 0;
}

static void remove_keyword(struct kws_decoder *decoder, const struct kws_keyword *keyword)
{
	struct debounce *self = (struct debounce *)decoder;
	struct class_state *class = &self->classes[keyword->class];

	class->keyword = NULL;
	if (self->near_miss.peak.keyword == keyword)
		self->near_miss = (struct kws_near_miss){ 0 };
	/* If the keyword comes back while its word is still in view, that must not fire again. */
	if (class->last_heard)
		class->held_until =
			MAX(class->held_until,
			    class->last_heard + (int64_t)KWS_MAX_DEBOUNCE * KWS_STEP_SAMPLES);
}

static void follow_winner(struct debounce *self, const struct kws_scores *scores)
{
	struct class_state *winner = &self->classes[kws_find_winner(scores->values, scores->count)];
	const struct kws_keyword *keyword = winner->keyword;
	int64_t position = scores->position;
	bool held = position <= winner->held_until;

	if (scores->gate_shut || !keyword || keyword->confidence < keyword->threshold)
		return;

	if (winner != self->running || position != self->run_end + KWS_STEP_SAMPLES)
		self->run_length = 0;
	self->running = winner;
	self->run_end = position;
	if (++self->run_length < keyword->debounce && !held)
		return;

	winner->last_heard = position;
	winner->held_until = position + keyword->release * KWS_STEP_SAMPLES;
	kws_near_miss_mute(&self->near_miss, position);
	if (!held)
		self->base.on_hit(&(struct kws_hit){ .keyword = keyword,
						     .start = position - KWS_WINDOW_SAMPLES,
						     .end = position,
						     .confidence = keyword->confidence },
				  self->base.userdata);
}

static void take(struct kws_decoder *decoder, const struct kws_scores *scores)
{
	struct debounce *self = (struct debounce *)decoder;
	int64_t position = scores->position;

	for (unsigned int i = 0; i < self->class_count; i++) {
		struct kws_keyword *keyword = self->classes[i].keyword;

		if (!keyword)
			continue;
		keyword->confidence = kws_confidence(scores->values[i]);
		if (!scores->gate_shut)
			kws_near_miss_note(&self->near_miss, keyword, position - KWS_WINDOW_SAMPLES,
					   position);
	}
	follow_winner(self, scores);
	kws_near_miss_settle(&self->near_miss, decoder, position);
}

static void finish(struct kws_decoder *decoder)
{
	struct debounce *self = (struct debounce *)decoder;

	self->running = NULL;
	self->near_miss = (struct kws_near_miss){ 0 };
	for (unsigned int i = 0; i < self->class_count; i++)
		self->classes[i] = (struct class_state){ .keyword = self->classes[i].keyword };
}

const struct kws_decoder_kind kws_debounce_decoder = {
	.create = create,
	.destroy = destroy,
	.add_keyword = add_keyword,
	.remove_keyword = remove_keyword,
	.take = take,
	.finish = finish,
};
