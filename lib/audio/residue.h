/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Telling a person from what a canceller leaves. A speaker that distorts leaves the loudest
 * syllables of its talk, and alone in silence these can pass for a short word. A person's sound is
 * not cancelled, so it shows as a stretch in which cancelling achieves less than it did before.
 */
#ifndef KWS_AUDIO_RESIDUE_H
#define KWS_AUDIO_RESIDUE_H

#include "audio/echo.h"

/* The energies of the last 10 s of blocks. Starts as zeros. */
struct kws_residue {
	struct kws_energies {
		float heard, left;
	} blocks[10 * KWS_SAMPLE_RATE / KWS_ECHO_BLOCK];
	int64_t end; /* the number of the next block */
};

/* Take the block that starts at @position, before and after cancelling. */
void kws_residue_add(struct kws_residue *residue, int64_t position,
		     const int16_t heard[KWS_ECHO_BLOCK], const int16_t cleaned[KWS_ECHO_BLOCK]);
/* Whether the sound between two recent positions is only what is left of an echo. */
bool kws_residue_explains(const struct kws_residue *residue, int64_t start, int64_t end);

#endif
