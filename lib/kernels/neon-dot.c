// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* AArch64 with the dot-product extension. Its front end is NEON's. */
#ifdef __AARCH64EL__
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod")))
#define TILE 5
#include "kernels/neon.h"

typedef uint32_t lane_word;
typedef uvec operand;

INLINE vec dot(vec sum, operand taps, operand weights)
{
	return vdotq_s32(sum, (int8x16_t)taps, (int8x16_t)weights);
}

INLINE operand push(operand taps, vec x)
{
	return vsliq_n_u32((operand)x, taps, 8);
}

#include "kernels/generic/product.h"
#include "kernels/generic/thin.h"
#include "kernels/generic/network.h"

const struct kws_network_kernels kws_network_neon_dot = NETWORK_KERNELS;
const struct kws_product_kernels kws_product_neon_dot = PRODUCT_KERNELS;
#endif
