/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Events that wait for their turn. Models decide at different moments, so an event is held until no
 * model can give an earlier one. Events at one sample come in the order of their ranks.
 */
#ifndef KWS_DETECTOR_QUEUE_H
#define KWS_DETECTOR_QUEUE_H

#include "kws.h"

/* Starts as zeros, but for the callback. */
struct kws_queue {
	kws_event_fn on_event;
	void *userdata;
	unsigned int count;
	struct kws_queued {
		struct kws_event event;
		unsigned int rank;
	} entries[2 * KWS_MAX_MODELS];
};

/* A full queue lets its earliest event go, so none is lost. */
void kws_queue_add(struct kws_queue *queue, const struct kws_event *event, unsigned int rank);
/* Drop the events whose keyword is the string at @keyword. */
void kws_queue_drop(struct kws_queue *queue, const char *keyword);
/* Hand on the events whose sample is before @horizon. */
void kws_queue_release(struct kws_queue *queue, int64_t horizon);

#endif
