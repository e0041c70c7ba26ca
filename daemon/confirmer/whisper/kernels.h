/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The arithmetic of a transformer, in float32.
 *
 * Activations have a row for each feature and a column for each position, and vectors run along
 * the positions. So a weight is only ever broadcast, and is read where the file is mapped: nothing
 * is packed or copied, as a BLAS would for each product.
 */
#ifndef WHISPER_KERNELS_H
#define WHISPER_KERNELS_H

#include "kws.h"

/* Columns come in whole blocks. Spare ones hold finite numbers, and reach no other column. */
#define COLUMN_BLOCK 16
#define WHOLE_BLOCKS(columns) (((columns) + COLUMN_BLOCK - 1) / COLUMN_BLOCK * COLUMN_BLOCK)

struct matrix {
	float *at;
	size_t rows, columns;
};

/* The left side of a product, in any layout. The steps are in elements. */
struct factor {
	const float *at;
	size_t row_step, column_step;
};

struct kernels {
	const char *name;
	/* @sum += @left @right */
	void (*multiply)(struct matrix sum, struct factor left, struct matrix right);
	/* Layer normalisation of each column. */
	void (*normalise)(struct matrix out, struct matrix in, const float *gain,
			  const float *bias);
	void (*gelu)(struct matrix x);
	/* Softmax of each column times @scale. @log_sums, unless NULL, gets each log-sum-exp. */
	void (*softmax)(struct matrix x, float scale, float *log_sums);
};

extern const struct kernels kernels_generic, kernels_avx2, kernels_avx512;

/* The fastest for this CPU, unless KWSD_CONFIRMER_KERNELS names others. */
const struct kernels *kernels_choose(struct kws_error *error);

static inline float *matrix_row(struct matrix matrix, size_t row)
{
	return matrix.at + row * matrix.columns;
}

static inline struct matrix matrix_rows(struct matrix matrix, size_t first, size_t count)
{
	return (struct matrix){ matrix_row(matrix, first), count, matrix.columns };
}

#endif
