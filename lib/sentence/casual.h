/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The ways in which English words are said in a running sentence, beside those of the lexicon. */
#ifndef KWS_SENTENCE_CASUAL_H
#define KWS_SENTENCE_CASUAL_H

#include "sentence/grammar.h"

/* Each differs in one sound. One that is another word of @grammar, as "code" for "cold", is left
 * out. */
int kws_grammar_add_casual_ways(struct kws_sentences *grammar, struct kws_error *error);

#endif
