/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A candidate's score, from how Whisper weighs its phrase against the other readings. */
#ifndef CONFIRMER_CHOICE_H
#define CONFIRMER_CHOICE_H

#include <stdbool.h>

/* The numbers are natural logarithms of probabilities, or of ratios of two. */
struct choice {
	double phrase;	   /* that the transcript starts with it, in any letter case */
	double in_silence; /* the same for digital silence, which makes rare names comparable */
	/* The least that a word is likelier than in silence; INFINITY for a phrase of one word. */
	double weakest_gain;
	/* By how much each of these is likelier than the phrase; -INFINITY where there is none. */
	double own_reading; /* Whisper's own choice of tokens, in the word where it differs most */
	double objection;   /* the same, with each token's lead times how sure Whisper is of it */
	double shortened;   /* the phrase less one word */
	double rival;	    /* an opposite, or another keyword */
	bool is_english, stands_out, is_short;
};

/* As kws_detector_confirm() takes it. */
double choice_get_score(const struct choice *choice);

#endif
