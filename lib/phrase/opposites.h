/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Words that turn a command into its opposite, and leave most of its sound the same. */
#ifndef KWS_PHRASE_OPPOSITES_H
#define KWS_PHRASE_OPPOSITES_H

#include "phrase/language.h"

/* The opposite of the first @length bytes of @word, in any case; NULL if it has none. */
const char *kws_get_opposite_word(const struct kws_language *language, const char *word,
				  size_t length);

/*
 * Write @words to @text, with the opposite of one of them. That is the first from *@next on that
 * has one, and *@next then lies after it. False if there is none, or if @size is too small.
 */
bool kws_write_next_opposite(char *text, size_t size, const struct kws_language *language,
			     const char *words, const char **next);

#endif
