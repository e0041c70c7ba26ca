/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The best ways through one phrase's graph that end at the present frame.
 *
 * Each half of each phoneme is a state. A path scores a state's evidence once, in the frame in
 * which it enters. While it stays it can only lose, so a long vowel makes up for no missing
 * consonant. A path may begin at any frame, and is dropped once it has gone too badly. So in talk a
 * frame touches few states, however long the phrase.
 */
#ifndef KWS_DECODER_PATHS_H
#define KWS_DECODER_PATHS_H

#include "model/evidence.h"
#include "phrase/word-graph.h"

/* A phrase must beat a twin by this much, or the two cannot be told apart. */
#define KWS_LEAD (3 * KWS_SCORE_OF_A_NAT)

struct kws_path {
	int surplus; /* its score, less the need of its words */
	int merit;   /* compares it with other phrases' paths on the same sound */
	int weakest; /* how well the worst of its finished words was heard */
	int age;     /* its frames, with the present one; 0 for no path */
	int phonemes;
	bool is_rival;
};

struct kws_paths;

/* @graph must outlive it. Release it with free(). */
struct kws_paths *kws_paths_new(const struct kws_word_graph *graph,
				const struct kws_rarity_tables *rarity, struct kws_error *error);
void kws_paths_forget(struct kws_paths *paths);
/* Drop the paths that have more frames than @age. */
void kws_paths_forget_older(struct kws_paths *paths, int age);

/* The paths that have just reached the graph's end. */
struct kws_arrivals {
	struct kws_path own, rival;
};

/* With @keep_all, even hopeless paths are followed. Returns whether it has set @arrivals. */
bool kws_paths_extend(struct kws_paths *paths, const struct kws_evidence *evidence, bool keep_all,
		      struct kws_arrivals *arrivals);

typedef bool kws_path_test(const struct kws_path *path, const void *userdata);

/* Whether a path that is still on its way passes @test. */
bool kws_paths_have_any(const struct kws_paths *paths, kws_path_test *test, const void *userdata);

#endif
