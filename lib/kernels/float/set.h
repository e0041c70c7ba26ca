/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One set of float kernels, written over the compiler's vectors. An instruction set's file first
 * defines:
 *
 *   TARGET                   the attribute that lets a function use the instructions
 *   LANES                    the floats in a vector
 *   TILE_ROWS, TILE_VECTORS  the part of a product that stays in registers
 *   TILE_POSITIONS           the same for a convolution, whose tile is one panel wide
 *   LARGER(a, b)             if an instruction does what larger() does
 */
#include <math.h>

#include "kernels/float/kernels.h"
#include "util/macros.h"

#define KERNEL static TARGET
#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 8")

typedef float floats __attribute__((vector_size(4 * LANES)));
/* Only for pointers. GCC 14 for AArch64 crashes on a value of such a type. */
typedef floats stored_floats __attribute__((aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES)));

/* Returns @a if either is not a number. */
INLINE floats larger(floats a, floats b)
{
#ifdef LARGER
	return LARGER(a, b);
#else
	ints take_b = b > a;

	return (floats)(((ints)b & take_b) | ((ints)a & ~take_b));
#endif
}

typedef float four_floats __attribute__((vector_size(16)));

INLINE float add_lanes(floats x)
{
	const union {
		floats whole;
		four_floats parts[LANES / 4];
	} lanes = { x };
	four_floats sum = lanes.parts[0];

	UNROLLED
	for (int i = 1; i < LANES / 4; i++)
		sum += lanes.parts[i];
	return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

#include "kernels/float/channels.h"
#include "kernels/float/dense.h"
#include "kernels/float/spectra.h"
#include "kernels/float/transformer.h"

#define FLOAT_KERNELS(name)                                                                        \
	{                                                                                          \
		name, LANES, multiply, normalise, gelu, softmax, add_exponentials, convolve, pool, \
			multiply_vector, multiply_windows, power_spectra                           \
	}
