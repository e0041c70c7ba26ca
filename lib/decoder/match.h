/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A stretch of sound that a typed phrase or a taught word fits, and how two of them compare. */
#ifndef KWS_DECODER_MATCH_H
#define KWS_DECODER_MATCH_H

#include "decoder/paths.h"
#include "taught/warp.h"

/* The frames by which a taught word's match can end before the frame in which it is found. */
#define KWS_TAUGHT_LAG (KWS_TEMPLATE_EDGE + 1)

struct kws_match {
	enum {
		KWS_MATCH_NONE,
		KWS_MATCH_HELD,
		KWS_MATCH_SETTLED
	} state;
	int64_t first, last; /* frames, inside its first sound and its last */
	/* As of a path. For a taught word, they are what a phrase of its length usually has. */
	int merit, phonemes;
	double rarity;
	unsigned int sketches; /* of its template, or 0 for a typed phrase */
};

/* Each gives a held match, for what has come to its end in @frame. */
struct kws_match kws_match_of_path(const struct kws_path *path,
				   const struct kws_rarity_tables *tables, int64_t frame);
struct kws_match kws_match_of_warp(const struct kws_warp *warp, int64_t frame);

/* Whether most of the shorter match lies in the longer. */
bool kws_matches_share_sound(const struct kws_match *a, const struct kws_match *b);
/* The rarity that a taught word's match would have if it were as good as @match. */
double kws_match_get_taught_rarity(const struct kws_match *match);
/*
 * The decades by which @match beats @other beyond doubt, if either is a taught word's. It is
 * INFINITY if @other casts no doubt.
 */
double kws_match_get_taught_lead(const struct kws_match *match, const struct kws_match *other);

#endif
