// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any CPU, but meant for a 64-bit one with no vector unit, such as RV64GC. */

/* Scheduling before register allocation makes GCC spill sums that would just fit. */
#ifndef __clang__
#pragma GCC optimize("no-schedule-insns")
#endif

#include <math.h>

#define LANES 1
#define VECTORS 4
#define TARGET
#include "kernels/generic/types.h"

INLINE struct wide multiply(vec a, vec b)
{
	return (struct wide){ { (int64_t)a * b } };
}

INLINE vec narrow(struct wide x, int bits)
{
	return (vec)((int64_t)x.part[0] >> bits);
}

INLINE vec rough_root(vec re, vec im)
{
	return (vec)sqrt((double)((int64_t)re * re + (int64_t)im * im));
}

INLINE vec widen(const int8_t *from)
{
	return *from;
}

INLINE int8_t to_byte(vec x, struct range range)
{
	return (int8_t)(CLAMP(x, range.min - range.zero, range.max - range.zero) + range.zero);
}

INLINE void store_block(int8_t *to, const vec x[VECTORS], struct range range)
{
	UNROLLED
	for (int v = 0; v < VECTORS; v++)
		to[v] = to_byte(x[v], range);
}

#include "kernels/generic/bands.h"
#include "kernels/generic/cepstrum.h"
#include "kernels/generic/micro.h"
#include "kernels/scalar-layers.h"
#include "kernels/generic/network.h"

const struct kws_frontend_kernels kws_frontend_scalar = { compute_bands, compute_cepstrum,
							  compute_micro_spectrum };
const struct kws_network_kernels kws_network_scalar = NETWORK_KERNELS;
