/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What capitals tell of how a word is said: "FireTV" is two words, and "IT" may be spelt. */
#ifndef KWS_PHRASE_CAPITALS_H
#define KWS_PHRASE_CAPITALS_H

#include "kws.h"

/*
 * Takes @words as words.h describes them but in their typed case, and returns them in lower case,
 * for the caller to free. Capitals say nothing in a text that @is_shouted, such as "HEY OVEN".
 */
char *kws_capitals_read(const char *words, bool is_shouted, struct kws_error *error);

#endif
