/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One way through a grammar, and the words, intent and slots that it stands for. */
#ifndef KWS_SENTENCE_MEANING_H
#define KWS_SENTENCE_MEANING_H

#include "sentence/grammar.h"

#define KWS_MAX_UTTERANCE_FRAMES 350

/* A slot may need a link for its opening too, and the intent has one. */
#define KWS_MAX_STEPS (KWS_MAX_SENTENCE_WORDS + 2 * KWS_MAX_SLOTS + 1)
#define KWS_SENTENCE_SIZE (KWS_MAX_SENTENCE_WORDS * (KWS_MAX_WORD_BYTES + 1))

/* It has only the links with a word or a mark. */
struct kws_route {
	unsigned int count;
	struct kws_step {
		uint16_t link;
		uint16_t first, last; /* the word's frames, from the start of the search */
	} steps[KWS_MAX_STEPS];
};

struct kws_meaning {
	char words[KWS_SENTENCE_SIZE];
	const char *intent;
	struct kws_slot slots[KWS_MAX_SLOTS];
	unsigned int slot_count;
	char spoken[KWS_SENTENCE_SIZE + KWS_MAX_SLOTS]; /* holds the texts of spoken slots */
};

/* Write the words of the steps from @first to before @end. Returns the end of @text. */
char *kws_route_write(char *text, const struct kws_sentences *grammar,
		      const struct kws_route *route, unsigned int first, unsigned int end);
void kws_route_get_meaning(const struct kws_sentences *grammar, const struct kws_route *route,
			   struct kws_meaning *meaning);

#endif
