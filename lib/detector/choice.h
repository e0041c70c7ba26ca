/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Has a confirmer choose among the readings of an utterance. */
#ifndef KWS_DETECTOR_CHOICE_H
#define KWS_DETECTOR_CHOICE_H

#include "detector/finding.h"

/* Whether the finding has readings that a confirmer could choose among. */
bool kws_choice_is_open(const struct kws_finding *finding);
/*
 * Write the readings as a candidate's. *@end is that of @finding, and the two positions become
 * those of the sound. Of a long utterance, that is the part in which the best two readings differ.
 */
void kws_choice_describe(const struct kws_finding *finding, char readings[KWS_MAX_READINGS_SIZE],
			 int64_t *start, int64_t *end);
/* As kws_detector_choose(). */
void kws_choice_make(const struct kws_finding *finding, const double *likelihoods,
		     unsigned int count);

#endif
