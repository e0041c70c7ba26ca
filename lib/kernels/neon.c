// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any little-endian AArch64 CPU, and a 32-bit one with NEON, which has half the registers. */
#if defined(__AARCH64EL__) || defined(__ARMEL__)
#ifdef __ARMEL__
#include "kernels/armv7.h"
#define TILE 3
#define THIN_BLOCKS 1
#else
#define TILE 5
#endif
#define TARGET
#include <math.h>

#include "kernels/neon.h"

typedef uint16_t lane_word;
typedef uint16x4_t operand;

INLINE vec dot(vec sum, operand taps, operand weights)
{
	return vpadalq_s16(sum, vmull_s8((int8x8_t)taps, (int8x8_t)weights));
}

INLINE operand push(operand taps, vec x)
{
	return vsli_n_u16(vmovn_u32((uvec)x), taps, 8);
}

#ifdef __ARMEL__
INLINE vec rough_root(vec re, vec im)
{
	vec roots = { 0 };

	UNROLLED
	for (int i = 0; i < LANES; i++)
		roots[i] = (int32_t)sqrt((double)re[i] * re[i] + (double)im[i] * im[i]);
	return roots;
}
#else
INLINE int64x2_t rough_root_of_half(int32x2_t re, int32x2_t im)
{
	return vcvtq_s64_f64(vsqrtq_f64(vcvtq_f64_s64(vmlal_s32(vmull_s32(re, re), im, im))));
}

INLINE vec rough_root(vec re, vec im)
{
	return vmovn_high_s64(vmovn_s64(rough_root_of_half(vget_low_s32(re), vget_low_s32(im))),
			      rough_root_of_half(vget_high_s32(re), vget_high_s32(im)));
}
#endif

#include "kernels/generic/bands.h"
#include "kernels/generic/cepstrum.h"
#include "kernels/generic/micro.h"
#include "kernels/generic/product.h"
#include "kernels/generic/thin.h"
#include "kernels/generic/network.h"

const struct kws_frontend_kernels kws_frontend_neon = { compute_bands, compute_cepstrum,
							compute_micro_spectrum };
const struct kws_network_kernels kws_network_neon = NETWORK_KERNELS;
const struct kws_product_kernels kws_product_neon = PRODUCT_KERNELS;
#endif
