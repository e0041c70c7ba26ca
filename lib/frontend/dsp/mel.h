/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* FFT magnitudes to mel bands. */
#ifndef KWS_DSP_MEL_H
#define KWS_DSP_MEL_H

#include "frontend/dsp/frame.h"

/* The nonzero weights, band after band. A bin lies under at most two triangles. */
struct kws_mel {
	unsigned int bins; /* no later bin has weight */
	struct {
		uint16_t first, count;
	} bands[KWS_BANDS];
	uint32_t weights[2 * KWS_BINS];
};

void kws_mel_init(struct kws_mel *mel, struct kws_mel_range range);
void kws_mel_compute(const struct kws_mel *mel, const uint32_t *magnitudes,
		     uint32_t row[KWS_BANDS]);

#endif
