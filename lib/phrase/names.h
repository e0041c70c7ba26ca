/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Names of assistants and products, and words of their trade, that Flite's rules say wrongly. */
#ifndef KWS_PHRASE_NAMES_H
#define KWS_PHRASE_NAMES_H

/* The sounds of @word, which may be in any case, in ARPAbet with '|' between ways; or NULL. */
const char *kws_names_find(const char *word);

#endif
