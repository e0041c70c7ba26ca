/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The best ways through one pronunciation that end at the present frame, by CTC's rules.
 *
 * State 2n is phoneme n, and state 2n + 1 the blank after it. A path may begin at any frame. Only
 * paths under a limit are followed, so in talk a frame touches few states however long the phrase.
 */
#ifndef KWS_DECODER_PATHS_H
#define KWS_DECODER_PATHS_H

#include "phrase/phonemes.h"

/* Costs are integers, so that events are the same on every machine. */
#define KWS_COST_OF_A_NAT 64
#define KWS_MAX_COST (250 * KWS_COST_OF_A_NAT)
#define KWS_MAX_PATH_FRAMES 100

/* The cost above and the age below, so that one comparison chooses a path and one sum extends it.
 */
typedef uint32_t kws_path;
#define KWS_PATH_AGE_BITS 8
#define KWS_NO_PATH (UINT32_MAX / 2)

static inline int kws_path_get_cost(kws_path path)
{
	return path >> KWS_PATH_AGE_BITS;
}

/* Its frames, with the present one. */
static inline int kws_path_get_age(kws_path path)
{
	return path & ((1 << KWS_PATH_AGE_BITS) - 1);
}

/* What each symbol adds to a path in one frame. */
struct kws_frame {
	kws_path steps[KWS_SYMBOLS];
};

struct kws_paths {
	const struct kws_pronunciation *way;
	unsigned int reach; /* no state from here on has a path */
	kws_path *states;   /* two for each phoneme, from the owner */
};

/* @cost_of_a_step is that of a logit that is one lower, in 256ths. */
void kws_frame_init(struct kws_frame *frame, const int8_t logits[KWS_SYMBOLS], int cost_of_a_step);

/* Drop the paths that are older than @age frames. With 0, that sets the struct up. */
void kws_paths_forget(struct kws_paths *paths, int age);
/* Returns the path that has reached the last phoneme, or KWS_NO_PATH. */
kws_path kws_paths_extend(struct kws_paths *paths, const struct kws_frame *frame, int limit);

#endif
