// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "decoder/match.h"

#include <math.h>

#define FRAMES_A_PHONEME 3
#define MERIT_A_PHONEME (8 * KWS_SCORE_OF_A_NAT)

/* Chosen on validation recordings: in decades, and the frames by which pace alone varies. */
#define LEAST_LEAD 0.15
#define SLACK_OF_LENGTH 3

static double to_nats(int score)
{
	return (double)score / KWS_SCORE_OF_A_NAT;
}

struct kws_match kws_match_of_path(const struct kws_path *path,
				   const struct kws_rarity_tables *tables, int64_t frame)
{
	double of_score = to_nats(path->surplus) / kws_linear_at(tables->decade, path->phonemes);
	double of_words = kws_rarity_of_words(tables, to_nats(path->weakest));

	return (struct kws_match){
		.state = KWS_MATCH_HELD,
		.first = frame + 1 - path->age,
		.last = frame,
		.merit = path->merit,
		.phonemes = path->phonemes,
		.rarity = MIN(of_score, of_words),
	};
}

struct kws_match kws_match_of_warp(const struct kws_warp *warp, int64_t frame)
{
	const unsigned int count = warp->template->count;
	const struct kws_fit fit = kws_warp_get_fit(warp, count);
	const int phonemes = (count - 2 * KWS_TEMPLATE_EDGE) / FRAMES_A_PHONEME;
	const int64_t last = frame - KWS_TAUGHT_LAG;

	return (struct kws_match){
		.state = KWS_MATCH_HELD,
		.first = MIN(frame + 1 - fit.age + KWS_TAUGHT_LAG, last),
		.last = last,
		.merit = phonemes * MERIT_A_PHONEME,
		.phonemes = phonemes,
		.rarity = fit.rarity,
		.sketches = count,
	};
}

bool kws_matches_share_sound(const struct kws_match *a, const struct kws_match *b)
{
	int64_t shared = MIN(a->last, b->last) - MAX(a->first, b->first) + 1;

	return a->state != KWS_MATCH_NONE && b->state != KWS_MATCH_NONE &&
	       2 * shared > MIN(a->last - a->first, b->last - b->first) + 1;
}

/*
 * A template knows the voice, so even another word's matches it more rarely than most typed phrases
 * that fire. But no typed phrase is as sure as a template on its own word, said clearly.
 */
double kws_match_get_taught_rarity(const struct kws_match *match)
{
	return match->sketches ? match->rarity : fmin(3 * match->rarity, 3.25 + match->rarity / 4);
}

/* Of its template, or of one that was made of its sound. */
static int count_sketches(const struct kws_match *match)
{
	return match->sketches ?: match->last - match->first + 1 + 2 * KWS_TAUGHT_LAG;
}

/* Less for a clearly shorter match, so "lights off" beats "lights" if both fit alike. */
static double weigh_against(const struct kws_match *match, const struct kws_match *other)
{
	const double share =
		(double)(count_sketches(match) + SLACK_OF_LENGTH) / count_sketches(other);

	return fmin(share, 1) * kws_match_get_taught_rarity(match);
}

double kws_match_get_taught_lead(const struct kws_match *match, const struct kws_match *other)
{
	/* A faint match of one kind says nothing against one of the other. */
	const double least = match->sketches && other->sketches ? MIN(match->rarity, 0) : 0;

	if (!(match->sketches || other->sketches) || !kws_matches_share_sound(match, other) ||
	    other->rarity < least)
		return INFINITY;
	return weigh_against(match, other) - weigh_against(other, match) - LEAST_LEAD;
}
