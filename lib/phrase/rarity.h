/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How rarely talk matches a phrase by chance, which is what a phrase's confidence stands for.
 *
 * A match has a cost, in nats. The matches that an hour of talk holds grow tenfold with each
 * `decade` of cost, and are KWS_USUAL_FALSE_RATE at the phrase's `budget`. Both come from the
 * phrase's phonemes, by tables that were fitted to held-out talk and lie in the model's card.
 *
 * A match's rarity is the number of decades by which it is under the budget.
 */
#ifndef KWS_PHRASE_RARITY_H
#define KWS_PHRASE_RARITY_H

#include "phrase/phonemes.h"

#define KWS_USUAL_FALSE_RATE 0.25 /* an hour */

struct kws_rarity_tables {
	/* What a phoneme adds to the budget after another. The blank stands for the start. */
	float budget[KWS_SYMBOLS][KWS_SYMBOLS];
	float decade, decade_a_phoneme;
};

struct kws_rarity {
	double budget, decade;
	/* A clearly said phrase may cost this much, so a threshold must allow it. */
	double least_cost;
	/* Past these a match is mostly another phrase, however rare that is in talk. */
	double most_cost, most_confirmed_cost;
};

struct kws_rarity kws_rarity_of(const struct kws_rarity_tables *tables,
				const struct kws_pronunciation *way);

double kws_rarity_get_confidence(const struct kws_rarity *rarity, double cost);
/* The inverse. It is infinite for a confidence of 0 or 1. */
double kws_rarity_get_cost(const struct kws_rarity *rarity, double confidence);

/* The threshold of a phrase until one is set. */
double kws_rarity_get_threshold(const struct kws_rarity_tables *tables,
				const struct kws_pronunciations *sounds);

/* The confidence of a match that is 10^@decades times rarer than one of @confidence. */
double kws_confidence_shift(double confidence, double decades);
/* How often an hour of talk reaches @confidence. */
double kws_confidence_get_false_rate(double confidence);

#endif
