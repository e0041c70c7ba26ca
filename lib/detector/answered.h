/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The latest sounds that were answered with an event, so that one utterance gets one answer. In
 * "hey oven, lock the door", the end of "oven" must not also be the "un" of "unlock the door".
 */
#ifndef KWS_DETECTOR_ANSWERED_H
#define KWS_DETECTOR_ANSWERED_H

#include "detector/finding.h"

/* Starts as zeros. */
struct kws_answered {
	struct kws_finding latest[8]; /* with a keyword of NULL for none */
	unsigned int next;
};

void kws_answered_add(struct kws_answered *answered, const struct kws_finding *finding);
/* Whether @finding's sound has had its answer. */
bool kws_answered_has(const struct kws_answered *answered, const struct kws_finding *finding);
void kws_answered_forget(struct kws_answered *answered, const struct kws_keyword *keyword);

#endif
