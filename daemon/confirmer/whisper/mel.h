/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whisper's log-mel spectrogram, of up to four seconds. */
#ifndef WHISPER_MEL_H
#define WHISPER_MEL_H

#include "daemon/confirmer/whisper/model.h"
#include "kernels/float/kernels.h"

#define MEL_FRAMES (2 * AUDIO_POSITIONS)

struct mel;

/* Release it with free(). */
struct mel *mel_new(const struct kws_float_kernels *kernels, size_t bands, struct kws_error *error);

/*
 * A row for each band and a column for each 10 ms, valid until the next call. The samples are
 * scaled to a fixed peak, and padded with silence to so many @frames. Only silence may be cut off.
 */
struct factor mel_compute(struct mel *mel, const int16_t *samples, size_t count, size_t frames);

#endif
