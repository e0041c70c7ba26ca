// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The AVX-512 kernels' own source over SIMDe's intrinsics, since QEMU does not emulate AVX-512. */
#ifdef __x86_64__
#include "emulated-vnni.h"

#define SIMDE_NO_INLINE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* SIMDe 0.7.4 lacks this one. */
#ifndef _mm512_cvtepi8_epi32
typedef int8_t sixteen_bytes __attribute__((vector_size(16)));
// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define _mm512_cvtepi8_epi32(x) __builtin_convertvector((sixteen_bytes)(x), vec)
#endif

/* The instruction wraps, but SIMDe adds signed bytes, whose overflow is undefined. */
typedef uint8_t all_bytes __attribute__((vector_size(64)));
#undef _mm512_mask_add_epi8
// NOLINTNEXTLINE(bugprone-reserved-identifier)
#define _mm512_mask_add_epi8(rest, mask, a, b) \
	_mm512_mask_mov_epi8(rest, mask, (__m512i)((all_bytes)(a) + (all_bytes)(b)))

#define KWS_EMULATED_INTRINSICS
#define kws_network_avx512_vnni emulated_avx512_vnni
#define kws_product_avx512_vnni emulated_vnni_product
#include "kernels/avx512-vnni.c" // NOLINT(bugprone-suspicious-include)
#endif
