// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/confirmation.h"

#include <math.h>
#include <string.h>

#include "phrase/rarity.h"
#include "util/macros.h"

/* So much score makes a match count as ten times rarer. Chosen on validation recordings. */
#define SCORE_A_DECADE 1.5
/* The most that a score can take away. A match that is stronger by this fires at once. */
#define MOST_DOUBT 0.7
/* The score at which a near miss fires. Less lets in sound-alikes, as "harvest" for "jarvis". */
#define RESCUING_SCORE 8.0
/* The model may still fire on a word this long after its near miss. */
#define SAME_WORD (KWS_SAMPLE_RATE * 8 / 10)

static bool was_rescued(const struct kws_confirmation *self, const struct kws_event *event)
{
	return event->keyword == self->rescued.keyword && event->channel == self->rescued.channel &&
	       event->sample - self->rescued.sample <= SAME_WORD;
}

static void release(struct kws_confirmation *self)
{
	while (self->count && !self->entries[0].id) {
		const struct kws_waiting first = self->entries[0];

		memmove(self->entries, self->entries + 1, --self->count * sizeof(first));
		if (first.event.confidence < first.threshold || was_rescued(self, &first.event))
			continue;
		if (first.is_near_miss)
			self->rescued = first.event;
		self->on_event(&first.event, self->userdata);
	}
}

static struct kws_waiting *append(struct kws_confirmation *self, const struct kws_event *event,
				  double threshold)
{
	if (self->count == ARRAY_SIZE(self->entries))
		kws_confirmation_answer(self, self->entries[0].id, NAN);
	self->entries[self->count] =
		(struct kws_waiting){ .event = *event, .threshold = threshold };
	return &self->entries[self->count++];
}

void kws_confirmation_pass(struct kws_confirmation *self, const struct kws_event *event)
{
	append(self, event, 0);
	release(self);
}

static void submit(struct kws_confirmation *self, struct kws_waiting *entry, const int16_t *samples,
		   size_t count)
{
	const struct kws_candidate candidate = { self->last_id + 1, entry->event.keyword, samples,
						 count };

	if (!self->on_candidate || !count)
		return;
	entry->id = ++self->last_id;
	if (!self->on_candidate(&candidate, self->candidate_userdata))
		kws_confirmation_answer(self, candidate.id, NAN);
}

void kws_confirmation_ask(struct kws_confirmation *self, const struct kws_event *event,
			  double threshold, const int16_t *samples, size_t count)
{
	struct kws_waiting *entry = append(self, event, threshold);

	if (kws_confidence_shift(event->confidence, -MOST_DOUBT) < threshold)
		submit(self, entry, samples, count);
	release(self);
}

void kws_confirmation_rescue(struct kws_confirmation *self, const struct kws_event *event,
			     double threshold, const int16_t *samples, size_t count)
{
	struct kws_waiting *entry = append(self, event, threshold);

	entry->is_near_miss = true;
	submit(self, entry, samples, count);
	release(self);
}

static double get_confidence(const struct kws_waiting *entry, double score)
{
	double decades = score / SCORE_A_DECADE;

	if (entry->is_near_miss)
		return score >= RESCUING_SCORE ? entry->threshold : entry->event.confidence;
	return kws_confidence_shift(entry->event.confidence,
				    CLAMP(decades, -MOST_DOUBT, KWS_CONFIRMER_LENIENCY));
}

void kws_confirmation_answer(struct kws_confirmation *self, uint64_t id, double score)
{
	for (struct kws_waiting *entry = self->entries; entry < self->entries + self->count;
	     entry++) {
		if (!id || entry->id != id)
			continue;
		entry->id = 0;
		if (!isnan(score))
			entry->event.confidence = get_confidence(entry, score);
	}
	release(self);
}

void kws_confirmation_give_up(struct kws_confirmation *self)
{
	for (unsigned int i = 0; i < self->count; i++)
		self->entries[i].id = 0;
	release(self);
}

void kws_confirmation_drop(struct kws_confirmation *self, const char *keyword)
{
	for (struct kws_waiting *entry = self->entries; entry < self->entries + self->count;
	     entry++) {
		if (entry->event.keyword == keyword)
			*entry = (struct kws_waiting){ .threshold = INFINITY };
	}
	release(self);
}
