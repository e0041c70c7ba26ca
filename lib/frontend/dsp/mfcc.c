// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/dsp/mfcc.h"

#include "util/macros.h"

void kws_mfcc_init(struct kws_mfcc *mfcc)
{
	kws_table_log(mfcc->log);
	kws_table_dct(mfcc->dct);
}

int kws_mfcc_find_peak(const int16_t hop[KWS_HOP_SAMPLES])
{
	int16_t peak = 1;

	for (int i = 0; i < KWS_HOP_SAMPLES; i++)
		peak = MAX(peak, hop[i]);
	return peak;
}

int64_t kws_mfcc_log(const struct kws_mfcc *mfcc, uint32_t band, int peak)
{
	const int32_t *log = mfcc->log;
	uint64_t top = UINT64_C(1000000) * band + UINT64_C(16) * peak;
	uint64_t bottom = UINT64_C(16000000) * peak;
	int octave = __builtin_clzll(bottom) - __builtin_clzll(top);
	uint64_t rest, between = 0;
	unsigned int step;

	if (octave > 0)
		bottom <<= octave;
	else
		top <<= -octave;
	if (top < bottom) {
		top <<= 1;
		octave--;
	}

	/* Long division, since bottom has up to 53 bits: ten for the step, two times eight more. */
	rest = (top - bottom) * KWS_LOG_STEPS;
	step = rest / bottom;
	for (int digit = 0; digit < 2; digit++) {
		rest = rest % bottom << 8;
		between = between << 8 | rest / bottom;
	}
	between += 2 * (rest % bottom) + between % 2 > bottom;

	return (int64_t)octave * log[KWS_LOG_STEPS] + log[step] +
	       kws_shift_even((log[step + 1] - log[step]) * (int64_t)between, 16);
}

void kws_mfcc_compute(const struct kws_mfcc *mfcc, const uint32_t row[KWS_BANDS], int peak,
		      int8_t features[KWS_MFCC_COLUMNS])
{
	int64_t logs[KWS_BANDS];

	for (int band = 0; band < KWS_BANDS; band++)
		logs[band] = kws_mfcc_log(mfcc, row[band], peak);

	for (int j = 0; j < KWS_MFCC_COLUMNS; j++) {
		int64_t sum = 0;

		for (int band = 0; band < KWS_BANDS; band++)
			sum += logs[band] * mfcc->dct[j][band];
		features[j] = kws_mfcc_quantise(sum);
	}
}
