/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What one frame of a phoneme model says for and against each sound.
 *
 * A half of a phoneme scores its own log-probability, and those of its neighbours in the phrase. A
 * little of the model's doubt about the neighbours is given back, since noise hides them first. Its
 * doubt that anyone speaks costs dearly, which keeps a crowd or music from matching everything. A
 * clear sound scores KWS_CLEAR_HALF, and another sound far below 0.
 *
 * In a plain sum, a word's clear sounds would make up for one that was clearly another, and "game"
 * would pass for "gate". So a sound that the model all but rules out costs several times as much.
 */
#ifndef KWS_MODEL_EVIDENCE_H
#define KWS_MODEL_EVIDENCE_H

#include "model/card.h"

/* Scores are integers, so that events are the same on every machine. */
#define KWS_SCORE_OF_A_NAT 32

struct kws_evidence {
	int16_t half[KWS_HALVES]; /* phoneme n has 2n - 1 and 2n */
	int16_t before[KWS_SYMBOLS], after[KWS_SYMBOLS];
	/* What entering each half of a phoneme costs besides, where the model rules it out. */
	int16_t surprise[KWS_SYMBOLS];
	int pause;
	/* For a voice that starts with this phoneme, or stops. Talk seldom does around a chance
	 * match. */
	int opening, closing;
	bool is_speech;
	/* A recognizer sets these if the frame is far under its speaker, and those around it too.
	 */
	bool is_faint, is_behind;
};

/* What turns one model's logits into evidence. */
struct kws_weighing {
	const struct kws_card *card;
	double scale;
	int nat; /* in steps of a logit */
	/* By how far a logit lies under the highest. */
	uint32_t odds[256];
};

void kws_weighing_init(struct kws_weighing *weighing, const struct kws_card *card);
void kws_weigh(const struct kws_weighing *weighing, const int8_t *logits,
	       struct kws_evidence *evidence);

/* Amends the evidence of a frame whose sound a gate has hidden: any phoneme may have been there. */
void kws_weigh_hidden(const struct kws_card *card, struct kws_evidence *evidence);

/* Quicker than weighing the frames in @count @logits, and false only if none would be speech. */
bool kws_may_hold_voice(const struct kws_card *card, const int8_t *logits, unsigned int count);

#endif
