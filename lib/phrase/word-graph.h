/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the search listens for. A node is a place between words, and an arc is one way to say one
 * word. Every way from the start to the end is the phrase, unless it takes a rival's arc: then it
 * is another phrase that sounds much the same, and that must not fire this one.
 *
 * The graph has no circles, and no arc is empty.
 */
#ifndef KWS_PHRASE_WORD_GRAPH_H
#define KWS_PHRASE_WORD_GRAPH_H

#include "phrase/phonemes.h"

/* Of each, KWS_MAX_PHONEMES are kept for the usual pronunciation. */
#define KWS_MAX_ARCS (2 * KWS_MAX_PHONEMES)
#define KWS_MAX_ARC_PHONEMES ((KWS_MAX_PRONUNCIATIONS + 1) * KWS_MAX_PHONEMES)

enum {
	KWS_START_NODE,
	KWS_END_NODE,
	KWS_FIRST_INNER_NODE,
};

enum kws_arc_kind {
	KWS_ARC_WORD,
	KWS_ARC_WORDS, /* with unknown borders, so a pause may come anywhere */
	KWS_ARC_RIVAL,
};

struct kws_arc {
	uint8_t from, to;
	uint8_t kind;
	uint8_t count;
	uint16_t first; /* among the graph's phonemes */
};

/* Starts as zeros. */
struct kws_word_graph {
	struct kws_word_graph_size {
		unsigned int inner_nodes, arcs, phonemes;
	} size;		 /* setting it back takes away what was added since */
	bool is_foreign; /* not English */
	uint8_t phonemes[KWS_MAX_ARC_PHONEMES];
	struct kws_arc arcs[KWS_MAX_ARCS];
};

unsigned int kws_word_graph_add_node(struct kws_word_graph *graph);
/* False if there is no room. */
bool kws_word_graph_add_arc(struct kws_word_graph *graph, unsigned int from, unsigned int to,
			    enum kws_arc_kind kind, const uint8_t *phonemes, unsigned int count);
/* Whether a whole pronunciation might no longer fit. */
bool kws_word_graph_is_crowded(const struct kws_word_graph *graph);

#endif
