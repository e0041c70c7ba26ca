/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How well the takes of one voice agree, which also tells how well their word will be heard. */
#ifndef KWSCTL_TEACH_LIKENESS_H
#define KWSCTL_TEACH_LIKENESS_H

#include "model/taught.h"

struct likeness {
	bool is_unlike[KWS_MAX_TAKES];
	bool has_unlike;
	/* The mean rarity with which one take is heard by another, in a noisy room. */
	double from_afar;
};

/* It needs two takes or more. */
int likeness_measure(struct likeness *likeness, const struct kws_model *phonemes,
		     const struct kws_take *takes, unsigned int count, struct kws_error *error);

#endif
