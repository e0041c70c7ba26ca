/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The primitives that all of Arm's sets share. */
#ifndef KWS_KERNELS_NEON_H
#define KWS_KERNELS_NEON_H

#include <arm_neon.h>

#define LANES 4
#define VECTORS 4
#include "kernels/generic/types.h"

typedef int8_t element;
#define STAGE_OFFSET 0

/* The low lanes, then the high ones. */
INLINE struct wide multiply(vec a, vec b)
{
	return (struct wide){ { (wide_part)vmull_s32(vget_low_s32(a), vget_low_s32(b)),
				(wide_part)vmull_s32(vget_high_s32(a), vget_high_s32(b)) } };
}

INLINE vec narrow(struct wide x, int bits)
{
	if (bits == 32)
		return vuzpq_s32((vec)x.part[0], (vec)x.part[1]).val[1];
	return (vec)vcombine_u32(vmovn_u64(x.part[0] >> bits), vmovn_u64(x.part[1] >> bits));
}

INLINE vec widen(const int8_t *from)
{
	return vmovl_s16(vget_low_s16(vmovl_s8(vld1_s8(from))));
}

INLINE void store_block(int8_t *to, const vec x[VECTORS], struct range range)
{
	int16x8_t zero = vdupq_n_s16(range.zero);
	int16x8_t low = vqaddq_s16(vcombine_s16(vqmovn_s32(x[0]), vqmovn_s32(x[1])), zero);
	int16x8_t high = vqaddq_s16(vcombine_s16(vqmovn_s32(x[2]), vqmovn_s32(x[3])), zero);
	int8x16_t bytes = vcombine_s8(vqmovn_s16(low), vqmovn_s16(high));

	vst1q_s8(to, vminq_s8(vmaxq_s8(bytes, vdupq_n_s8(range.min)), vdupq_n_s8(range.max)));
}

#endif
