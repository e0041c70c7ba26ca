/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A phrase as the tokens that Whisper might write for it. */
#ifndef WHISPER_SPELLING_H
#define WHISPER_SPELLING_H

#include "confirmer/whisper/model.h"

#define MAX_SPELLINGS 3

/* Zero beyond what is used, so that two can be compared as memory. */
struct spellings {
	unsigned int count;
	struct spelling {
		unsigned int length;
		uint16_t tokens[MAX_PHRASE_TOKENS];
	} list[MAX_SPELLINGS];
};

/*
 * In lower case, with a first capital and in title case, as far as those differ; each after a
 * space. The phrase's own case, punctuation and spacing are dropped. LC_CTYPE must be UTF-8.
 */
int spellings_make(struct spellings *spellings, const struct whisper *whisper, const char *phrase,
		   struct kws_error *error);

#endif
