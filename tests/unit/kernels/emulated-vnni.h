/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TESTS_UNIT_KERNELS_EMULATED_VNNI_H
#define TESTS_UNIT_KERNELS_EMULATED_VNNI_H

#include "kernels/kernels.h"

/* Only on x86-64. */
extern const struct kws_network_kernels emulated_avx512_vnni;
extern const struct kws_product_kernels emulated_vnni_product;

#endif
