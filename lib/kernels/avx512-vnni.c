// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* x86-64 with AVX-512 F, BW and VNNI. */
#ifdef __x86_64__

#ifdef KWS_EMULATED_INTRINSICS
#define TARGET
#else
#include <immintrin.h>
#define TARGET __attribute__((target("avx512f,avx512bw,avx512vnni")))
#endif
#include "kernels/avx512.h"

/* vpdpbusd takes unsigned inputs and signed weights, four to a lane. */
typedef uint8_t element;
#define STAGE_OFFSET 128

INLINE vec dot(vec sum, operand taps, operand weights)
{
	return (vec)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)taps, (__m512i)weights);
}

INLINE operand push(operand taps, vec x)
{
	return (operand)_mm512_mask_add_epi8((__m512i)(taps << 8), 0x1111111111111111, (__m512i)x,
					     (__m512i)splat(STAGE_OFFSET));
}

#include "kernels/generic/slide.h"
#include "kernels/generic/product.h"
#include "kernels/generic/thin.h"
#include "kernels/generic/network.h"

const struct kws_network_kernels kws_network_avx512_vnni = NETWORK_KERNELS;
const struct kws_product_kernels kws_product_avx512_vnni = PRODUCT_KERNELS;
#endif
