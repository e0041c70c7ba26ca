/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The last stage before the caller: doubtful findings wait here for a confirmer's score, and each
 * is then held to its threshold. Events leave in the order in which they came, so those behind a
 * candidate wait with it.
 */
#ifndef KWS_DETECTOR_CONFIRMATION_H
#define KWS_DETECTOR_CONFIRMATION_H

#include "detector/answered.h"
#include "keyword/verdict.h"

/* The most that a score can add to a match, in decades of rarity. Weaker ones are not asked about.
 */
#define KWS_CONFIRMER_LENIENCY 2.5
/* A searched keyword that lacks no more decades than this has nearly fired. */
#define KWS_NEAR_MISS_LENIENCY 1.0

/* Starts as zeros, but for the first two callbacks. */
struct kws_confirmation {
	kws_finding_fn on_finding;
	kws_finding_fn on_miss; /* for one that does not fire, as it came; may be NULL */
	void *userdata;
	kws_candidate_fn on_candidate; /* may be NULL */
	void *candidate_userdata;
	kws_verdict_fn on_verdict; /* may be NULL */
	void *verdict_userdata;

	uint64_t last_id;
	unsigned int count;
	struct kws_waiting {
		struct kws_finding finding; /* with a keyword of NULL once it is dropped */
		uint64_t id;		    /* 0 unless it waits for its score */
		bool fires;
		double own_confidence, score; /* as in struct kws_verdict */
	} entries[KWS_MAX_CANDIDATES];
	struct kws_answered answered;
};

/* Whether a confirmer's score could change what becomes of @finding. */
bool kws_confirmation_has_doubt(const struct kws_confirmation *confirmation,
				const struct kws_finding *finding);
/* Take a finding, and ask about it as @candidate unless that is NULL. Its id is set here. */
void kws_confirmation_take(struct kws_confirmation *confirmation, const struct kws_finding *finding,
			   struct kws_candidate *candidate);

/* As kws_detector_confirm(). */
void kws_confirmation_answer(struct kws_confirmation *confirmation, uint64_t id, double score);
/* Stop waiting for any score. */
void kws_confirmation_give_up(struct kws_confirmation *confirmation);
void kws_confirmation_drop(struct kws_confirmation *confirmation,
			   const struct kws_keyword *keyword);

#endif
