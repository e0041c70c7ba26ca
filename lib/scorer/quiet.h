/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Whether a window can hold a word. A word makes the level rise and fall within a second, however
 * soft it is, so the test is for steadiness and not for level: it passes over silence, hiss, hum
 * and fans, and never a quiet speaker in a quieter room. The silence around a stream does not
 * count, so steady sound is steady up to the stream's edges.
 */
#ifndef KWS_SCORER_QUIET_H
#define KWS_SCORER_QUIET_H

#include "frontend/history.h"

#define KWS_WINDOW_STEPS (KWS_WINDOW_SAMPLES / KWS_STEP_SAMPLES)
#define KWS_QUIET_BANDS 4

/* Starts as zeros, for each stream. */
struct kws_quiet {
	int64_t measured; /* the steps before this one */
	/* Of step i at [i % KWS_WINDOW_STEPS]. */
	uint64_t energy[KWS_WINDOW_STEPS][KWS_QUIET_BANDS];
};

/* Of the window that ends at the history's position, which is at the end of a step. */
bool kws_quiet_check(struct kws_quiet *quiet, const struct kws_history *history);

#endif
