// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The weights were fitted on validation audio with whisper-tiny, so that the confirmer adds no
 * wrong events to those of the search.
 */
#include "daemon/confirmer/choice.h"

#include "util/macros.h"

#define UNOPPOSED 2.6
/* Cut out of running talk, a word that is merely like the phrase sounds more like it. */
#define AFTER_PAUSE 1.5
#define WEIGHT_OF_GAIN 0.17
/* A long phrase gains much from the words that were said, even if one was not. */
#define MOST_GAIN 16
#define WEIGHT_OF_OWN_READING 0.5
/* A name that Whisper cannot spell stays under this. Another word that it knows does not. */
#define HARMLESS_OBJECTION 3
#define WEIGHT_OF_OBJECTION 1.5
#define WEIGHT_OF_SHORTENED 0.33

/* Nothing speaks for the phrase until it is this much likelier than its rival. */
#define LEAST_LEAD 1.0
#define WEIGHT_OF_LEAD 1.5

/* A near miss fires only if its word is likely, and all but what Whisper would write itself. */
#define SURE_PHRASE (-6.0)
#define SURE_OWN_READING 3.0
#define SCORE_OF_SURE 8.0

/* Many words pass for a short phrase, so nothing speaks for one until it has gained this much. */
#define SHORT_GAIN_IN_TALK 8.0
#define SHORT_GAIN_AFTER_PAUSE 3.0

double choice_get_score(const struct choice *choice)
{
	const double gain = choice->phrase - choice->in_silence;
	const double short_gain =
		choice->follows_pause ? SHORT_GAIN_AFTER_PAUSE : SHORT_GAIN_IN_TALK;
	double score = UNOPPOSED + AFTER_PAUSE * choice->follows_pause;

	score += WEIGHT_OF_GAIN * MIN(gain, MOST_GAIN);
	score -= WEIGHT_OF_OWN_READING * choice->own_reading;
	score -= WEIGHT_OF_OBJECTION * MAX(choice->objection - HARMLESS_OBJECTION, 0);
	score -= WEIGHT_OF_SHORTENED * MAX(choice->shortened, 0);
	if (choice->phrase > SURE_PHRASE && choice->own_reading < SURE_OWN_READING)
		score = MAX(score, SCORE_OF_SURE);
	if (choice->is_short)
		score = MIN(score, MAX(gain - short_gain, 0));
	return MIN(score, WEIGHT_OF_LEAD * (-choice->rival - LEAST_LEAD));
}
