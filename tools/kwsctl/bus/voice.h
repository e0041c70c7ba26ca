/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whether someone speaks, and how loud the sound is. Frame n begins at n times 40 ms. */
#ifndef KWSCTL_VOICE_H
#define KWSCTL_VOICE_H

#include "kws.h"
#include "util/macros.h"

struct voice;

/* @odds are those of a voice against none, in nats. They come a few frames behind the sound. */
typedef void (*voice_frame_fn)(int64_t frame, double odds, void *userdata);

struct voice *voice_new(voice_frame_fn on_frame, void *userdata, struct kws_error *error);
void voice_free(struct voice *voice);
DEFINE_CLEANUP(struct voice *, voice_free)

/* Call it first. What sounds in the first @frames is taken to be background. */
void voice_set_background(struct voice *voice, int64_t frames);
/* At most 20 ms. Returns whether any frames came of them. */
bool voice_add(struct voice *voice, const int16_t *samples, size_t count);

/* Those whose level is known, which includes the ones whose odds are still to come. */
int64_t voice_count_frames(const struct voice *voice);
/* The loudest band of the @count frames before frame @end, in dB. Only a second is kept. */
double voice_get_peak(const struct voice *voice, int64_t end, int count);

#endif
