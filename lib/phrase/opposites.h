/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Words that turn a command into its opposite, and leave most of its sound the same. */
#ifndef KWS_PHRASE_OPPOSITES_H
#define KWS_PHRASE_OPPOSITES_H

#include <stddef.h>

/* The opposite of the first @length bytes of the lower-case @word; NULL if it has none. */
const char *kws_get_opposite_word(const char *word, size_t length);

#endif
