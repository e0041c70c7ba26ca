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
	/* Where Whisper is unsure of all that it hears, its other readings count for less. */
	double of_doubt;
	/* Many words pass for a short phrase, so nothing speaks for one until it gains this much.
	 */
	double least_gain_if_short;
};

/* A call is more often meant than not, and its name may be one that Whisper cannot spell. */
static const struct weights of_call = { -1.45, 0.17, 0.69, 0.14, 0.24, 0.39, 0.42, 5 };
/* Many a short utterance is like one word, and there is no weakest word to give it away. */
static const struct weights of_one_word_call = { 6, 0, 0, 0.7, 1.2, 0, 0, 5.5 };
/* Cut out of running talk, a word that is merely like the phrase sounds more like it. */
static const struct weights in_talk = { -3.1, 0.59, 1.0, 0.32, 0.5, 0.26, 0, 8 };
/* Whisper misspells much in other languages, so its own reading says little there. */
static const struct weights in_other_languages = { -5.25, 0.65, 1.9, 0.04, 0, 0.06, 0, 8 };

/* A long phrase gains much from the words that were said, even if one was not. */
#define MOST_GAIN 16
#define MOST_DOUBT 12
#define GAIN_OF_SAID_WORD 2.5
/* A name that Whisper cannot spell stays under this. Another word that it knows does not. */
#define HARMLESS_OBJECTION 3
/* Such a name still gains over silence. So a call of one word scores at least by these. */
#define GAIN_OF_NAME 5
#define WEIGHT_OF_NAME 0.4
#define OBJECTION_TO_NAME 0.5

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
	score += weights->of_doubt * MIN(-choice->phrase - choice->own_reading, MOST_DOUBT);
	if (weights == &of_one_word_call)
		score = MAX(score, WEIGHT_OF_NAME * (MIN(gain, MOST_GAIN) - GAIN_OF_NAME) -
					   OBJECTION_TO_NAME * choice->objection);
	if (choice->phrase > SURE_PHRASE && choice->own_reading < SURE_OWN_READING)
		score = MAX(score, SCORE_OF_SURE);
	if (choice->is_short)
		score = MIN(score, MAX(gain - weights->least_gain_if_short, 0));
	return MIN(score, WEIGHT_OF_LEAD * (-choice->rival - LEAST_LEAD));
}
