/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The best ways through a grammar for one utterance.
 *
 * A phrase may lie anywhere in talk, but a sentence must explain all that was said. So every frame
 * counts here, as a half of a phoneme or as a pause between words, and costs as much as that is
 * less likely than the frame's best. Only a faint word can score above 0.
 */
#ifndef KWS_DECODER_SENTENCE_SEARCH_H
#define KWS_DECODER_SENTENCE_SEARCH_H

#include "model/evidence.h"
#include "sentence/meaning.h"

#define KWS_MAX_READINGS 6
/* The score where there is no path. */
#define KWS_NO_PATH INT16_MIN

struct kws_progress {
	int best;	 /* of all paths */
	int unbegun;	 /* of the one that has no word yet */
	int unfinished;	 /* of those that have, or may have, more to say */
	int finished;	 /* of whole sentences */
	int last_spoken; /* the frame in which the best whole sentence ended */
};

struct kws_reading {
	struct kws_route route;
	int score;
	int phonemes;
	int first;  /* the frame in which its first word begins */
	int misfit; /* what its worst word cost, beyond what is usual */
	int stray;  /* what the sound before it cost, or that after it */
	bool is_rival;
	/* What a confirmer adds when readings are compared, and to the misfit that is allowed. */
	int support, pardon;
};

struct kws_sentence_search;

/* @grammar must outlive it. @card is that of the model whose evidence it takes. */
struct kws_sentence_search *kws_sentence_search_new(const struct kws_sentences *grammar,
						    const struct kws_card *card,
						    struct kws_error *error);
void kws_sentence_search_free(struct kws_sentence_search *search);

/* Forget all paths, and count frames from 0. */
void kws_sentence_search_begin(struct kws_sentence_search *search);
/*
 * Take one of at most KWS_MAX_UTTERANCE_FRAMES. With @is_free, the sound so far may be no part of
 * the utterance, and costs a new path nothing.
 */
struct kws_progress kws_sentence_search_take(struct kws_sentence_search *search,
					     const struct kws_evidence *evidence, bool is_free);
/* The best whole sentences, which differ in their meaning, with the best first. Returns how many.
 */
unsigned int kws_sentence_search_list(const struct kws_sentence_search *search,
				      struct kws_reading readings[KWS_MAX_READINGS]);

#endif
