// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A reading is as sure as the least of four things allows: how well it fits the sound as a whole,
 * how well its worst word does, how little was said around it, and its lead over the next reading.
 */
#include "decoder/utterance.h"

#include <math.h>

#include "phrase/rarity.h"

/* In nats. Chosen on validation recordings. */
#define MOST_A_PHONEME 2.6
/* A long sentence is seldom matched by chance, so it may cost more. */
#define MOST_A_LATER_PHONEME 5.3
#define EARLY_PHONEMES 11
#define MOST_MISFIT 19.0
#define MOST_STRAY 30.0
#define LEAST_LEAD 3.0
#define NATS_A_DECADE 8.0

/* The weight of a confirmer's log-likelihood, and the most that it can add or take. */
#define CONFIRMER 2.0
#define MOST_SUPPORT 40.0
/* Its own errors add to those of the search, so the lead must be larger. */
#define LEAST_WEIGHED_LEAD 7.0
/* An accent makes a word misfit, but a confirmer still hears it. */
#define MOST_PARDON 16.0
#define LEAST_PARDON (-4.0)
/* The whole is pardoned once for so many phonemes, of the early ones. */
#define PHONEMES_A_PARDON 4

static double to_nats(int score)
{
	return (double)score / KWS_SCORE_OF_A_NAT;
}

static int get_merit(const struct kws_reading *reading)
{
	return reading->score + reading->support;
}

/* In nats to spare. */
static double get_fit(const struct kws_reading *reading, double pardon)
{
	const int early = MIN(reading->phonemes, EARLY_PHONEMES);
	const double allowed =
		MOST_A_PHONEME * early + MOST_A_LATER_PHONEME * (reading->phonemes - early);
	const double of_whole =
		allowed + pardon * early / PHONEMES_A_PARDON + to_nats(reading->score);
	const double of_word = MOST_MISFIT + pardon - to_nats(reading->misfit);

	return MIN(MIN(of_whole, of_word), MOST_STRAY - to_nats(reading->stray));
}

double kws_utterance_get_confidence(const struct kws_utterance *self)
{
	const struct kws_reading *best = self->readings;
	const double least_lead = self->is_weighed ? LEAST_WEIGHED_LEAD : LEAST_LEAD;
	double spare;

	if (!self->count || best->is_rival || !best->phonemes)
		return 0;
	spare = get_fit(best, to_nats(best->pardon));
	if (self->count > 1)
		spare = MIN(spare, to_nats(get_merit(&best[0]) - get_merit(&best[1])) - least_lead);
	return kws_rarity_to_confidence(spare / NATS_A_DECADE);
}

bool kws_utterance_is_plausible(const struct kws_utterance *self)
{
	return self->count && get_fit(self->readings, MOST_PARDON) >= 0;
}

bool kws_utterance_is_doubtful(const struct kws_utterance *self)
{
	const struct kws_reading *best = self->readings;

	if (self->count > 1 &&
	    to_nats(best[0].score - best[1].score) < MOST_SUPPORT + LEAST_WEIGHED_LEAD)
		return true;
	return self->count && get_fit(best, LEAST_PARDON) < 0;
}

static int to_score(double nats, double least, double most)
{
	return isnan(nats) ? 0 : lround(CLAMP(nats, least, most) * KWS_SCORE_OF_A_NAT);
}

void kws_utterance_weigh(struct kws_utterance *self, const double *likelihoods, unsigned int count)
{
	struct kws_reading *readings = self->readings;

	self->is_weighed = count;
	for (unsigned int i = 0; i < MIN(count, self->count); i++) {
		readings[i].support = to_score(CONFIRMER * (likelihoods[i] - likelihoods[0]),
					       -MOST_SUPPORT, MOST_SUPPORT);
		readings[i].pardon = to_score(MOST_PARDON + CONFIRMER * likelihoods[i],
					      LEAST_PARDON, MOST_PARDON);
	}
	for (unsigned int i = 1; i < self->count; i++) {
		const struct kws_reading moved = readings[i];
		unsigned int at = i;

		for (; at && get_merit(&readings[at - 1]) < get_merit(&moved); at--)
			readings[at] = readings[at - 1];
		readings[at] = moved;
	}
}
