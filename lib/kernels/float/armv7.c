// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* 32-bit Arm with NEON. */
#ifdef __ARMEL__
#include "kernels/armv7.h"

#define TARGET
#define LANES 4
#define TILE_POSITIONS 3
#define TILE_ROWS 4
#define TILE_VECTORS 2
#include "kernels/float/set.h"

const struct kws_float_kernels kws_floats_armv7 = FLOAT_KERNELS("neon");
#endif
