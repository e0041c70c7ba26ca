/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The latest events, kept to recognise the same word when another channel reports it. */
#ifndef KWS_DETECTOR_RECENT_EVENTS_H
#define KWS_DETECTOR_RECENT_EVENTS_H

#include "kws.h"

/* The reference may give a word this much later than its echo does. */
#define KWS_VETO_WAIT (KWS_SAMPLE_RATE * 3 / 10)

/* Starts as zeros. It holds no pointer, since a keyword may be removed. */
struct kws_recent_events {
	struct kws_recent_event {
		uint32_t keyword, model; /* checksums of the names */
		int64_t sample;
		double confidence;
		uint64_t channels; /* a bit for each that has reported it */
	} latest[32];
	uint64_t count;
};

void kws_recent_events_add(struct kws_recent_events *recent, const struct kws_event *event);

/*
 * Whether another channel gave this word just now. A channel reports each word once, so a word
 * that is said twice still gives two events. A doubtful word that comes with a surer one on another
 * channel is taken for that one, misheard.
 */
bool kws_recent_events_have(const struct kws_recent_events *recent, const struct kws_event *event);
/* Note that the channel of such an @event has now reported its word. */
void kws_recent_events_note_repeat(struct kws_recent_events *recent, const struct kws_event *event);

/* Whether @event may be the echo of one of these words. */
bool kws_recent_events_are_echoed(const struct kws_recent_events *recent,
				  const struct kws_event *event);

#endif
