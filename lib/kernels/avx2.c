// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* x86-64 with AVX2. */
#ifdef __x86_64__
#include <immintrin.h>

#define LANES 8
#define VECTORS 2
#define TILE 5
#define TARGET __attribute__((target("avx2")))
#include "kernels/generic/types.h"

/*
 * vpmaddwd takes two 16-bit taps to a lane. vpmaddubsw would take four bytes, but it saturates, and
 * widening its result is a second multiplication on the same two pipes.
 */
typedef int16_t element;
typedef uint32_t lane_word;
typedef uvec operand;
#define STAGE_OFFSET 0

INLINE __m256i odd_lanes(__m256i x)
{
	return _mm256_shuffle_epi32(x, _MM_SHUFFLE(3, 3, 1, 1));
}

/* The even lanes, then the odd ones. */
INLINE struct wide multiply(vec a, vec b)
{
	__m256i even = _mm256_mul_epi32((__m256i)a, (__m256i)b);
	__m256i odd = _mm256_mul_epi32(odd_lanes((__m256i)a), odd_lanes((__m256i)b));

	return (struct wide){ { (wide_part)even, (wide_part)odd } };
}

INLINE vec narrow(struct wide x, int bits)
{
	return (vec)_mm256_blend_epi32((__m256i)(x.part[0] >> bits),
				       (__m256i)(x.part[1] << (32 - bits)), 0xaa);
}

INLINE __m128i rough_root_of_half(__m128i re, __m128i im)
{
	__m256d x = _mm256_cvtepi32_pd(re), y = _mm256_cvtepi32_pd(im);

	return _mm256_cvttpd_epi32(_mm256_sqrt_pd(x * x + y * y));
}

INLINE vec rough_root(vec re, vec im)
{
	return (vec)_mm256_set_m128i(rough_root_of_half(_mm256_extracti128_si256((__m256i)re, 1),
							_mm256_extracti128_si256((__m256i)im, 1)),
				     rough_root_of_half(_mm256_castsi256_si128((__m256i)re),
							_mm256_castsi256_si128((__m256i)im)));
}

INLINE vec widen(const int8_t *from)
{
	return (vec)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)from));
}

INLINE void store_block(int8_t *to, const vec x[VECTORS], struct range range)
{
	__m256i words = _mm256_adds_epi16(_mm256_packs_epi32((__m256i)x[0], (__m256i)x[1]),
					  _mm256_set1_epi16(range.zero));
	__m128i bytes =
		_mm_packs_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));

	/* Packing took four lanes of each vector in turn. */
	bytes = _mm_shuffle_epi32(bytes, _MM_SHUFFLE(3, 1, 2, 0));
	bytes = _mm_max_epi8(bytes, _mm_set1_epi8(range.min));
	_mm_storeu_si128((__m128i *)to, _mm_min_epi8(bytes, _mm_set1_epi8(range.max)));
}

INLINE vec dot(vec sum, operand taps, operand weights)
{
	return sum + (vec)_mm256_madd_epi16((__m256i)taps, (__m256i)weights);
}

#define WIDE_TAPS

INLINE operand widen_weights(const int8_t *from)
{
	return (operand)_mm256_cvtepi8_epi16(_mm_load_si128((const __m128i *)from));
}

INLINE operand push(operand taps, vec x)
{
	return (operand)_mm256_blend_epi16((__m256i)x, (__m256i)(taps << 16), 0xaa);
}

#include "kernels/generic/bands.h"
#include "kernels/generic/cepstrum.h"
#include "kernels/generic/micro.h"
#include "kernels/generic/product.h"
#include "kernels/generic/thin.h"
#include "kernels/generic/network.h"

const struct kws_frontend_kernels kws_frontend_avx2 = { compute_bands, compute_cepstrum,
							compute_micro_spectrum };
const struct kws_network_kernels kws_network_avx2 = NETWORK_KERNELS;
const struct kws_product_kernels kws_product_avx2 = PRODUCT_KERNELS;
#endif
