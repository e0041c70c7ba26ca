/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The dense layers of a head, with vectors along the inputs. A part of set.h. */

/* With every window, the sums of so many rows just fit in AVX2's registers. */
#define DENSE_ROWS 3

/* A last tile that is short of rows repeats one. */
INLINE void multiply_rows(float *out, const struct kws_float_dense *layer, size_t first,
			  const float *in, int windows, size_t window_step)
{
	const size_t whole = layer->inputs / LANES * LANES, last = layer->outputs - 1;
	floats sums[DENSE_ROWS][KWS_DENSE_WINDOWS] = {};
	const float *rows[DENSE_ROWS];

	UNROLLED
	for (int r = 0; r < DENSE_ROWS; r++)
		rows[r] = layer->weights + MIN(first + r, last) * layer->row_step;
	for (size_t i = 0; i < whole; i += LANES) {
		/* The embedding has pushed the weights out of the nearer caches. */
		UNROLLED
		for (int r = 0; r < DENSE_ROWS; r++)
			__builtin_prefetch(rows[r] + DENSE_ROWS * layer->row_step + i);
		UNROLLED
		for (int w = 0; w < windows; w++) {
			floats x = *(const stored_floats *)(in + w * window_step + i);

			UNROLLED
			for (int r = 0; r < DENSE_ROWS; r++)
				sums[r][w] += *(const stored_floats *)(rows[r] + i) * x;
		}
	}
	UNROLLED
	for (int r = 0; r < DENSE_ROWS; r++) {
		UNROLLED
		for (int w = 0; w < windows; w++) {
			float sum = add_lanes(sums[r][w]);

			for (size_t i = whole; i < layer->inputs; i++)
				sum += rows[r][i] * in[w * window_step + i];
			out[w * layer->outputs + MIN(first + r, last)] = sum;
		}
	}
}

KERNEL void multiply_vector(float *out, const struct kws_float_dense *layer, const float *in)
{
	for (size_t first = 0; first < layer->outputs; first += DENSE_ROWS)
		multiply_rows(out, layer, first, in, 1, 0);
}

KERNEL void multiply_windows(float *out, const struct kws_float_dense *layer, const float *in,
			     size_t window_step)
{
	for (size_t first = 0; first < layer->outputs; first += DENSE_ROWS)
		multiply_rows(out, layer, first, in, KWS_DENSE_WINDOWS, window_step);
}
