/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The state of a sentence search, for the two files that make it up.
 *
 * Inside a word only the best path into each state lives on. A node keeps the best few that differ
 * in meaning, and a word that starts there points to a copy of them, which is a junction. So the
 * junctions along the best sentence tell which others came close, and by how much.
 */
#ifndef KWS_DECODER_SENTENCE_PATHS_H
#define KWS_DECODER_SENTENCE_PATHS_H

#include "model/evidence.h"
#include "sentence/meaning.h"

#define NATS(nats) ((int)((nats)*KWS_SCORE_OF_A_NAT))

#define MOST_ARRIVALS 4
#define MOST_JUNCTIONS 16384
#define NONE UINT16_MAX

struct arrival {
	struct kws_step step;
	uint16_t junction; /* that it came from, or NONE at the first node */
	int16_t score;
	int16_t on_arriving; /* its score before it waited here */
	uint8_t phonemes;
	uint32_t meaning;
};

struct junction {
	unsigned int count;
	struct arrival arrivals[MOST_ARRIVALS]; /* with the best first */
};

struct node {
	struct junction now;
	uint16_t junction; /* the copy of @now, or NONE if there is none yet */
	bool has_news;	   /* a path has arrived in this frame */
};

struct token {
	int16_t score;
	uint16_t junction, first; /* where and when its word began */
};

/* One way to say a link's word. */
struct arc {
	const struct kws_pronunciation *way;
	struct token *states; /* two for each phoneme */
	uint16_t link;
	uint8_t reach; /* no phoneme from here on has a path */
};

struct kws_sentence_search {
	const struct kws_sentences *grammar;
	struct node *nodes;
	struct arc *arcs;
	struct token *states;
	struct junction *junctions;
	int rarities[KWS_SYMBOLS]; /* what each phoneme's score gains */
	unsigned int arc_count, junction_count, frame;
	int least;				   /* the score under which a path is dropped */
	int16_t unbegun[KWS_MAX_UTTERANCE_FRAMES]; /* the first node's score before each frame */
};

#endif
