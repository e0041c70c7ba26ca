/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Floats from any rate to 16 kHz, with libsoxr. Threads may each have their own. */
#ifndef KWS_AUDIO_RESAMPLER_H
#define KWS_AUDIO_RESAMPLER_H

#include "kws.h"

struct kws_resampler;

struct kws_resampler *kws_resampler_new(unsigned int rate, struct kws_error *error);
void kws_resampler_free(struct kws_resampler *resampler);

/*
 * Take @count samples, and return how many were written to @to. If they fill its @room, call again
 * with a @count of 0. NULL for @from drains the filter, which must then be cleared.
 */
size_t kws_resampler_run(struct kws_resampler *resampler, const float *from, size_t count,
			 float *to, size_t room);
void kws_resampler_clear(struct kws_resampler *resampler);

#endif
