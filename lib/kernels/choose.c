// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which set of kernels this CPU gets. Compiled for the oldest CPU of the architecture. */
#include <string.h>

#include "kernels/kernels.h"
#include "util/error.h"

#ifdef __x86_64__
#include <cpuid.h>

/* Bits of XCR0: the registers that the operating system preserves. */
#define SAVES_YMM 0x06
#define SAVES_ZMM 0xe6

/* __builtin_cpu_supports() would bring a writable global into the library. */
static bool x86_has(unsigned int saved, unsigned int leaf7_ebx, unsigned int leaf7_ecx)
{
	unsigned int eax, ebx, ecx, edx;

	if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_OSXSAVE) || !(ecx & bit_FMA))
		return false;
	__asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
	return (eax & saved) == saved && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
	       (ebx & leaf7_ebx) == leaf7_ebx && (ecx & leaf7_ecx) == leaf7_ecx;
}

static bool has_avx2(void)
{
	return x86_has(SAVES_YMM, bit_AVX2, 0);
}

static bool has_avx512(void)
{
	return x86_has(SAVES_ZMM, bit_AVX2 | bit_AVX512F | bit_AVX512BW, 0);
}

static bool has_avx512_vnni(void)
{
	return x86_has(SAVES_ZMM, bit_AVX2 | bit_AVX512F | bit_AVX512BW, bit_AVX512VNNI);
}
#endif

#ifdef __AARCH64EL__
#include <sys/auxv.h>

static bool has_dot_product(void)
{
	return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}
#endif

#ifdef __ARMEL__
#include <sys/auxv.h>

static bool has_neon(void)
{
	return getauxval(AT_HWCAP) & HWCAP_ARM_NEON;
}
#endif

static const struct kws_kernels sets[] = {
#ifdef __x86_64__
	{ "avx512-vnni", has_avx512_vnni, &kws_frontend_avx2, &kws_network_avx512_vnni,
	  &kws_floats_avx512, &kws_product_avx512_vnni },
	{ "avx512", has_avx512, &kws_frontend_avx2, &kws_network_avx512, &kws_floats_avx512,
	  &kws_product_avx512 },
	{ "avx2", has_avx2, &kws_frontend_avx2, &kws_network_avx2, &kws_floats_avx2,
	  &kws_product_avx2 },
#endif
#ifdef __AARCH64EL__
	{ "neon-dot", has_dot_product, &kws_frontend_neon, &kws_network_neon_dot,
	  &kws_floats_generic, &kws_product_neon_dot },
	{ "neon", NULL, &kws_frontend_neon, &kws_network_neon, &kws_floats_generic,
	  &kws_product_neon },
#endif
#ifdef __ARMEL__
	{ "neon", has_neon, &kws_frontend_neon, &kws_network_neon, &kws_floats_armv7,
	  &kws_product_neon },
#endif
	{ "scalar", NULL, &kws_frontend_scalar, &kws_network_scalar, &kws_floats_generic,
	  &kws_product_baseline },
	{ "plain", NULL, &kws_frontend_plain, NULL, &kws_floats_generic, &kws_product_baseline },
};

const struct kws_kernels *kws_kernels_get(unsigned int index)
{
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		if ((!sets[i].runs_here || sets[i].runs_here()) && index-- == 0)
			return &sets[i];
	}
	return NULL;
}

const struct kws_kernels *kws_kernels_choose(struct kws_error *error)
{
	const char *name = secure_getenv(KWS_KERNELS_VARIABLE);
	const struct kws_kernels *kernels;

	for (unsigned int i = 0; (kernels = kws_kernels_get(i)); i++) {
		if (!name || !*name || strcmp(name, kernels->name) == 0)
			return kernels;
	}
	kws_error_set(error, ENOTSUP, "%s: this CPU has no kernels called '%s'; its fastest are %s",
		      KWS_KERNELS_VARIABLE, name, kws_kernels_get(0)->name);
	return NULL;
}
