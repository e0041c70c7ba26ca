// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any little-endian AArch64 CPU. */
#ifdef __AARCH64EL__
#define TARGET
#define TILE 5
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

INLINE int64x2_t rough_root_of_half(int32x2_t re, int32x2_t im)
{
	return vcvtq_s64_f64(vsqrtq_f64(vcvtq_f64_s64(vmlal_s32(vmull_s32(re, re), im, im))));
}

INLINE vec rough_root(vec re, vec im)
{
	return vmovn_high_s64(vmovn_s64(rough_root_of_half(vget_low_s32(re), vget_low_s32(im))),
			      rough_root_of_half(vget_high_s32(re), vget_high_s32(im)));
}

#include "kernels/generic/bands.h"
#include "kernels/generic/cepstrum.h"
#include "kernels/generic/micro.h"
#include "kernels/generic/thin.h"
#include "kernels/generic/network.h"

const struct kws_frontend_kernels kws_frontend_neon = { compute_bands, compute_cepstrum,
							compute_micro_spectrum };
const struct kws_network_kernels kws_network_neon = NETWORK_KERNELS;
#endif
