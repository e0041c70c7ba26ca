// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* x86-64 with AVX-512. */
#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,fma")))
#define LANES 16
#define TILE_ROWS 8
#define TILE_VECTORS 3
#define TILE_POSITIONS 4
#define LARGER(a, b) _mm512_max_ps(b, a)
#include "kernels/float/set.h"

const struct kws_float_kernels kws_floats_avx512 = FLOAT_KERNELS("avx512");
#endif
