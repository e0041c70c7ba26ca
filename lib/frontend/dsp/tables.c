// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/dsp/tables.h"

#include <math.h>

#define Q30 (1 << 30)

static int32_t fixed(double value, int32_t one)
{
	return lround(value * one);
}

void kws_table_hann(int32_t table[KWS_FRAME_SAMPLES])
{
	for (int n = 0; n < KWS_FRAME_SAMPLES; n++)
		table[n] = fixed((1 - cos(2 * M_PI * n / KWS_FRAME_SAMPLES)) / 2, Q30);
}

void kws_table_twiddles(int32_t real[KWS_TWIDDLES], int32_t imaginary[KWS_TWIDDLES])
{
	for (int k = 0; k < KWS_TWIDDLES; k++) {
		real[k] = fixed(cos(2 * M_PI * k / KWS_FFT_POINTS), Q30);
		imaginary[k] = fixed(-sin(2 * M_PI * k / KWS_FFT_POINTS), Q30);
	}
}

static double mel_edge(struct kws_mel_range range, unsigned int index)
{
	double low = 700 + range.lowest, high = 700 + range.highest;

	return low * pow(high / low, index / (KWS_BANDS + 1.0)) - 700;
}

/* The edges are evenly spaced in mel, but unlike TensorFlow's the slopes are linear in Hz. */
void kws_table_mel(struct kws_mel_range range, unsigned int band, int32_t row[KWS_BINS])
{
	double left = mel_edge(range, band);
	double centre = mel_edge(range, band + 1);
	double right = mel_edge(range, band + 2);

	for (int bin = 0; bin < KWS_BINS; bin++) {
		double hertz = (double)bin * KWS_SAMPLE_RATE / KWS_FFT_POINTS;
		double rising = (hertz - left) / (centre - left);
		double falling = (right - hertz) / (right - centre);

		row[bin] = fixed(fmax(0, fmin(rising, falling)), Q30);
	}
}

void kws_table_dct(int32_t table[KWS_MFCC_COLUMNS][KWS_BANDS])
{
	for (int j = 0; j < KWS_MFCC_COLUMNS; j++) {
		for (int band = 0; band < KWS_BANDS; band++) {
			double angle = M_PI * (band + 0.5) * j / KWS_BANDS;

			table[j][band] = fixed(sqrt(2.0 / KWS_BANDS) * cos(angle), Q30);
		}
	}
}

void kws_table_log(int32_t table[KWS_LOG_STEPS + 1])
{
	for (int i = 0; i <= KWS_LOG_STEPS; i++)
		table[i] = fixed(log1p((double)i / KWS_LOG_STEPS), 1 << 24);
}

void kws_table_decimator(unsigned int factor, int32_t taps[KWS_DECIMATOR_TAPS])
{
	const int middle = KWS_DECIMATOR_TAPS / 2;
	double shape[KWS_DECIMATOR_TAPS], sum = 0;
	int32_t left_over = Q30;

	for (int t = 0; t < KWS_DECIMATOR_TAPS; t++) {
		double x = M_PI * (t - middle) / factor;

		shape[t] = (t == middle ? 1 : sin(x) / x) * (1 - cos(M_PI * t / middle));
		sum += shape[t];
	}
	for (int t = 0; t < KWS_DECIMATOR_TAPS; t++) {
		taps[t] = fixed(shape[t] / sum, Q30);
		left_over -= taps[t];
	}
	taps[middle] += left_over;
}
