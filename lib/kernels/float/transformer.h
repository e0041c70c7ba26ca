/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A transformer's arithmetic between its dense layers. A part of set.h. */

#define NORM_EPSILON 1e-5f

INLINE stored_floats *vector_at(struct matrix matrix, size_t row, size_t column)
{
	return (stored_floats *)(matrix_row(matrix, row) + column);
}

INLINE void multiply_tile(struct matrix sum, struct factor left, struct matrix right, size_t column,
			  int vectors)
{
	floats tile[TILE_ROWS][TILE_VECTORS];
	const float *rows[TILE_ROWS];

	/* A last tile that is short of rows repeats one. */
	UNROLLED
	for (size_t r = 0; r < TILE_ROWS; r++) {
		rows[r] = left.at + MIN(r, sum.rows - 1) * left.row_step;
		UNROLLED
		for (int v = 0; v < vectors; v++)
			tile[r][v] = vector_at(sum, MIN(r, sum.rows - 1), column)[v];
	}
	for (size_t k = 0; k < right.rows; k++) {
		const stored_floats *from = vector_at(right, k, column);

		UNROLLED
		for (int r = 0; r < TILE_ROWS; r++) {
			UNROLLED
			for (int v = 0; v < vectors; v++)
				tile[r][v] += rows[r][k * left.column_step] * from[v];
		}
	}
	UNROLLED
	for (size_t r = 0; r < TILE_ROWS; r++) {
		UNROLLED
		for (int v = 0; v < vectors; v++)
			vector_at(sum, MIN(r, sum.rows - 1), column)[v] = tile[r][v];
	}
}

KERNEL void multiply(struct matrix sum, struct factor left, struct matrix right)
{
	for (size_t row = 0; row < sum.rows; row += TILE_ROWS) {
		const struct matrix band = matrix_rows(sum, row, MIN(TILE_ROWS, sum.rows - row));
		struct factor part = left;
		size_t column = 0;

		part.at += row * left.row_step;
		for (; column + TILE_VECTORS * LANES <= sum.columns; column += TILE_VECTORS * LANES)
			multiply_tile(band, part, right, column, TILE_VECTORS);
		for (; column < sum.columns; column += LANES)
			multiply_tile(band, part, right, column, 1);
	}
}

KERNEL void normalise(struct matrix out, struct matrix in, size_t count, const float *gain,
		      const float *bias)
{
	for (size_t row = 0; row < in.rows; row++) {
		floats sums = {}, squares = {};
		float mean, variance, scale;

		for (size_t i = 0; i < in.columns; i += LANES) {
			sums += *vector_at(in, row, i);
			squares += *vector_at(in, row, i) * *vector_at(in, row, i);
		}
		mean = add_lanes(sums) / count;
		variance = add_lanes(squares) / count - mean * mean;
		scale = 1 / sqrtf(fabsf(variance) + NORM_EPSILON);
		for (size_t i = 0; i < in.columns; i += LANES)
			*vector_at(out, row, i) = (*vector_at(in, row, i) - mean) * scale *
							  *(const stored_floats *)(gain + i) +
						  *(const stored_floats *)(bias + i);
	}
}

/* For x <= 0, to 3 parts in a million. The floor keeps slow subnormal numbers out of products. */
INLINE floats exponential(floats x)
{
	/* Adding this rounds to an integer, and leaves that in the lowest bits, biased by 127. */
	const float rounder = 0x1.8p23f + 127;
	floats floored = larger(x, (floats){} - 50), rounded = floored * (float)M_LOG2E + rounder;
	floats rest = floored - (rounded - rounder) * (float)M_LN2, series = (floats){} + 1.f / 720;
	ints power = ((ints)rounded & 0xff) << 23;

	series = series * rest + 1.f / 120;
	series = series * rest + 1.f / 24;
	series = series * rest + 1.f / 6;
	series = series * rest + 1.f / 2;
	series = series * rest + 1;
	return (series * rest + 1) * (floats)power;
}

/* With the error function of Abramowitz and Stegun's 7.1.26, which is within 1.5e-7. */
KERNEL void gelu(struct matrix x)
{
	for (size_t i = 0; i < x.rows * x.columns; i += LANES) {
		stored_floats *at = vector_at(x, 0, i);
		floats size = (floats)((ints)*at & INT32_MAX);
		floats t = 1 / (1 + size * (float)(0.3275911 * M_SQRT1_2));
		floats series = t * 1.061405429f - 1.453152027f;

		series = ((series * t + 1.421413741f) * t - 0.284496736f) * t + 0.254829592f;
		*at = 0.5f * (*at + size - size * series * t * exponential(-0.5f * size * size));
	}
}

KERNEL void softmax(struct matrix x, float scale)
{
	for (size_t column = 0; column < x.columns; column += LANES) {
		floats top = *vector_at(x, 0, column), sum = {}, share;

		for (size_t row = 1; row < x.rows; row++)
			top = larger(top, *vector_at(x, row, column));
		for (size_t row = 0; row < x.rows; row++) {
			stored_floats *at = vector_at(x, row, column);

			*at = exponential((*at - top) * scale);
			sum += *at;
		}
		share = 1 / sum;
		for (size_t row = 0; row < x.rows; row++)
			*vector_at(x, row, column) *= share;
	}
}

KERNEL float add_exponentials(const float *row, size_t columns, float *largest)
{
	const stored_floats *vectors = (const stored_floats *)row;
	floats tops = vectors[0], sums = {};
	float top = row[0];

	for (size_t i = 1; i < columns / LANES; i++)
		tops = larger(tops, vectors[i]);
	for (int lane = 0; lane < LANES; lane++)
		top = MAX(top, tops[lane]);
	for (size_t i = 0; i < columns / LANES; i++)
		sums += exponential(vectors[i] - top);
	*largest = top;
	return top + logf(add_lanes(sums));
}
