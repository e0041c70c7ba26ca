/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A range of numbers, as the words that say each. */
#ifndef KWS_SENTENCE_NUMBERS_H
#define KWS_SENTENCE_NUMBERS_H

#include "sentence/pattern.h"

struct kws_range {
	double from, to, step; /* refused unless they are whole */
	double multiplier;
	unsigned int tenths; /* from one fraction to the next: 1, 5, or 10 for none */
};

/* Go on from @tips with any number of @range, which fills @slot. */
int kws_range_add(struct kws_patterns *patterns, struct kws_tips *tips,
		  const struct kws_range *range, const char *slot);

#endif
