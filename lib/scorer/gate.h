/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Which windows a verifier judges, given what the gate's model made of them. It goes by the winner
 * and its confidence alone, which is all that the APU tells. Windows leave in order, at most one
 * step late.
 */
#ifndef KWS_SCORER_GATE_H
#define KWS_SCORER_GATE_H

#include "scorer/schedule.h"
#include "scorer/scorer.h"

/* The history must hold this many steps more for the window that waits. */
#define KWS_GATE_DEPTH 1

struct kws_gate {
	const struct kws_model *model, *verifier_model;
	struct kws_cpu *verifier;
	struct kws_scoring *scoring;

	int64_t open_until;
	bool heard;   /* a keyword won the verifier's latest window */
	bool waiting; /* the last of @windows, until the next shows whether it matters */
	unsigned int count;
	struct kws_gated {
		struct kws_job job; /* its scores are the verifier's */
		bool shut;	    /* it was judged only for an observer */
	} windows[2];
};

void kws_gate_restart(struct kws_gate *gate);
/* Add every window that leaves the schedule, and then take windows out until none is ready. */
void kws_gate_add(struct kws_gate *gate, const struct kws_job *job, bool may_wait);
bool kws_gate_next(struct kws_gate *gate, struct kws_gated *window);

#endif
