/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A phrase as the tokens that Whisper might write for it. */
#ifndef WHISPER_SPELLING_H
#define WHISPER_SPELLING_H

#include "daemon/confirmer/whisper/model.h"

enum letter_case {
	LOWER_CASE,
	FIRST_CAPITAL,
	TITLE_CASE,
	LETTER_CASES,	  /* counts those that a phrase is tried in */
	ENGLISH_SENTENCE, /* as FIRST_CAPITAL, but with "I" */
};

/* Zero beyond what is used, so that two can be compared as memory. */
struct spelling {
	uint64_t word_starts; /* a bit for each token */
	size_t length;
	uint16_t tokens[MAX_PHRASE_TOKENS];
};

/*
 * Each word comes after a space. The phrase's own case, punctuation and spacing are dropped.
 * LC_CTYPE must be UTF-8.
 */
int spelling_make(struct spelling *spelling, const struct whisper *whisper, const char *phrase,
		  enum letter_case letter_case, struct kws_error *error);
/* The same without one of its words, counted from 0. */
int spelling_make_without(struct spelling *spelling, const struct whisper *whisper,
			  const char *phrase, enum letter_case letter_case, int word);

#endif
