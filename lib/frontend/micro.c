// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/micro.h"

#include <string.h>

#include "kernels/kernels.h"
#include "util/error.h"

/* The level that becomes the highest byte: 26 in the models' units of 25.6. */
#define TOP_LEVEL 666

struct kws_micro {
	const struct kws_frontend_kernels *kernels;
	uint32_t noise[KWS_BANDS];
};

struct kws_micro *kws_micro_new(struct kws_error *error)
{
	const struct kws_kernels *kernels = kws_kernels_choose(error);
	struct kws_micro *micro = kernels ? kws_alloc(1, sizeof(*micro), error) : NULL;

	if (micro)
		micro->kernels = kernels->frontend;
	return micro;
}

void kws_micro_free(struct kws_micro *micro)
{
	free(micro);
}

void kws_micro_reset(struct kws_micro *micro)
{
	memset(micro->noise, 0, sizeof(micro->noise));
}

void kws_micro_compute_levels(struct kws_micro *micro, const int16_t frame[KWS_FRAME_SAMPLES],
			      uint16_t levels[KWS_BANDS])
{
	uint32_t energies[KWS_BINS];
	int shift = micro->kernels->micro_spectrum(frame, energies);

	kws_micro_bands(energies, shift, micro->noise, levels);
}

void kws_micro_compute(struct kws_micro *micro, const int16_t frame[KWS_FRAME_SAMPLES],
		       int8_t row[KWS_BANDS])
{
	uint16_t levels[KWS_BANDS];

	kws_micro_compute_levels(micro, frame, levels);
	for (int band = 0; band < KWS_BANDS; band++) {
		int32_t steps = (256 * levels[band] + TOP_LEVEL / 2) / TOP_LEVEL;

		row[band] = (int8_t)MIN(steps + KWS_MICRO_ZERO_POINT, INT8_MAX);
	}
}
