/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A dense layer of floats that computes in bytes, for the confirmer. Each output's weights have a
 * scale of their own, and so has each row of inputs, so the layer needs no calibration.
 */
#ifndef KWS_KERNELS_PRODUCT_H
#define KWS_KERNELS_PRODUCT_H

#include "kernels/float/kernels.h"

/* Inputs and outputs come in whole chunks, filled up with zeros. */
#define KWS_PRODUCT_CHUNK 32
#define KWS_WHOLE_CHUNKS(count) \
	(((count) + KWS_PRODUCT_CHUNK - 1) / KWS_PRODUCT_CHUNK * KWS_PRODUCT_CHUNK)

struct kws_product {
	size_t inputs, outputs;
	int8_t *bytes; /* aligned to a chunk, and in the order of the kernels that packed them */
	/* For each output. */
	float *scales, *weight_sums, *biases;
};

/* A value is @centre plus @scale times its element. */
struct kws_row_scale {
	float scale, centre;
};

struct kws_staged_rows {
	size_t count;
	void *elements; /* with room for an int16_t for each input */
	struct kws_row_scale *scales;
};

/* A weight or an input that is not finite makes its outputs no numbers. */
struct kws_product_kernels {
	void (*pack)(const struct kws_product *product, size_t output, const float *weights);
	void (*unpack)(float *weights, const struct kws_product *product, size_t output);
	void (*stage)(struct kws_staged_rows *rows, struct matrix inputs);
	/* Sets each row of @out, or @adds to it. Its columns are the outputs from @first on. */
	void (*multiply)(struct matrix out, bool adds, const struct kws_product *product,
			 size_t first, const struct kws_staged_rows *rows);
};

extern const struct kws_product_kernels kws_product_avx512_vnni, kws_product_avx512,
	kws_product_avx2, kws_product_neon_dot, kws_product_neon, kws_product_baseline;

#endif
