/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How rarely other sound matches a phrase by chance, which is what a phrase's confidence stands
 * for.
 *
 * A match has a score, in nats. Talk reaches a phrase's `need` KWS_USUAL_FALSE_RATE times an hour,
 * and ten times less often with each further `decade`. Both come from the phrase's phonemes, by
 * tables that were fitted to held-out sound and lie in the model's card.
 *
 * A match's rarity is the number of decades by which it passes the need.
 */
#ifndef KWS_PHRASE_RARITY_H
#define KWS_PHRASE_RARITY_H

#include "phrase/phonemes.h"

#define KWS_USUAL_FALSE_RATE 0.25 /* an hour */
#define KWS_USUAL_THRESHOLD 0.5

/* A number that grows with a phrase's length. */
struct kws_linear {
	float constant, a_phoneme;
};

/* Other languages are full of what is rare in English, so their phrases need something else. */
struct kws_foreign_rarity {
	float english_share;	 /* of what the same phrase would need in English */
	float need[KWS_SYMBOLS]; /* what each symbol adds to that, and the blank at the end */
};

struct kws_rarity_tables {
	/* What a symbol adds to the need after another. A blank stands at each end of a phrase. */
	float need[KWS_ENGLISH_SYMBOLS][KWS_ENGLISH_SYMBOLS];
	struct kws_foreign_rarity foreign;
	struct kws_linear decade;
	struct kws_linear clear; /* the score of a phrase that is said clearly, and alone */
	float least_clarity;	 /* of the weakest word, at the usual threshold */
};

double kws_linear_at(struct kws_linear linear, unsigned int phonemes);

/* What @count @phonemes add to the need, after the symbol @before, and if they are @last. */
double kws_rarity_get_need(const struct kws_rarity_tables *tables, bool is_foreign,
			   enum kws_symbol before, const uint8_t *phonemes, unsigned int count,
			   bool last);
/*
 * The most rarity that a match can have, given how well its weakest word was heard.
 * Most of a long phrase is as rare in talk as the whole, but people do say it.
 */
double kws_rarity_of_words(const struct kws_rarity_tables *tables, double weakest);

double kws_rarity_to_confidence(double rarity);
/* The inverse. It is infinite for a confidence of 0 or 1. */
double kws_confidence_to_rarity(double confidence);
/* The confidence of a match that is 10^@decades times rarer than one of @confidence. */
double kws_confidence_shift(double confidence, double decades);
/* How often an hour of talk reaches @confidence. */
double kws_confidence_get_false_rate(double confidence);

#endif
