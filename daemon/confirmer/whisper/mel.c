// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The transform is a product of matrices, since its length is no power of two. */
#include "daemon/confirmer/whisper/mel.h"

#include <math.h>
#include <string.h>

#include "frontend/dsp/slaney.h"
#include "util/error.h"

#define WINDOW 400
#define HOP 160
#define BINS (WINDOW / 2 + 1)
#define PEAK 0.3f
#define LEAST_POWER 1e-10f
#define QUIETEST 1e-8f /* against the loudest */

struct mel {
	const struct kws_float_kernels *kernels;
	size_t bands;
	float waves[2][BINS][WINDOW]; /* cosines and sines, under a Hann window */
	float filters[MAX_BANDS][BINS];
	float out[MAX_BANDS][MEL_FRAMES];
};

struct mel *mel_new(const struct kws_float_kernels *kernels, size_t bands, struct kws_error *error)
{
	struct mel *mel = kws_alloc(1, sizeof(*mel), error);

	if (!mel)
		return NULL;
	mel->kernels = kernels;
	mel->bands = bands;
	for (int i = 0; i < WINDOW; i++) {
		double angle = 2 * M_PI * i / WINDOW, hann = (1 - cos(angle)) / 2;

		for (int bin = 0; bin < BINS; bin++) {
			mel->waves[0][bin][i] = hann * cos(angle * bin);
			mel->waves[1][bin][i] = hann * sin(angle * bin);
		}
	}
	for (size_t band = 0; band < bands; band++)
		kws_slaney_filter(mel->filters[band], WINDOW,
				  (struct kws_mel_range){ 0, KWS_SAMPLE_RATE / 2.0 }, band, bands);
	return mel;
}

/* Windows are centred on their frames, and the audio is mirrored at its start. */
static float sample_at(const int16_t *samples, size_t count, int position)
{
	return (size_t)abs(position) < count ? samples[abs(position)] : 0;
}

static void compute_block(struct mel *mel, const int16_t *samples, size_t count, float gain,
			  int first)
{
	float windows[WINDOW][COLUMN_BLOCK], spectrum[2][BINS][COLUMN_BLOCK] = {};
	float power[MAX_BANDS][COLUMN_BLOCK] = {};

	for (int i = 0; i < WINDOW; i++) {
		for (int frame = 0; frame < COLUMN_BLOCK; frame++)
			windows[i][frame] =
				gain *
				sample_at(samples, count, (first + frame) * HOP + i - WINDOW / 2);
	}
	mel->kernels->multiply((struct matrix){ (float *)spectrum, 2 * BINS, COLUMN_BLOCK },
			       (struct factor){ (float *)mel->waves, WINDOW, 1 },
			       (struct matrix){ (float *)windows, WINDOW, COLUMN_BLOCK });
	for (int bin = 0; bin < BINS; bin++) {
		for (int frame = 0; frame < COLUMN_BLOCK; frame++) {
			float real = spectrum[0][bin][frame], imaginary = spectrum[1][bin][frame];

			spectrum[0][bin][frame] = real * real + imaginary * imaginary;
		}
	}
	mel->kernels->multiply((struct matrix){ (float *)power, mel->bands, COLUMN_BLOCK },
			       (struct factor){ (float *)mel->filters, BINS, 1 },
			       (struct matrix){ (float *)spectrum, BINS, COLUMN_BLOCK });
	for (size_t band = 0; band < mel->bands; band++)
		memcpy(&mel->out[band][first], power[band], sizeof(power[band]));
}

static float to_level(float power)
{
	return log10f(power) / 4 + 1;
}

struct factor mel_compute(struct mel *mel, const int16_t *samples, size_t count, size_t frames)
{
	const size_t sounding = MIN((count + WINDOW / 2) / HOP + 1, frames);
	float least = LEAST_POWER, silent;
	int peak = 1;

	for (size_t i = 0; i < count; i++)
		peak = MAX(peak, abs(samples[i]));
	for (size_t first = 0; first < sounding; first += COLUMN_BLOCK)
		compute_block(mel, samples, count, PEAK / peak, first);

	for (size_t band = 0; band < mel->bands; band++) {
		for (size_t i = 0; i < sounding; i++)
			least = MAX(least, mel->out[band][i] * QUIETEST);
	}
	silent = to_level(least);
	for (size_t band = 0; band < mel->bands; band++) {
		float *row = mel->out[band];

		for (size_t i = 0; i < sounding; i++)
			row[i] = to_level(MAX(row[i], least));
		for (size_t i = sounding; i < frames; i++)
			row[i] = silent;
	}
	return (struct factor){ (float *)mel->out, MEL_FRAMES, 1 };
}
