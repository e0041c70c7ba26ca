// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* x86-64 with AVX-512 F and BW, but no VNNI: Skylake's Xeons. */
#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw")))
#include "kernels/avx512.h"

/* Two 16-bit taps to a lane, as in avx2.c. */
typedef int16_t element;
#define STAGE_OFFSET 0

INLINE vec dot(vec sum, operand taps, operand weights)
{
	return sum + (vec)_mm512_madd_epi16((__m512i)taps, (__m512i)weights);
}

#define WIDE_TAPS

INLINE operand widen_weights(const int8_t *from)
{
	return (operand)_mm512_cvtepi8_epi16(_mm256_load_si256((const __m256i *)from));
}

INLINE operand push(operand taps, vec x)
{
	return (operand)_mm512_mask_blend_epi16(0xaaaaaaaa, (__m512i)x, (__m512i)(taps << 16));
}

#include "kernels/generic/product.h"
#include "kernels/generic/thin.h"
#include "kernels/generic/network.h"

const struct kws_network_kernels kws_network_avx512 = NETWORK_KERNELS;
const struct kws_product_kernels kws_product_avx512 = PRODUCT_KERNELS;
#endif
