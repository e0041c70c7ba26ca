/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The readings of one utterance, and how sure it is that the first is what was said. */
#ifndef KWS_DECODER_UTTERANCE_H
#define KWS_DECODER_UTTERANCE_H

#include "decoder/sentence-search.h"

struct kws_utterance {
	int64_t length; /* the samples from the start of frame 0 to the end of its hit */
	unsigned int count;
	bool is_weighed;			       /* by a confirmer */
	struct kws_reading readings[KWS_MAX_READINGS]; /* with the best first */
};

/* As a phrase's: from KWS_USUAL_THRESHOLD on, the utterance is understood. */
double kws_utterance_get_confidence(const struct kws_utterance *utterance);
/* Whether one of its readings is near enough to the sound for a confirmer to choose it. */
bool kws_utterance_is_plausible(const struct kws_utterance *utterance);
/* Whether a confirmer could change what becomes of it. */
bool kws_utterance_is_doubtful(const struct kws_utterance *utterance);
/* Take a confirmer's log-likelihoods of the first @count readings, and sort them again. */
void kws_utterance_weigh(struct kws_utterance *utterance, const double *likelihoods,
			 unsigned int count);

#endif
