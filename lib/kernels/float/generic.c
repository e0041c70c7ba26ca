// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any CPU, with the vectors that every one of its architecture has. */
#define TARGET
#define LANES 4
#define TILE_POSITIONS 4
#ifdef __aarch64__
#define TILE_ROWS 4
#define TILE_VECTORS 4
#else
#define TILE_ROWS 6
#define TILE_VECTORS 2
#endif
#include "kernels/float/set.h"

const struct kws_float_kernels kws_floats_generic = FLOAT_KERNELS("generic");
