/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* openWakeWord's mel spectrogram. It is only formulas, so melspectrogram.tflite is not needed. */
#ifndef KWS_FRONTEND_EMBEDDING_MEL_H
#define KWS_FRONTEND_EMBEDDING_MEL_H

#include "kernels/float/kernels.h"

/* Every step makes its rows from the samples that end with it. */
#define KWS_EMBEDDING_STEP 1280
#define KWS_EMBEDDING_SAMPLES 1760
#define KWS_EMBEDDING_STEP_ROWS KWS_FRAMES_AT_ONCE
#define KWS_EMBEDDING_BANDS 32
#define KWS_EMBEDDING_WINDOW 400

struct kws_embedding_mel {
	const struct kws_float_kernels *kernels;
	float window[KWS_EMBEDDING_WINDOW];
	struct kws_twiddle twiddles[KWS_FFT_POINTS / 2];
	struct kws_embedding_band {
		size_t first, end; /* of the bins whose weight is not 0 */
		float weights[KWS_BINS];
	} bands[KWS_EMBEDDING_BANDS];
};

/* Fills in a zeroed @mel. */
void kws_embedding_mel_init(struct kws_embedding_mel *mel, const struct kws_float_kernels *kernels);

/* Writes a step's rows, @row_step floats apart. */
void kws_embedding_mel_compute(const struct kws_embedding_mel *mel,
			       const int16_t samples[KWS_EMBEDDING_SAMPLES], float *rows,
			       size_t row_step);

#endif
