/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The best ways to lay one template on a stream that end at the present frame.
 *
 * Each sketch of the template meets one frame: the one after its predecessor's or, at a cost, the
 * same or the second after. So a word may be said at half to twice the pace. A way may begin at any
 * frame.
 */
#ifndef KWS_TAUGHT_WARP_H
#define KWS_TAUGHT_WARP_H

#include "taught/template.h"

struct kws_warp_token {
	int32_t sum; /* of the likenesses, less the costs */
	/* What the latest sketches lack of the need, and the most that any run of them did. */
	int32_t lack, worst_lack;
	int32_t age; /* its frames, with the present one; 0 for no way */
};

struct kws_warp {
	const struct kws_template *template;
	/* For each sketch: the way that has it on the present frame, and on the one before. */
	struct kws_warp_token now[KWS_LONGEST_TEMPLATE], before[KWS_LONGEST_TEMPLATE];
};

/* How well the template, or its beginning, fits. Rarities are as in phrase/rarity.h. */
struct kws_fit {
	double of_whole;
	/* No more than that. Most of a long word is as rare in talk as all, but people do say it.
	 */
	double rarity;
	int age;
};

/* @template must outlive it. Calling this again forgets all ways. */
void kws_warp_init(struct kws_warp *warp, const struct kws_template *template);
/* Drop the ways that have more frames than @age. */
void kws_warp_forget_older(struct kws_warp *warp, int age);
void kws_warp_extend(struct kws_warp *warp, const struct kws_sketch *frame);

/* Of the whole template. There must be a way to its end. */
int kws_warp_get_likeness(const struct kws_warp *warp);
/* Of the first @count sketches. Without a way, the rarities are -INFINITY. */
struct kws_fit kws_warp_get_fit(const struct kws_warp *warp, unsigned int count);

#endif
