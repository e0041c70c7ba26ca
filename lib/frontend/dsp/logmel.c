// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "frontend/dsp/logmel.h"

#include "util/macros.h"

#define STEPS_PER_OCTAVE 12
/* Added to each band. It is just under the rounding noise of 16-bit audio, and gives -128. */
#define FLOOR_BITS 6

/* round(12 log2(1 + (i + 1/2) / 64)) */
static const uint8_t steps_in_octave[64] = { 0,	 0,  1,	 1,  1,	 1,  2,	 2,  2,	 2,  3,	 3,  3,
					     3,	 4,  4,	 4,  4,	 4,  5,	 5,  5,	 5,  5,	 6,  6,
					     6,	 6,  6,	 7,  7,	 7,  7,	 7,  7,	 8,  8,	 8,  8,
					     8,	 8,  9,	 9,  9,	 9,  9,	 9,  10, 10, 10, 10, 10,
					     10, 11, 11, 11, 11, 11, 11, 11, 12, 12, 12, 12 };

void kws_logmel_compute(const uint32_t row[KWS_BANDS], int8_t features[KWS_BANDS])
{
	for (int band = 0; band < KWS_BANDS; band++) {
		uint32_t value = row[band] + (1 << FLOOR_BITS);
		int octave = 31 - __builtin_clz(value) - FLOOR_BITS;
		int steps = STEPS_PER_OCTAVE * octave + steps_in_octave[(value >> octave) - 64];

		features[band] = MIN(steps + INT8_MIN, INT8_MAX);
	}
}
