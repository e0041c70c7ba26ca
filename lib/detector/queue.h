/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Events that wait for their turn. Models decide at different moments, so an event is held until no
 * model can give an earlier one. Events at one sample come in the order of their ranks.
 */
#ifndef KWS_DETECTOR_QUEUE_H
#define KWS_DETECTOR_QUEUE_H

#include "detector/finding.h"

/* Starts as zeros, but for the callback. */
struct kws_queue {
	kws_finding_fn on_finding;
	void *userdata;
	unsigned int count;
	struct kws_queued {
		struct kws_finding finding;
		unsigned int rank;
	} entries[2 * KWS_MAX_MODELS];
};

/* A full queue lets its earliest event go, so none is lost. */
void kws_queue_add(struct kws_queue *queue, const struct kws_finding *finding, unsigned int rank);
void kws_queue_drop(struct kws_queue *queue, const struct kws_keyword *keyword);
/* Hand on the events whose sample is before @horizon. */
void kws_queue_release(struct kws_queue *queue, int64_t horizon);

#endif
