// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/sentence-set.h"

#include "decoder/recognizer.h"
#include "util/text.h"

/* Channels disagree by less about where words begin and end. */
#define SLACK (KWS_SAMPLE_RATE / 4)

bool kws_sentence_set_wakes_on(const struct kws_sentence_set *set, const char *keyword)
{
	for (unsigned int i = 0; i < set->wake_word_count; i++) {
		if (kws_text_same_name(set->wake_words[i], keyword))
			return true;
	}
	return false;
}

bool kws_sentence_sets_wake_on(const struct kws_sentence_sets *sets, const char *keyword)
{
	for (unsigned int i = 0; i < sets->count; i++) {
		if (kws_sentence_set_wakes_on(sets->all[i], keyword))
			return true;
	}
	return false;
}

uint64_t kws_sentence_set_keep(struct kws_sentence_set *set, const struct kws_utterance *utterance)
{
	set->utterances[set->utterance_count % ARRAY_SIZE(set->utterances)] = *utterance;
	return set->utterance_count++;
}

struct kws_utterance *kws_finding_get_utterance(const struct kws_finding *finding)
{
	struct kws_sentence_set *set = finding->keyword->sentences;

	if (!set || set->utterance_count - finding->utterance > ARRAY_SIZE(set->utterances))
		return NULL;
	return &set->utterances[finding->utterance % ARRAY_SIZE(set->utterances)];
}

void kws_sentence_sets_wake(struct kws_sentence_sets *sets, const struct kws_event *event)
{
	for (unsigned int i = 0; i < sets->count; i++) {
		if (kws_sentence_set_wakes_on(sets->all[i], event->keyword))
			sets->all[i]->turn =
				(struct kws_turn){ .is_open = true, .woken = event->sample };
	}
}

static bool is_in_turn(const struct kws_turn *turn, const struct kws_event *event)
{
	return turn->is_open &&
	       event->start <= turn->woken + SLACK + (turn->is_faint ? 0 : KWS_TURN_SAMPLES);
}

void kws_sentence_sets_stir(struct kws_sentence_sets *sets, const struct kws_finding *finding)
{
	const struct kws_event *event = &finding->event;

	if (!finding->keyword->phrase || finding->is_near_miss ||
	    kws_confidence_shift(event->confidence, KWS_WAKE_LENIENCY) <
		    finding->keyword->threshold)
		return;
	for (unsigned int i = 0; i < sets->count; i++) {
		struct kws_turn *turn = &sets->all[i]->turn;

		if (kws_sentence_set_wakes_on(sets->all[i], event->keyword) &&
		    (turn->is_faint || !is_in_turn(turn, event)))
			*turn = (struct kws_turn){ true, true, event->sample, 0 };
	}
}

void kws_sentence_sets_forget(struct kws_sentence_sets *sets)
{
	for (unsigned int i = 0; i < sets->count; i++)
		sets->all[i]->turn = (struct kws_turn){ 0 };
}

/* Without a wake word, talk that is no sentence was not meant for the device. */
static bool is_owed(const struct kws_sentence_set *set, const struct kws_event *event,
		    bool is_understood)
{
	if (!set->wake_word_count)
		return is_understood && event->start + SLACK >= set->turn.answered;
	return is_in_turn(&set->turn, event) && (is_understood || !set->turn.is_faint);
}

bool kws_finding_answer(const struct kws_finding *finding, struct kws_event *event,
			struct kws_meaning *meaning)
{
	const struct kws_utterance *utterance = kws_finding_get_utterance(finding);
	const double confidence = utterance ? kws_utterance_get_confidence(utterance) : 0;
	struct kws_sentence_set *set = finding->keyword->sentences;

	if (!is_owed(set, &finding->event, confidence >= KWS_USUAL_THRESHOLD))
		return false;
	set->turn = (struct kws_turn){ .answered = finding->event.sample };

	*event = finding->event;
	event->confidence = confidence;
	event->sentences = set->grammar;
	if (confidence < KWS_USUAL_THRESHOLD)
		return true;
	kws_route_get_meaning(set->grammar, &utterance->readings[0].route, meaning);
	event->keyword = meaning->words;
	event->intent = meaning->intent;
	event->slots = meaning->slots;
	event->slot_count = meaning->slot_count;
	return true;
}
