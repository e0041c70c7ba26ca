/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A file of sentences as a graph. A node is a place between words. A link may have a word, and a
 * mark that says what the words mean. Every way from the first node to the last is a sentence,
 * unless it takes a rival's link: then it has the opposite of a word, or a number that a range
 * lacks, and must not be understood.
 *
 * A link leads to a higher node, and the links are in the order of the nodes that they lead to. So
 * one pass over them reaches each node before it leaves it.
 */
#ifndef KWS_SENTENCE_GRAMMAR_H
#define KWS_SENTENCE_GRAMMAR_H

#include <jansson.h>
#include <sha2.h>

#include "phrase/language.h"
#include "phrase/phonemes.h"
#include "util/macros.h"

#define KWS_MAX_LINKS 50000
#define KWS_MAX_WORDS 5000 /* different ones */
#define KWS_MAX_WORD_BYTES 63
#define KWS_MAX_SENTENCE_WORDS 64
#define KWS_MAX_SLOTS 32 /* of one sentence */

enum kws_mark_kind {
	KWS_MARK_NONE,
	KWS_MARK_INTENT, /* the slot's name is that of the intent */
	KWS_MARK_SLOT,
	KWS_MARK_FIXED_SLOT,  /* it gives way to one that was said */
	KWS_MARK_OPENING,     /* the words from here on are the value of the next spoken slot */
	KWS_MARK_SPOKEN_SLOT, /* it has no value of its own */
	KWS_MARK_RIVAL,	      /* its link is a rival's */
};

struct kws_mark {
	enum kws_mark_kind kind;
	struct kws_slot slot;
};

struct kws_grammar_word {
	const char *text;
	unsigned int line; /* of its first use */
	struct kws_pronunciations sounds;
};

struct kws_link {
	uint16_t from, to;
	uint16_t word, mark; /* 0 for none; the mark comes after the word */
	/* Two ways mean the same if their links have the same sum of these. */
	uint32_t meaning;
	bool is_rival;
};

/* The phonemes that may come before and after a node, a bit for each. */
struct kws_neighbours {
	uint64_t before, after;
	bool goes_on; /* a word may follow, other than a skip word */
};

struct kws_sentences {
	char digest[SHA256_DIGEST_STRING_LENGTH]; /* of the file */
	const struct kws_language *language;
	unsigned int node_count, link_count, word_count, mark_count;
	unsigned int opening_node;  /* up to this one, only a skip word can come */
	unsigned int skipping_node; /* from this one on, only a skip word can come */
	struct kws_link *links;
	struct kws_grammar_word *words;
	struct kws_mark *marks;
	struct kws_neighbours *neighbours; /* of each node */
	json_t *texts;			   /* an object whose keys are all of the above's strings */
};

DEFINE_CLEANUP(struct kws_sentences *, kws_sentences_free)

/* It has only its first node. */
struct kws_sentences *kws_grammar_new(struct kws_error *error);
/* A copy of @text that lasts as long as @grammar. */
const char *kws_grammar_keep_text(struct kws_sentences *grammar, const char *text,
				  struct kws_error *error);
/* Refuse a graph without words, or with a sentence that passes the limits. */
int kws_grammar_check(const struct kws_sentences *grammar, struct kws_error *error);

#endif
