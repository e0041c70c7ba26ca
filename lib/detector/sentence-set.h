/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One grammar that a detector listens for, and its latest utterances.
 *
 * A stream begins to read at any match of a wake word, before a confirmer has judged that. So the
 * last word is here: an utterance is answered only if the wake word's event was given.
 *
 * A phrase that runs into the next word scores less, since no voice stops with it, and a confirmer
 * hears it cut out of talk. So one that the search puts near its threshold counts too, but only for
 * a sentence that is understood right after it.
 */
#ifndef KWS_DETECTOR_SENTENCE_SET_H
#define KWS_DETECTOR_SENTENCE_SET_H

#include "decoder/utterance.h"
#include "detector/finding.h"

/* In decades of rarity. */
#define KWS_WAKE_LENIENCY 1.0

struct kws_sentence_set {
	struct kws_keyword keyword; /* of its findings; it is in no table */
	const struct kws_sentences *grammar;
	char wake_words[KWS_MAX_WAKE_WORDS][KWS_MAX_PHRASE_BYTES + 1];
	unsigned int wake_word_count;

	/* A finding has only its utterance's number, since it is copied from queue to queue. */
	uint64_t utterance_count;
	struct kws_utterance utterances[KWS_MAX_CANDIDATES];

	struct kws_turn {
		bool is_open, is_faint;
		uint64_t woken, answered; /* where the latest wake word and sentence ended */
	} turn;
};

/* Starts as zeros. */
struct kws_sentence_sets {
	struct kws_sentence_set *all[KWS_MAX_SENTENCES];
	unsigned int count;
};

bool kws_sentence_set_wakes_on(const struct kws_sentence_set *set, const char *keyword);
/* Whether any of them does. */
bool kws_sentence_sets_wake_on(const struct kws_sentence_sets *sets, const char *keyword);

/* Returns the number of the copy. */
uint64_t kws_sentence_set_keep(struct kws_sentence_set *set, const struct kws_utterance *utterance);
/* NULL if @finding has none, or if later ones have taken its place. */
struct kws_utterance *kws_finding_get_utterance(const struct kws_finding *finding);

/* Tell the sets of a keyword's @event that was given. */
void kws_sentence_sets_wake(struct kws_sentence_sets *sets, const struct kws_event *event);
/* Tell them of a @finding that did not fire. */
void kws_sentence_sets_stir(struct kws_sentence_sets *sets, const struct kws_finding *finding);
/* Positions begin again. */
void kws_sentence_sets_forget(struct kws_sentence_sets *sets);
/* Fill in the answer to an utterance, if it is owed one. @event then points into @meaning. */
bool kws_finding_answer(const struct kws_finding *finding, struct kws_event *event,
			struct kws_meaning *meaning);

#endif
