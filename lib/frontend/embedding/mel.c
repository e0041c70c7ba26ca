// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/embedding/mel.h"

#include <math.h>

#include "frontend/dsp/slaney.h"
#include "util/macros.h"

#define HOP (KWS_EMBEDDING_STEP / KWS_EMBEDDING_STEP_ROWS)
/* The window lies in the middle of its frame. */
#define MARGIN ((KWS_FFT_POINTS - KWS_EMBEDDING_WINDOW) / 2)
#define LOWEST_HZ 60
#define HIGHEST_HZ 3800
#define LEAST_POWER 1e-10f
/* No band is weaker than this share of its step's strongest. Scores after silence depend on it. */
#define LEAST_SHARE 1e-8f
#define OFFSET 2

void kws_embedding_mel_init(struct kws_embedding_mel *mel, const struct kws_float_kernels *kernels)
{
	const struct kws_mel_range range = { LOWEST_HZ, HIGHEST_HZ };

	mel->kernels = kernels;
	for (int i = 0; i < KWS_EMBEDDING_WINDOW; i++)
		mel->window[i] = (1 - cos(2 * M_PI * i / KWS_EMBEDDING_WINDOW)) / 2;
	for (size_t k = 0; k < ARRAY_SIZE(mel->twiddles); k++) {
		double angle = -2 * M_PI * k / KWS_FFT_POINTS;

		mel->twiddles[k] = (struct kws_twiddle){ cos(angle), sin(angle) };
	}
	for (size_t i = 0; i < KWS_EMBEDDING_BANDS; i++) {
		struct kws_embedding_band *band = &mel->bands[i];

		kws_slaney_filter(band->weights, KWS_FFT_POINTS, range, i, KWS_EMBEDDING_BANDS);
		while (band->weights[band->first] == 0)
			band->first++;
		for (band->end = band->first; band->weights[band->end] != 0;)
			band->end++;
	}
}

void kws_embedding_mel_compute(const struct kws_embedding_mel *mel,
			       const int16_t samples[KWS_EMBEDDING_SAMPLES], float *rows,
			       size_t row_step)
{
	_Alignas(sizeof(kws_frames)) kws_frames frames[KWS_FFT_POINTS], bins[KWS_FFT_POINTS / 2];
	kws_frames powers[KWS_EMBEDDING_BANDS] = {};
	float strongest = 0, least;

	/* A shift in time changes no power, so all the zeros may follow the window. */
	for (int i = 0; i < KWS_EMBEDDING_WINDOW; i++) {
		const int16_t *at = samples + MARGIN + i;
		int32_t column __attribute__((vector_size(sizeof(kws_frames)))) = {
			at[0],	     at[HOP],	  at[2 * HOP], at[3 * HOP],
			at[4 * HOP], at[5 * HOP], at[6 * HOP], at[7 * HOP]
		};

		frames[i] = mel->window[i] * __builtin_convertvector(column, kws_frames);
	}
	for (int i = KWS_EMBEDDING_WINDOW; i < KWS_FFT_POINTS; i++)
		frames[i] = (kws_frames){};
	mel->kernels->power_spectra(bins, mel->bands[KWS_EMBEDDING_BANDS - 1].end, frames,
				    mel->twiddles);

	for (size_t i = 0; i < KWS_EMBEDDING_BANDS; i++) {
		const struct kws_embedding_band *band = &mel->bands[i];

		for (size_t bin = band->first; bin < band->end; bin++)
			powers[i] += band->weights[bin] * bins[bin];
		for (size_t row = 0; row < KWS_EMBEDDING_STEP_ROWS; row++)
			strongest = MAX(strongest, powers[i][row]);
	}

	least = MAX(LEAST_POWER, LEAST_SHARE * strongest);
	for (size_t row = 0; row < KWS_EMBEDDING_STEP_ROWS; row++) {
		for (size_t i = 0; i < KWS_EMBEDDING_BANDS; i++)
			rows[row * row_step + i] =
				logf(MAX(powers[i][row], least)) * (float)M_LOG10E + OFFSET;
	}
}
