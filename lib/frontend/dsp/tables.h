/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The APU's coefficient tables, from their formulas. Q30 unless noted. */
#ifndef KWS_DSP_TABLES_H
#define KWS_DSP_TABLES_H

#include "frontend/dsp/frame.h"

#define KWS_TWIDDLES (KWS_FFT_POINTS / 2)
#define KWS_LOG_STEPS 1024
#define KWS_DECIMATOR_TAPS 63

void kws_table_hann(int32_t table[KWS_FRAME_SAMPLES]);
void kws_table_twiddles(int32_t real[KWS_TWIDDLES], int32_t imaginary[KWS_TWIDDLES]);
void kws_table_mel(struct kws_mel_range range, unsigned int band, int32_t row[KWS_BINS]);
void kws_table_dct(int32_t table[KWS_MFCC_COLUMNS][KWS_BANDS]);
/* ln(1 + i / 1024), in Q24. */
void kws_table_log(int32_t table[KWS_LOG_STEPS + 1]);
/* The low-pass filter that the APU puts before dividing the I2S rate by @factor. */
void kws_table_decimator(unsigned int factor, int32_t taps[KWS_DECIMATOR_TAPS]);

#endif
