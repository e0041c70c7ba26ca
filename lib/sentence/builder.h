/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Grows a grammar from left to right.
 *
 * A pattern may branch inside a word, as "light[s]" does. So the graph grows at several tips, each
 * with the letters that its word has so far. A space makes links of them all, to one new node.
 * Branches that begin with the same words share those.
 */
#ifndef KWS_SENTENCE_BUILDER_H
#define KWS_SENTENCE_BUILDER_H

#include "sentence/grammar.h"

struct kws_tip {
	uint16_t node, mark;
	unsigned int line; /* of the word */
	char word[KWS_MAX_WORD_BYTES + 1];
};

/* Starts as zeros. */
struct kws_tips {
	struct kws_tip *all;
	size_t count, room;
};

/* Starts as zeros, but for the grammar and the error. */
struct kws_builder {
	struct kws_sentences *grammar;
	struct kws_error *error;
	unsigned int line;   /* of the file, that is being read */
	bool is_spoken_slot; /* the words that are being added are a slot's value */
	size_t work;
	json_t *known; /* the numbers of words, and of the nodes that single words lead to */
};

void kws_builder_clear(struct kws_builder *builder);
/* Count @amount against a limit, since rules that use each other can be endless work. */
int kws_builder_spend(struct kws_builder *builder, size_t amount);
/* Returns its number. The slot's strings are copied. */
int kws_builder_add_mark(struct kws_builder *builder, enum kws_mark_kind kind,
			 struct kws_slot slot);

void kws_tips_clear(struct kws_tips *tips);
DEFINE_CLEANUP(struct kws_tips *, kws_tips_clear)
/* Declare the pointer @name to tips that last until the end of the scope. */
#define KWS_TIPS(name)                                                       \
	CLEANUP(kws_tips_clear) struct kws_tips *(name) = &(struct kws_tips) \
	{                                                                    \
		0                                                            \
	}

/* Add copies of @more. */
int kws_tips_add(struct kws_builder *builder, struct kws_tips *tips, const struct kws_tips *more);
/* Go on with the first @length bytes of @text, whose spaces end words. */
int kws_tips_write(struct kws_builder *builder, struct kws_tips *tips, const char *text,
		   size_t length);
/* End the word, which leaves one tip. */
int kws_tips_join(struct kws_builder *builder, struct kws_tips *tips);
/* Put the mark with this number after the present word. An opening comes before it. */
int kws_tips_mark(struct kws_builder *builder, struct kws_tips *tips, unsigned int mark);

#endif
