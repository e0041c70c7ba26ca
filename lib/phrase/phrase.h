/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A typed phrase, such as "hey oven". Its language may come first, as in "[de] Licht an", and its
 * sounds last, as in "mycroft=M AY K R AO F T | M AY K R AA F" or "[es] oye=/oje/".
 */
#ifndef KWS_PHRASE_PHRASE_H
#define KWS_PHRASE_PHRASE_H

#include "phrase/language.h"
#include "phrase/rarity.h"
#include "phrase/word-graph.h"

#define KWS_MAX_WORDS_BYTES 191

struct kws_phrase {
	unsigned int keepers; /* 0 unless it is from kws_phrase_keep() */
	/* As typed, without the language, the sounds or spaces at its ends. */
	char name[KWS_MAX_PHRASE_BYTES + 1];
	/* As read: "rock and roll" for "Rock & Roll!". A name that is not English stays as it is.
	 */
	char words[KWS_MAX_WORDS_BYTES + 1];
	const struct kws_language *language;
	struct kws_pronunciations sounds; /* the first few ways through the graph */
	struct kws_word_graph graph;
};

/*
 * A lasting @phrase, for reading only: itself if it is one already, so that a configuration and its
 * detectors share it. NULL if there is no memory. Release it once for each call.
 */
const struct kws_phrase *kws_phrase_keep(const struct kws_phrase *phrase);
void kws_phrase_release(const struct kws_phrase *phrase);

/* Errors name the phrase. */
int kws_phrase_parse(struct kws_phrase *phrase, const char *text, struct kws_error *error);
/* It is in @language, unless it names its own. */
int kws_phrase_parse_in(struct kws_phrase *phrase, const char *text,
			const struct kws_language *language, struct kws_error *error);

/* Only the name of @text, which needs no lexicon. */
int kws_phrase_parse_name(char name[KWS_MAX_PHRASE_BYTES + 1], const char *text,
			  struct kws_error *error);

/* The rarity of a match that is said clearly, and alone. Under 0, the phrase is too short. */
double kws_phrase_get_clear_rarity(const struct kws_phrase *phrase,
				   const struct kws_rarity_tables *tables);

bool kws_phrases_are_equal(const struct kws_phrase *a, const struct kws_phrase *b);
bool kws_phrase_sounds_like(const struct kws_phrase *a, const struct kws_phrase *b);

#endif
