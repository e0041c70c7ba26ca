/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * TensorFlow's "microfrontend", as microWakeWord and micro_speech set it up, to the bit.
 *
 * A frame of 30 ms gives a row of 40 bands. The only state is an estimate of each band's noise, so
 * the caller chooses the step, 10 or 20 ms, by the frames that it passes, in order. The tables are
 * constants of the library.
 */
#ifndef KWS_FRONTEND_MICRO_H
#define KWS_FRONTEND_MICRO_H

#include "frontend/dsp/frame.h"
#include "kws.h"

/* A byte b stands for (b - KWS_MICRO_ZERO_POINT) * KWS_MICRO_SCALE. */
#define KWS_MICRO_SCALE (26.0f / 255)
#define KWS_MICRO_ZERO_POINT (-128)

struct kws_micro;

struct kws_micro *kws_micro_new(struct kws_error *error);
void kws_micro_free(struct kws_micro *micro);

/* Forgets the noise. */
void kws_micro_reset(struct kws_micro *micro);

/* The next frame's row, in the bytes that ESPHome gives a model whatever its input's scale. */
void kws_micro_compute(struct kws_micro *micro, const int16_t frame[KWS_FRAME_SAMPLES],
		       int8_t row[KWS_BANDS]);

/* The same before it is narrowed to bytes: about 64 times a natural logarithm. */
void kws_micro_compute_levels(struct kws_micro *micro, const int16_t frame[KWS_FRAME_SAMPLES],
			      uint16_t levels[KWS_BANDS]);

#endif
