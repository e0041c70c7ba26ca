/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The sizes of a frame and of a window of frames. This folder holds the arithmetic of the front
 * ends in plain code, which defines what the tuned kernels must give.
 */
#ifndef KWS_DSP_FRAME_H
#define KWS_DSP_FRAME_H

#include "kws.h"

#define KWS_FRAME_SAMPLES 480
#define KWS_HOP_SAMPLES 320
#define KWS_ROWS 49
#define KWS_FFT_POINTS 512
#define KWS_BINS (KWS_FFT_POINTS / 2 + 1)
#define KWS_BANDS 40
#define KWS_MFCC_COLUMNS 10
#define KWS_MAX_FEATURES (KWS_ROWS * KWS_BANDS)

/* The edges of a mel bank, in Hz. */
struct kws_mel_range {
	double lowest, highest;
};

#define KWS_MFCC_RANGE   \
	{                \
		20, 4000 \
	}
#define KWS_LOGMEL_RANGE \
	{                \
		60, 7600 \
	}

/* x / 2^bits to nearest, ties to even: the APU's rounding throughout the front end. */
static inline int64_t kws_shift_even(int64_t x, unsigned int bits)
{
	return (x + (INT64_C(1) << (bits - 1)) - 1 + ((x >> bits) & 1)) >> bits;
}

#endif
