/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The last stage before the caller: doubtful events wait here for a confirmer's score. Events
 * leave in the order in which they came, so those behind a candidate wait with it.
 */
#ifndef KWS_DETECTOR_CONFIRMATION_H
#define KWS_DETECTOR_CONFIRMATION_H

#include "kws.h"

/* The most that a score can add to a match, in decades of rarity. Weaker ones are not asked about.
 */
#define KWS_CONFIRMER_LENIENCY 2.4

/* Starts as zeros, but for on_event. */
struct kws_confirmation {
	kws_event_fn on_event;
	void *userdata;
	kws_candidate_fn on_candidate; /* may be NULL */
	void *candidate_userdata;

	uint64_t last_id;
	unsigned int count;
	struct kws_waiting {
		struct kws_event event;
		double threshold;
		uint64_t id; /* 0 unless it waits for its score */
		bool is_near_miss;
	} entries[KWS_MAX_CANDIDATES];
	struct kws_event rescued; /* the latest near miss that fired */
};

/* Take an event that needs no confirming. */
void kws_confirmation_pass(struct kws_confirmation *confirmation, const struct kws_event *event);
/* Take a phrase's match with its sound. It fires if its confidence ends at @threshold or more. */
void kws_confirmation_ask(struct kws_confirmation *confirmation, const struct kws_event *event,
			  double threshold, const int16_t *samples, size_t count);
/* Take a model's near miss with its sound. If it fires, its confidence is @threshold. */
void kws_confirmation_rescue(struct kws_confirmation *confirmation, const struct kws_event *event,
			     double threshold, const int16_t *samples, size_t count);

/* As kws_detector_confirm(). */
void kws_confirmation_answer(struct kws_confirmation *confirmation, uint64_t id, double score);
/* Stop waiting for any score. */
void kws_confirmation_give_up(struct kws_confirmation *confirmation);
/* Drop the events whose keyword is the string at @keyword. */
void kws_confirmation_drop(struct kws_confirmation *confirmation, const char *keyword);

#endif
