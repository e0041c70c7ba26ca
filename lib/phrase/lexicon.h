/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How English words are said. A build has either Flite's lexicon or none. */
#ifndef KWS_PHRASE_LEXICON_H
#define KWS_PHRASE_LEXICON_H

#include "phrase/phonemes.h"

#define KWS_MAX_NUMBER_BYTES 512

/* Write the words for a number from kws_words_split(), as readings of the kind that it gives. */
int kws_lexicon_read_number(const char *number, char readings[KWS_MAX_NUMBER_BYTES],
			    struct kws_error *error);
/* Add to @ways those of any other @word. */
int kws_lexicon_look_up(const char *word, struct kws_pronunciations *ways, struct kws_error *error);

#endif
