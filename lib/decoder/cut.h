/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Finds where a noise gate has cut off the start of a word, as those of headsets and conference
 * microphones do. A voice swells, and a burst dies away before its vowel. Only a cut goes from
 * silence to full loudness at once, and stays there.
 */
#ifndef KWS_DECODER_CUT_H
#define KWS_DECODER_CUT_H

#include "frontend/history.h"
#include "model/card.h"

/* So many samples after a frame are looked at. */
#define KWS_CUT_LOOK_AHEAD (120 * KWS_SAMPLES_PER_MS)

/*
 * Whether the phoneme frame that ends at @position is the last that a gate has hidden. It is false
 * if @history lacks the sound, as when scores are replayed.
 */
bool kws_cut_follows(const struct kws_history *history, int64_t position);

#endif
