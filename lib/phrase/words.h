/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Typed text to plain words, whatever its accents, punctuation and spacing. */
#ifndef KWS_PHRASE_WORDS_H
#define KWS_PHRASE_WORDS_H

#include "kws.h"

/*
 * Returns the words of printable UTF-8 @text with one space between, for the caller to free. A
 * word is of a to z with apostrophes inside, or a number: digits, and perhaps "th" or its like.
 * Where there are several readings, as of "7:00", '|' parts them and '_' parts the words of each.
 * Capitals count only where they part words, as in "FireTV", or may be spelt, as in "call IT".
 */
char *kws_words_split(const char *text, struct kws_error *error);

/* Copy @text, with each accent that was typed apart from its letter joined to it. */
void kws_words_join_accents(char *out, const char *text);

#endif
