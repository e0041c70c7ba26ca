// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The weights were fitted on validation audio with whisper-tiny, to give about as many wrong events
 * as the search does alone, or fewer.
 */
#include "daemon/confirmer/choice.h"

#include <math.h>

#include "util/macros.h"

struct weights {
	double unopposed;
	double of_gain, of_weakest_word, of_own_reading, of_objection, of_shortened;
	/* Many words pass for a short phrase, so nothing speaks for one until it gains this much.
	 */
	double least_gain_if_short;
};

/* A call is more often meant than not, and its name may be one that Whisper cannot spell. */
static const struct weights of_call = { 4.5, 0.29, 1.2, 0.27, 2.2, 0.56, 5 };
/* Many a short utterance is like one word, and there is no weakest word to give it away. */
static const struct weights of_one_word_call = { 5, 0.1, 0, 0.55, 1.2, 0, 5.5 };
/* Cut out of running talk, a word that is merely like the phrase sounds more like it. */
static const struct weights in_talk = { -3.1, 0.59, 1.0, 0.32, 0.5, 0.26, 8 };
/* Whisper misspells much in other languages, so its own reading says little there. */
static const struct weights in_other_languages = { -5.25, 0.65, 1.9, 0.04, 0, 0.06, 8 };

/* A long phrase gains much from the words that were said, even if one was not. */
#define MOST_GAIN 16
#define GAIN_OF_SAID_WORD 2.5
/* A name that Whisper cannot spell stays under this. Another word that it knows does not. */
#define HARMLESS_OBJECTION 3

/* Nothing speaks for the phrase until it is this much likelier than its rival. */
#define LEAST_LEAD 1.0
#define WEIGHT_OF_LEAD 1.5

/* A near miss fires only if its word is likely, and all but what Whisper would write itself. */
#define SURE_PHRASE (-6.0)
#define SURE_OWN_READING 3.0
#define SCORE_OF_SURE 8.0

static const struct weights *get_weights(const struct choice *choice)
{
	if (!choice->is_english)
		return &in_other_languages;
	if (!choice->stands_out)
		return &in_talk;
	return isinf(choice->weakest_gain) ? &of_one_word_call : &of_call;
}

double choice_get_score(const struct choice *choice)
{
	const struct weights *weights = get_weights(choice);
	const double gain = choice->phrase - choice->in_silence;
	double score = weights->unopposed + weights->of_gain * MIN(gain, MOST_GAIN);

	score -= weights->of_weakest_word * MAX(GAIN_OF_SAID_WORD - choice->weakest_gain, 0);
	score -= weights->of_own_reading * choice->own_reading;
	score -= weights->of_objection * MAX(choice->objection - HARMLESS_OBJECTION, 0);
	score -= weights->of_shortened * MAX(choice->shortened, 0);
	if (choice->phrase > SURE_PHRASE && choice->own_reading < SURE_OWN_READING)
		score = MAX(score, SCORE_OF_SURE);
	if (choice->is_short)
		score = MIN(score, MAX(gain - weights->least_gain_if_short, 0));
	return MIN(score, WEIGHT_OF_LEAD * (-choice->rival - LEAST_LEAD));
}
