// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/dsp/mel.h"

#include "frontend/dsp/tables.h"

void kws_mel_init(struct kws_mel *mel, struct kws_mel_range range)
{
	uint32_t *weight = mel->weights;

	for (int band = 0; band < KWS_BANDS; band++) {
		int32_t row[KWS_BINS];
		unsigned int bin = 0;

		kws_table_mel(range, band, row);
		while (bin < KWS_BINS && !row[bin])
			bin++;
		mel->bands[band].first = bin;
		while (bin < KWS_BINS && row[bin])
			*weight++ = row[bin++];
		mel->bands[band].count = bin - mel->bands[band].first;
		mel->bins = bin;
	}
}

void kws_mel_compute(const struct kws_mel *mel, const uint32_t *magnitudes, uint32_t row[KWS_BANDS])
{
	const uint32_t *weight = mel->weights;

	for (int band = 0; band < KWS_BANDS; band++) {
		const uint32_t *magnitude = magnitudes + mel->bands[band].first;
		int64_t sum = 0;

		for (int i = 0; i < mel->bands[band].count; i++)
			sum += (int64_t)magnitude[i] * *weight++;
		row[band] = kws_shift_even(sum, 32);
	}
}
