// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/confirmation.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "detector/choice.h"
#include "phrase/rarity.h"
#include "util/macros.h"

/* So much score makes a match count as ten times rarer. */
#define SCORE_A_DECADE 1.5
/* The most that a score can take away. A match that is stronger by this fires at once. */
#define MOST_DOUBT 2.0
/*
 * In running English talk, faint matches are too many to ask about, and seldom right. In other
 * languages the search is less sure, and many right matches are faint.
 */
#define LENIENCY_IN_TALK 1.5
/* The score at which a near miss fires. */
#define RESCUING_SCORE 8.0

/* A model's decoder gives no match at all unless it is near. */
static bool came_near(const struct kws_verdict *verdict)
{
	const double best = MAX(verdict->own_confidence, verdict->event.confidence);

	return !kws_keyword_is_searched(verdict->keyword) ||
	       kws_confidence_shift(best, KWS_NEAR_MISS_LENIENCY) >= verdict->keyword->threshold;
}

static void tell_verdict(const struct kws_confirmation *self, const struct kws_waiting *entry)
{
	struct kws_verdict verdict = { entry->finding.event, entry->finding.keyword,
				       entry->own_confidence, .score = entry->score };

	if (!self->on_verdict || !verdict.keyword || verdict.keyword->sentences)
		return;
	verdict.fires = entry->fires && !kws_answered_has(&self->answered, &entry->finding);
	verdict.is_near_miss = !verdict.fires && came_near(&verdict);
	self->on_verdict(&verdict, self->verdict_userdata);
}

static void report_miss(const struct kws_confirmation *self, struct kws_waiting entry)
{
	entry.finding.event.confidence = entry.own_confidence;
	if (entry.finding.keyword && self->on_miss)
		self->on_miss(&entry.finding, self->userdata);
}

static void release(struct kws_confirmation *self)
{
	while (self->count && !self->entries[0].id) {
		const struct kws_waiting first = self->entries[0];

		tell_verdict(self, &first);
		memmove(self->entries, self->entries + 1, --self->count * sizeof(first));
		if (!first.fires)
			report_miss(self, first);
		if (!first.fires || kws_answered_has(&self->answered, &first.finding))
			continue;
		kws_answered_add(&self->answered, &first.finding);
		self->on_finding(&first.finding, self->userdata);
	}
}

/* A model's decoder has held its findings to the threshold already. */
static bool reaches_threshold(const struct kws_finding *finding)
{
	return !kws_keyword_is_searched(finding->keyword) ||
	       finding->event.confidence >= finding->keyword->threshold;
}

static double get_leniency(const struct kws_finding *finding)
{
	const bool is_english = finding->keyword->phrase->language == kws_english;

	return is_english && !finding->stands_out ? LENIENCY_IN_TALK : KWS_CONFIRMER_LENIENCY;
}

bool kws_confirmation_has_doubt(const struct kws_confirmation *self,
				const struct kws_finding *finding)
{
	const double confidence = finding->event.confidence;
	const struct kws_keyword *keyword = finding->keyword;

	if (!self->on_candidate || kws_answered_has(&self->answered, finding))
		return false;
	if (keyword->sentences)
		return kws_choice_is_open(finding);
	if (!keyword->phrase)
		return finding->is_near_miss && !keyword->templates;
	if (kws_confidence_shift(confidence, get_leniency(finding)) < keyword->threshold)
		return false;
	return finding->is_near_miss ||
	       kws_confidence_shift(confidence, -MOST_DOUBT) < keyword->threshold;
}

void kws_confirmation_take(struct kws_confirmation *self, const struct kws_finding *finding,
			   struct kws_candidate *candidate)
{
	if (self->count == ARRAY_SIZE(self->entries))
		kws_confirmation_answer(self, self->entries[0].id, NAN);
	/* The first entry always waits, so answering it has made room. */
	assert(self->count < ARRAY_SIZE(self->entries));
	if (candidate)
		candidate->id = ++self->last_id;
	self->entries[self->count++] = (struct kws_waiting){
		.finding = *finding,
		.id = candidate ? candidate->id : 0,
		.fires = !finding->is_near_miss && reaches_threshold(finding),
		.own_confidence = finding->event.confidence,
		.score = NAN,
	};
	if (candidate && !self->on_candidate(candidate, self->candidate_userdata))
		kws_confirmation_answer(self, candidate->id, NAN);
	release(self);
}

static void weigh_score(struct kws_waiting *entry, double score)
{
	struct kws_event *event = &entry->finding.event;
	const double decades = CLAMP(score / SCORE_A_DECADE, -MOST_DOUBT, KWS_CONFIRMER_LENIENCY);

	if (!entry->finding.keyword->phrase) {
		entry->fires = score >= RESCUING_SCORE;
		return;
	}
	event->confidence = kws_confidence_shift(event->confidence, decades);
	entry->fires =
		reaches_threshold(&entry->finding) && (score > 0 || !entry->finding.is_near_miss);
}

void kws_confirmation_answer(struct kws_confirmation *self, uint64_t id, double score)
{
	for (struct kws_waiting *entry = self->entries; entry < self->entries + self->count;
	     entry++) {
		if (!id || entry->id != id)
			continue;
		entry->score = score;
		entry->id = 0;
		if (!isnan(score) && !entry->finding.keyword->sentences)
			weigh_score(entry, score);
	}
	release(self);
}

void kws_confirmation_give_up(struct kws_confirmation *self)
{
	for (unsigned int i = 0; i < self->count; i++)
		self->entries[i].id = 0;
	release(self);
}

void kws_confirmation_drop(struct kws_confirmation *self, const struct kws_keyword *keyword)
{
	for (struct kws_waiting *entry = self->entries; entry < self->entries + self->count;
	     entry++) {
		if (entry->finding.keyword == keyword)
			*entry = (struct kws_waiting){ 0 };
	}
	kws_answered_forget(&self->answered, keyword);
	release(self);
}
