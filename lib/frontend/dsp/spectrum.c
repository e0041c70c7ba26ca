// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/dsp/spectrum.h"

#include <math.h>

void kws_spectrum_init(struct kws_spectrum *spectrum)
{
	kws_table_hann(spectrum->hann);
	kws_table_twiddles(spectrum->cosine, spectrum->sine);

	spectrum->reversed[0] = 0;
	for (int i = 1; i < KWS_FFT_POINTS; i++)
		spectrum->reversed[i] = spectrum->reversed[i / 2] / 2 + i % 2 * KWS_TWIDDLES;
}

static void transform(const struct kws_spectrum *spectrum, int32_t *re, int32_t *im)
{
	for (int half = 1; half < KWS_FFT_POINTS; half *= 2) {
		for (int k = 0; k < half; k++) {
			int64_t c = spectrum->cosine[k * (KWS_TWIDDLES / half)];
			int64_t s = spectrum->sine[k * (KWS_TWIDDLES / half)];

			for (int a = k; a < KWS_FFT_POINTS; a += 2 * half) {
				int b = a + half;
				int64_t turned_re = kws_shift_even(re[b] * c - im[b] * s, 30);
				int64_t turned_im = kws_shift_even(re[b] * s + im[b] * c, 30);

				re[b] = kws_shift_even(re[a] - turned_re, 1);
				im[b] = kws_shift_even(im[a] - turned_im, 1);
				re[a] = kws_shift_even(re[a] + turned_re, 1);
				im[a] = kws_shift_even(im[a] + turned_im, 1);
			}
		}
	}
}

static uint32_t nearest_root(int64_t power)
{
	/* A double is off by far less than a half, so the nearest root is this one or the next. */
	int64_t root = (int64_t)sqrt((double)power);

	return root + (power - root * root > root);
}

void kws_spectrum_compute(const struct kws_spectrum *spectrum,
			  const int16_t frame[KWS_FRAME_SAMPLES], unsigned int bins,
			  uint32_t *magnitudes)
{
	int32_t re[KWS_FFT_POINTS] = { 0 }, im[KWS_FFT_POINTS] = { 0 };

	for (int n = 0; n < KWS_FRAME_SAMPLES; n++)
		re[spectrum->reversed[n]] =
			kws_shift_even((int64_t)frame[n] * spectrum->hann[n], 15);

	transform(spectrum, re, im);

	for (unsigned int k = 0; k < bins; k++)
		magnitudes[k] = nearest_root((int64_t)re[k] * re[k] + (int64_t)im[k] * im[k]);
}
