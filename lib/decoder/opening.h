/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Tells a word at the start of a stream from talk that the start has cut into.
 *
 * A streaming model takes the start for a pause, and after a pause some models fire on almost any
 * syllable. Their scores do not tell the two apart, but the loudness does: a word has a pause
 * before or after it, and cut talk has neither.
 */
#ifndef KWS_DECODER_OPENING_H
#define KWS_DECODER_OPENING_H

#include "frontend/history.h"

/* A later hit is never doubted: by then the published models have forgotten the start. */
#define KWS_OPENING_STEPS 15
/* How long a hit can be in doubt. It is longer than most gaps within talk. */
#define KWS_OPENING_WAIT_STEPS 8

/* Starts as zeros. */
struct kws_opening {
	double energies[KWS_OPENING_STEPS + KWS_OPENING_WAIT_STEPS];
	int64_t steps; /* that have been measured */
};

enum kws_opening_verdict {
	KWS_OPENING_WORD,
	KWS_OPENING_TALK,
	KWS_OPENING_UNDECIDED,
};

/* Measure the stream up to @position. Audio that @history does not hold counts as silence. */
void kws_opening_measure(struct kws_opening *opening, const struct kws_history *history,
			 int64_t position);

/* What a hit that ends at @end is, by the audio that has been measured. */
enum kws_opening_verdict kws_opening_judge(const struct kws_opening *opening, int64_t end);

#endif
