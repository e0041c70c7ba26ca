/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Tells an utterance from what is much fainter, such as a radio or talk in another room.
 *
 * The phoneme model hears every voice alike, whatever its level. Frames are counted as a
 * recognizer's, and only the latest are known.
 */
#ifndef KWS_DECODER_FOREGROUND_H
#define KWS_DECODER_FOREGROUND_H

#include "frontend/history.h"

#define KWS_FOREGROUND_FRAMES 512
/* A knock that is taken for a voice is over in fewer frames. */
#define KWS_FOREGROUND_PEAKS 5

/* Starts as zeros, with which nothing is behind. Levels are in dB. */
struct kws_foreground {
	int64_t measured; /* the frames before this one */
	uint8_t levels[KWS_FOREGROUND_FRAMES];
	uint8_t peaks[KWS_FOREGROUND_PEAKS]; /* of the present voice, with the loudest first */
};

/* The sound of @frame ends at @position, which is in @history. */
void kws_foreground_measure(struct kws_foreground *foreground, int64_t frame,
			    const struct kws_history *history, int64_t position);

/* The highest in the frames from @first to @last, and around them. */
int kws_foreground_get_level(const struct kws_foreground *foreground, int64_t first, int64_t last);

/* Forget the present voice. */
void kws_foreground_forget(struct kws_foreground *foreground);
/* @frame holds a voice. Returns whether the present voice is now known to be louder. */
bool kws_foreground_add_voice(struct kws_foreground *foreground, int64_t frame);
/* Whether @frame is too faint to be a vowel of the present voice. */
bool kws_foreground_is_faint(const struct kws_foreground *foreground, int64_t frame);
/* Whether all around @frame is too faint to be a syllable of it. */
bool kws_foreground_is_behind(const struct kws_foreground *foreground, int64_t frame);
/* Whether the frames from @first to @last, a second or more, are too faint to be its talk. */
bool kws_foreground_has_risen(const struct kws_foreground *foreground, int64_t first, int64_t last);
/* Whether the present voice is itself too faint to be one that reached @level. */
bool kws_foreground_is_drowned(const struct kws_foreground *foreground, int level);

#endif
