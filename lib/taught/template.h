/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A template is how one voice says a word: a sketch for each frame, averaged over its takes and
 * over the scenes. A match's likeness is the mean over those sketches.
 */
#ifndef KWS_TAUGHT_TEMPLATE_H
#define KWS_TAUGHT_TEMPLATE_H

#include "model/taught.h"
#include "taught/sketch.h"

/* The frames of a template on each side of its word. A pause there favours a match. */
#define KWS_TEMPLATE_EDGE 2
#define KWS_LONGEST_TEMPLATE (KWS_LONGEST_WORD / KWS_PHONEME_FRAME_SAMPLES + 2 * KWS_TEMPLATE_EDGE)

struct kws_template {
	const struct kws_sketch *sketches;
	unsigned int count;
	bool is_rival;
	/* Likenesses: at the usual threshold, and what makes a match ten times rarer. */
	int need, decade;
};

#endif
