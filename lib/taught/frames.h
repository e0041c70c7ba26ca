/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a phoneme model hears in a whole piece of sound. Frame n begins at n times 40 ms. */
#ifndef KWS_TAUGHT_FRAMES_H
#define KWS_TAUGHT_FRAMES_H

#include "taught/sketch.h"

/* One block, which free() releases. */
struct kws_frames {
	size_t count;
	struct kws_sketcher sketcher;
	const int8_t *logits; /* the card's frame_scores for each frame */
	const int8_t *rows;   /* with silence before them */
};

struct kws_frames *kws_frames_of_sound(const struct kws_model *phonemes, const int16_t *samples,
				       size_t count, struct kws_error *error);
/* Two minutes of ordinary talk, which ship in the library. They last as long as @phonemes. */
const struct kws_frames *kws_frames_of_talk(const struct kws_model *phonemes,
					    struct kws_error *error);

const int8_t *kws_frames_get_logits(const struct kws_frames *frames, size_t frame);
void kws_frames_sketch(const struct kws_frames *frames, size_t frame, struct kws_sketch *sketch);

#endif
