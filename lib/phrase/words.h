/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Typed text to plain words, so that case, accents, punctuation and spacing do not matter. */
#ifndef KWS_PHRASE_WORDS_H
#define KWS_PHRASE_WORDS_H

#include "kws.h"

/*
 * Returns the words of printable UTF-8 @text with one space between, for the caller to free. A
 * word is of a to z with apostrophes inside, or a number: digits, and perhaps "th" or its like.
 * Where there are several readings, as of "7:00", '|' parts them and '_' parts the words of each.
 */
char *kws_words_split(const char *text, struct kws_error *error);

#endif
