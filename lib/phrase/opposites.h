/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Words that turn a command into its opposite, and leave most of its sound the same. */
#ifndef KWS_PHRASE_OPPOSITES_H
#define KWS_PHRASE_OPPOSITES_H

#include "phrase/language.h"

#define KWS_OPPOSITE_SIZE 24

/* That of the first @length bytes of @word, in any case. If it has none, nothing is written. */
bool kws_write_opposite_word(char opposite[KWS_OPPOSITE_SIZE], const struct kws_language *language,
			     const char *word, size_t length);

/*
 * Write @words to @text, with the opposite of one of them. That is the first from *@next on that
 * has one, and *@next then lies after it. False if there is none, or if @size is too small.
 */
bool kws_write_next_opposite(char *text, size_t size, const struct kws_language *language,
			     const char *words, const char **next);

#endif
