/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A take as it would sound elsewhere: in noise, and across a room. Takes are made close and in
 * quiet, and a template of those alone would miss most words that are called from afar.
 */
#ifndef KWS_TAUGHT_SCENES_H
#define KWS_TAUGHT_SCENES_H

#include "model/taught.h"
#include "taught/frames.h"

enum kws_scene {
	KWS_SCENE_QUIET,
	KWS_SCENE_RUMBLE,
	KWS_SCENE_HISS,
	KWS_SCENE_SMALL_ROOM,
	KWS_SCENE_NOISY_ROOM,
	KWS_SCENE_FAR_AWAY,
	KWS_SCENES
};

/* The frames of a scene before its word. */
#define KWS_SCENE_LEAD 12

static inline unsigned int kws_take_count_frames(const struct kws_take *take)
{
	return howmany(take->end - take->start, KWS_PHONEME_FRAME_SAMPLES);
}

/* A take always gives the same frames. They go on for a moment after the word. */
struct kws_frames *kws_scene_hear(const struct kws_model *phonemes, const struct kws_take *take,
				  enum kws_scene scene, struct kws_error *error);

#endif
