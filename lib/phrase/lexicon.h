/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How English words are said. A build has either Flite's lexicon or none. */
#ifndef KWS_PHRASE_LEXICON_H
#define KWS_PHRASE_LEXICON_H

#include "phrase/phonemes.h"

/* Add to @ways those of one @word from kws_words_split(). */
int kws_lexicon_look_up(const char *word, struct kws_pronunciations *ways, struct kws_error *error);

#endif
