// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* x86-64 with AVX2 and FMA. */
#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define TILE_ROWS 6
#define TILE_VECTORS 2
#define TILE_POSITIONS 4
#define LARGER(a, b) _mm256_max_ps(b, a)
#include "kernels/float/set.h"

const struct kws_float_kernels kws_floats_avx2 = FLOAT_KERNELS("avx2");
#endif
