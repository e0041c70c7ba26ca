/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Words to sounds. The usual pronunciation has to fit the limits. The others, and the opposites,
 * are added as far as there is room.
 */
#ifndef KWS_PHRASE_PRONOUNCE_H
#define KWS_PHRASE_PRONOUNCE_H

#include "phrase/word-graph.h"

/* Fill @graph and @sounds, which are zeros. Cuts up @words, which are from kws_words_split(). */
int kws_pronounce(struct kws_word_graph *graph, struct kws_pronunciations *sounds, char *words,
		  struct kws_error *error);

/*
 * Add one more way through @graph, and to @sounds. @ipa has spaces between its words; the rest is
 * as for kws_ipa_read().
 */
int kws_pronounce_ipa(struct kws_word_graph *graph, struct kws_pronunciations *sounds,
		      const char *ipa, const char *language, bool lenient, struct kws_error *error);

/*
 * Fill @graph, which is zeros, with @sounds that a user gave. They do not say where words end, so
 * that is taken from the graph of their text, @written, as far as the two agree.
 */
void kws_pronounce_as_given(struct kws_word_graph *graph, const struct kws_pronunciations *sounds,
			    const struct kws_word_graph *written);

/*
 * The arcs from @first to @last are one way through @graph, and @rival has one way alone. Its words
 * that differ become a rival's arc.
 */
void kws_pronounce_add_rival(struct kws_word_graph *graph, unsigned int first, unsigned int last,
			     const struct kws_word_graph *rival);

#endif
