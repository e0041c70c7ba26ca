// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The front end's reference code, as a set of kernels. */
#include "kernels/kernels.h"

static void compute_bands(const struct kws_spectrum *spectrum, const struct kws_mel *mel,
			  const int16_t *samples, unsigned int count, uint32_t (*rows)[KWS_BANDS])
{
	for (unsigned int row = 0; row < count; row++) {
		uint32_t magnitudes[KWS_BINS];

		kws_spectrum_compute(spectrum, samples + row * KWS_HOP_SAMPLES, mel->bins,
				     magnitudes);
		kws_mel_compute(mel, magnitudes, rows[row]);
	}
}

const struct kws_frontend_kernels kws_frontend_plain = { compute_bands, kws_mfcc_compute,
							 kws_micro_spectrum };
