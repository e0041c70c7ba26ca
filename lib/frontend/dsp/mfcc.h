/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Mel bands to the APU's features. They are relative to the window's peak sample. */
#ifndef KWS_DSP_MFCC_H
#define KWS_DSP_MFCC_H

#include "frontend/dsp/tables.h"

#define KWS_MFCC_ZERO_POINT 83
/* The APU model's input scale, in Q24. */
#define KWS_MFCC_STEP 9809687

struct kws_mfcc {
	int32_t log[KWS_LOG_STEPS + 1];
	int32_t dct[KWS_MFCC_COLUMNS][KWS_BANDS];
};

void kws_mfcc_init(struct kws_mfcc *mfcc);

/* The largest positive sample, not the largest magnitude, and at least 1. */
int kws_mfcc_find_peak(const int16_t hop[KWS_HOP_SAMPLES]);

/* ln(band / (16 peak) + 10^-6) in Q24, from the exact fraction. */
int64_t kws_mfcc_log(const struct kws_mfcc *mfcc, uint32_t band, int peak);

void kws_mfcc_compute(const struct kws_mfcc *mfcc, const uint32_t row[KWS_BANDS], int peak,
		      int8_t features[KWS_MFCC_COLUMNS]);

/* A sum of the DCT to its byte. The APU truncates toward zero and wraps. */
static inline int8_t kws_mfcc_quantise(int64_t sum)
{
	return (int8_t)((kws_shift_even(sum, 30) + (int64_t)KWS_MFCC_ZERO_POINT * KWS_MFCC_STEP) /
			KWS_MFCC_STEP);
}

#endif
