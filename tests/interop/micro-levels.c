// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * micro-levels <frames >rows
 *
 * Each frame of 480 samples gives the micro front end's 40 levels of 16 bits, and then its 40
 * bytes.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "frontend/micro.h"

int main(void)
{
	struct kws_error error;
	struct kws_micro *wide = kws_micro_new(&error), *narrow = kws_micro_new(&error);
	int16_t frame[KWS_FRAME_SAMPLES];

	if (!wide || !narrow)
		errx(EXIT_FAILURE, "%s", error.message);
	while (fread(frame, sizeof(frame), 1, stdin) == 1) {
		struct {
			uint16_t levels[KWS_BANDS];
			int8_t bytes[KWS_BANDS];
		} row;

		kws_micro_compute_levels(wide, frame, row.levels);
		kws_micro_compute(narrow, frame, row.bytes);
		fwrite(&row, sizeof(row), 1, stdout);
	}
	kws_micro_free(narrow);
	kws_micro_free(wide);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
