/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The languages in which a phrase can be typed. One is named by its code, as in "[de] Licht an". */
#ifndef KWS_PHRASE_LANGUAGE_H
#define KWS_PHRASE_LANGUAGE_H

#include "kws.h"

#define KWS_MAX_ACCENTS 2

struct kws_language {
	const char *code; /* of ISO 639-1 */
	const char *name;
	uint8_t whisper_number; /* how far its token lies after that of English */
	/* espeak-ng's voices. English has none, since its sounds come from the lexicon. */
	const char *accents[KWS_MAX_ACCENTS];
	const char *telltales; /* words that English lacks, without accents and between spaces */
};

extern const struct kws_language *const kws_english;

/* Takes a code in any case, also with a region as in "pt-BR" or "de_DE.UTF-8", or a name. */
const struct kws_language *kws_language_find(const char *text, struct kws_error *error);

/*
 * The language that a phrase plainly belongs to, or NULL if that is none of ours. @words are those
 * of @text, from kws_words_split().
 */
const struct kws_language *kws_language_guess(const char *text, const char *words);

#endif
