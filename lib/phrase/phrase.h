/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A typed phrase: "hey oven", or "mycroft=M AY K R AO F T | M AY K R AA F" with its sounds. */
#ifndef KWS_PHRASE_PHRASE_H
#define KWS_PHRASE_PHRASE_H

#include "phrase/phonemes.h"

struct kws_phrase {
	char name[KWS_MAX_PHRASE_BYTES +
		  1]; /* as typed, without the sounds or spaces at its ends */
	struct kws_pronunciations sounds;
	struct kws_pronunciations opposites; /* for "lights on", the sounds of "lights off" */
};

/* Errors name the phrase. */
int kws_phrase_parse(struct kws_phrase *phrase, const char *text, struct kws_error *error);

/* Only the name of @text, which needs no lexicon. */
int kws_phrase_parse_name(char name[KWS_MAX_PHRASE_BYTES + 1], const char *text,
			  struct kws_error *error);

bool kws_phrase_sounds_like(const struct kws_phrase *a, const struct kws_phrase *b);

#endif
