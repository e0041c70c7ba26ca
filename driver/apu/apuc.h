/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The layout of APUC 1.0: the tables of an APU that holds them in SRAM. Only one image is valid. */
#ifndef APU_APUC_H
#define APU_APUC_H

#include "check.h"

/* The first word of each table, counted from the end of the header. */
enum apuc_table {
	APUC_HANN = 0,
	APUC_DCT = 480,
	APUC_FIR3 = 880,
	APUC_FIR6 = 943,
	APUC_TWIDDLE_REAL = 1024,
	APUC_LOG_EVEN = 1280,
	APUC_TWIDDLE_IMAGINARY = 2048,
	APUC_LOG_ODD = 2304,
	APUC_MEL = 3072,
	APUC_MODEL = 13352,
	APUC_SOFTMAX = 14848,
};

/* Every field but the CRC. */
extern const struct apu_field apuc_header[];

#endif
