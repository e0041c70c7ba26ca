/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A stream's recognizers, one for each set of sentences. They share the phoneme model's lane. */
#ifndef KWS_DETECTOR_RECOGNIZERS_H
#define KWS_DETECTOR_RECOGNIZERS_H

#include "decoder/decoder.h"
#include "detector/sentence-set.h"

/* Starts as zeros, but for the callback. */
struct kws_recognizers {
	void (*on_hit)(const struct kws_hit *hit, void *userdata);
	void *userdata;
	struct kws_set_recognizer *first;
};

int kws_recognizers_add(struct kws_recognizers *recognizers, struct kws_sentence_set *set,
			const struct kws_card *card, struct kws_error *error);
/* That of @set, or with NULL all. */
void kws_recognizers_remove(struct kws_recognizers *recognizers,
			    const struct kws_sentence_set *set);

/* Wake those that wait for the keyword of @hit. */
void kws_recognizers_wake(struct kws_recognizers *recognizers, const struct kws_hit *hit);

/* These are as those of a decoder. Other models' scores are passed over. */
void kws_recognizers_take(struct kws_recognizers *recognizers, const struct kws_scores *scores,
			  const struct kws_history *history);
void kws_recognizers_finish(struct kws_recognizers *recognizers);
int64_t kws_recognizers_get_horizon(const struct kws_recognizers *recognizers, unsigned int model);

#endif
