/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One frame to its FFT magnitudes, rounded at every step as the APU rounds. */
#ifndef KWS_DSP_SPECTRUM_H
#define KWS_DSP_SPECTRUM_H

#include "frontend/dsp/tables.h"

struct kws_spectrum {
	int32_t hann[KWS_FRAME_SAMPLES];
	int32_t cosine[KWS_TWIDDLES], sine[KWS_TWIDDLES];
	uint16_t reversed[KWS_FFT_POINTS];
};

void kws_spectrum_init(struct kws_spectrum *spectrum);

/* Write the magnitudes of the first @bins bins. */
void kws_spectrum_compute(const struct kws_spectrum *spectrum,
			  const int16_t frame[KWS_FRAME_SAMPLES], unsigned int bins,
			  uint32_t *magnitudes);

#endif
