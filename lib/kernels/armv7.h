/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Lets the rest of a file use NEON, which the oldest CPU of a 32-bit Arm system lacks. */
#ifndef KWS_KERNELS_ARMV7_H
#define KWS_KERNELS_ARMV7_H

#pragma GCC target("arch=armv7-a+simd")
/* This NEON takes subnormal floats for 0, so GCC needs leave to use it. It may reorder nothing. */
#pragma GCC optimize("unsafe-math-optimizations", "no-associative-math", "no-reciprocal-math", \
		     "signed-zeros")

#endif
