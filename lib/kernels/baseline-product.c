// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The product for a CPU that has no set of its own. Every x86-64 has SSE2, even an Atom. */
#define TARGET
#define STAGE_OFFSET 0

#ifdef __SSE2__
#include <emmintrin.h>

#define LANES 4
#define VECTORS 2
#define TILE 5
#include "kernels/generic/types.h"

typedef int16_t element;
typedef uint32_t lane_word;
typedef uvec operand;

INLINE vec dot(vec sum, operand taps, operand weights)
{
	return sum + (vec)_mm_madd_epi16((__m128i)taps, (__m128i)weights);
}

#define WIDE_TAPS

INLINE operand widen_weights(const int8_t *from)
{
	const __m128i bytes = _mm_loadl_epi64((const __m128i *)from);

	return (operand)_mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
}
#else
#define LANES 1
#define VECTORS 4
#define TILE 3
#include "kernels/generic/types.h"

typedef int8_t element, lane_word, operand;

INLINE vec dot(vec sum, operand taps, operand weights)
{
	return sum + taps * weights;
}
#endif

#include "kernels/generic/product.h"

const struct kws_product_kernels kws_product_baseline = PRODUCT_KERNELS;
