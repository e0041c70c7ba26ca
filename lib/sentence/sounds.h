/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The last step in making a grammar: how its words are said. */
#ifndef KWS_SENTENCE_SOUNDS_H
#define KWS_SENTENCE_SOUNDS_H

#include "sentence/grammar.h"

/* Fill in the sounds of the words, and the neighbours. *@line is that of a word that fails. */
int kws_grammar_pronounce(struct kws_sentences *grammar, unsigned int *line,
			  struct kws_error *error);
/* Of all the ways to say each link's word. */
size_t kws_grammar_count_phonemes(const struct kws_sentences *grammar);

#endif
