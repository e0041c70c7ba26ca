/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The arithmetic of the micro front end, which docs/arithmetic.md sets out. Models were trained on
 * its roundings and its overflows, so none of them may be improved.
 */
#ifndef KWS_DSP_MICRO_H
#define KWS_DSP_MICRO_H

#include "frontend/dsp/frame.h"

/* The FFT takes a frame as this many complex points, a pair of samples each. */
#define KWS_MICRO_POINTS (KWS_FFT_POINTS / 2)
#define KWS_MICRO_WINDOW_BITS 12
/* A quarter and a half in Q15, as KISS FFT has them. */
#define KWS_MICRO_QUARTER 8191
#define KWS_MICRO_HALF 16383

/* A twiddle factor is in Q15, and a row of real parts is followed by one of imaginary parts. */
struct kws_micro_tables {
	int16_t window[KWS_FRAME_SAMPLES];
	/* For the stages of 64 and 256 points, by a butterfly's second to fourth input. */
	int32_t turns64[3][2][16], turns256[3][2][64];
	/* To split the transform into a real signal's, from bin 1. */
	int32_t split[2][KWS_MICRO_POINTS / 2];
	/* The bins from spans[j] up to the next span fall in band j - 1 and rise in band j. Q12. */
	uint16_t spans[KWS_BANDS + 2], falling[KWS_BINS], rising[KWS_BINS];
	/* The gain for a noise of 0 to 2, and then a parabola for each length of 2 to 32 bits. */
	int16_t first_gains[3];
	struct {
		int16_t constant, linear, square;
	} gains[31];
	/* log2(1 + x) - x in Q16, in 128 steps. */
	uint16_t log[129];
};

/* Written by micro-tables.py. */
extern const struct kws_micro_tables kws_micro_tables;

/* Windows a frame and shifts it left to fill 16 bits. Returns the shift. */
static inline __attribute__((always_inline)) int kws_micro_window(const int16_t *restrict frame,
								  int16_t *restrict samples)
{
	int16_t peak = 0;
	int shift;

	for (int i = 0; i < KWS_FRAME_SAMPLES; i++) {
		int16_t sample =
			(int16_t)(frame[i] * kws_micro_tables.window[i] >> KWS_MICRO_WINDOW_BITS);
		/* -32768 stays negative, and so does not count. */
		int16_t magnitude = (int16_t)(sample < 0 ? -sample : sample);

		samples[i] = sample;
		if (magnitude > peak)
			peak = magnitude;
	}
	shift = peak ? __builtin_clz(peak) - 17 : 15;
	for (int i = 0; i < KWS_FRAME_SAMPLES; i++)
		samples[i] = (int16_t)(samples[i] * (int16_t)(1 << shift));
	for (int i = KWS_FRAME_SAMPLES; i < KWS_FFT_POINTS; i++)
		samples[i] = 0;
	return shift;
}

/* Writes the energy of each bin but the first and the last. Returns kws_micro_window()'s shift. */
int kws_micro_spectrum(const int16_t frame[KWS_FRAME_SAMPLES], uint32_t energies[KWS_BINS]);

/* The rest: the filter bank, the noise's update and removal, the gain and the logarithm. */
void kws_micro_bands(const uint32_t energies[KWS_BINS], int shift, uint32_t noise[KWS_BANDS],
		     uint16_t levels[KWS_BANDS]);

#endif
