/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A sketch describes one frame of 40 ms, so that two can be compared. It has three parts of fixed
 * length: the phoneme model's logits, the shape of the spectrum, and how that has just changed.
 *
 * The logits stand up to noise, and tell a word from other talk. The spectrum keeps what the model
 * has learnt to overlook, and tells apart one speaker's words whose sounds the model does not know.
 * Sketches are integers, so that events are the same on every machine.
 */
#ifndef KWS_TAUGHT_SKETCH_H
#define KWS_TAUGHT_SKETCH_H

#include "model/model.h"

/* A sketch takes the log-mel rows of its frame and of the three before. */
#define KWS_SKETCH_ROWS (4 * KWS_ROWS_A_FRAME)
#define KWS_CEPSTRA 28
/* Those of the English sounds. The model hardly tells the others in real voices. */
#define KWS_SKETCHED_LOGITS (4 * KWS_ENGLISH_SYMBOLS - 1)
#define KWS_SKETCH_SIZE roundup(4 * KWS_CEPSTRA + KWS_SKETCHED_LOGITS, 16)
/* The likeness of a sketch to itself. */
#define KWS_SAME (1 << 12)

struct kws_sketch {
	int16_t values[KWS_SKETCH_SIZE];
};

struct kws_sketcher {
	unsigned int logit_count; /* of a frame */
	unsigned int sketched_count;
	uint8_t sketched[KWS_SKETCHED_LOGITS];
	/* Over the bands, with more weight on the finer ones. */
	int16_t cosines[KWS_CEPSTRA][KWS_BANDS];
};

void kws_sketcher_init(struct kws_sketcher *sketcher, const struct kws_card *card);
void kws_sketch(const struct kws_sketcher *sketcher, const int8_t *logits,
		const int8_t rows[KWS_SKETCH_ROWS * KWS_BANDS], struct kws_sketch *sketch);
/* The sketch that points the way of a @sum of sketches. */
void kws_sketch_of_sum(const int32_t sum[KWS_SKETCH_SIZE], struct kws_sketch *sketch);
/* Leave only the logits, which say least about the voice and the microphone. */
void kws_sketch_drop_spectrum(struct kws_sketch *sketch);

/* The cosine of the two, in units of KWS_SAME. */
int kws_sketch_get_likeness(const struct kws_sketch *a, const struct kws_sketch *b);

#endif
