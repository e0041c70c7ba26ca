/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Kernels in float32, for the confirmer and for openWakeWord's models. Unlike the integer ones,
 * the sets differ in the last bits of their results.
 *
 * In attention, vectors run along the columns of a matrix and the other side is only ever
 * broadcast, so nothing is packed or copied, as a BLAS would for each product.
 *
 * A streaming network has too few positions for that. Its weights are packed once, and vectors run
 * along the output channels.
 */
#ifndef KWS_KERNELS_FLOAT_KERNELS_H
#define KWS_KERNELS_FLOAT_KERNELS_H

#include "frontend/dsp/frame.h"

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

/* Output channels are computed in panels of so many vectors. The last panel may be narrower. */
#define KWS_PANEL_VECTORS 3
#define KWS_MAX_TAPS 9

/* Where one position's input and output start, in elements. */
struct kws_float_position {
	uint32_t from, to;
};

/*
 * With three taps in a line, so many neighbouring outputs along that line are a run. Winograd's
 * F(4, 3) computes one with 6 products in place of 12, but its weights take twice the room.
 */
#define KWS_RUN_OUTPUTS 4
#define KWS_RUN_PRODUCTS 6
#define KWS_MAX_RUN_INPUTS 96

/* Each output is max(x, @slope * x, @floor), where x is its bias plus its products. */
struct kws_float_convolution {
	/* For each panel: its biases, and then its weights for each input of each tap or product.
	 */
	float *packed;
	size_t outputs; /* in whole vectors */
	size_t inputs, tap_count;
	uint32_t taps[KWS_MAX_TAPS]; /* where each starts, from a position's input */
	/* Unless it is 0, each position starts a run, whose outputs lie so far apart. */
	size_t run_step;
	struct kws_float_position *positions;
	size_t position_count;
	float slope, floor;
};

#define KWS_DENSE_WINDOWS 4

/* A row of weights for each output. Each starts @row_step after the one before. */
struct kws_float_dense {
	const float *weights;
	size_t outputs, inputs, row_step;
};

/* Frames are transformed so many at a time. A kws_frames holds one value of each. */
#define KWS_FRAMES_AT_ONCE 8
typedef float kws_frames __attribute__((vector_size(4 * KWS_FRAMES_AT_ONCE), aligned(4)));

/* exp(-2 pi i k / KWS_FFT_POINTS), for k below half of that. */
struct kws_twiddle {
	float real, imaginary;
};

struct kws_float_kernels {
	const char *name;
	size_t lanes; /* in a vector */

	/* @sum += @left @right */
	void (*multiply)(struct matrix sum, struct factor left, struct matrix right);
	/* Layer normalisation of the first @count in each row. The others are 0, as is their @bias.
	 */
	void (*normalise)(struct matrix out, struct matrix in, size_t count, const float *gain,
			  const float *bias);
	void (*gelu)(struct matrix x);
	/* Softmax of each column times @scale. */
	void (*softmax)(struct matrix x, float scale);
	/* The log-sum-exp of a row, and the @largest in it. */
	float (*add_exponentials)(const float *row, size_t columns, float *largest);

	void (*convolve)(float *out, const struct kws_float_convolution *layer, const float *in);
	/* The largest of the @count values at @in and at each of three @others from there. */
	void (*pool)(float *out, const float *in, const size_t others[3], size_t count);
	void (*multiply_vector)(float *out, const struct kws_float_dense *layer, const float *in);
	/* The same for each window of @in, with one reading of the weights. Their outputs follow.
	 */
	void (*multiply_windows)(float *out, const struct kws_float_dense *layer, const float *in,
				 size_t window_step);
	/* The first @bins of each frame's power spectrum, up to half of them. It uses up @frames.
	 */
	void (*power_spectra)(kws_frames *power, size_t bins, kws_frames frames[KWS_FFT_POINTS],
			      const struct kws_twiddle *twiddles);
};

extern const struct kws_float_kernels kws_floats_generic, kws_floats_armv7, kws_floats_avx2,
	kws_floats_avx512;

#define KWS_FLOATS_ALIGNMENT 64 /* a cache line */

/* Zeros, aligned so that the kernels are fastest. Release them with free(). */
float *kws_floats_new(size_t count, struct kws_error *error);

/* Allocates and fills in @layer's packed weights. @weights is [@channels][tap][input]. */
bool kws_float_pack(struct kws_float_convolution *layer, const struct kws_float_kernels *kernels,
		    size_t channels, const float *weights, const float *biases,
		    struct kws_error *error);

/* The packed floats of one output channel. */
static inline size_t kws_float_get_depth(const struct kws_float_convolution *layer)
{
	return 1 + (layer->run_step ? KWS_RUN_PRODUCTS : layer->tap_count) * layer->inputs;
}

static inline float *matrix_row(struct matrix matrix, size_t row)
{
	return matrix.at + row * matrix.columns;
}

static inline struct matrix matrix_rows(struct matrix matrix, size_t first, size_t count)
{
	return (struct matrix){ matrix_row(matrix, first), count, matrix.columns };
}

#endif
