// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The product of every set that this CPU runs, against one in double precision. */
#include <math.h>
#include <string.h>

#include "emulated-vnni.h"
#include "support.h"

#define INPUTS (3 * KWS_PRODUCT_CHUNK)
#define OUTPUTS (2 * KWS_PRODUCT_CHUNK)
#define MOST_ROWS 13

static _Alignas(KWS_PRODUCT_CHUNK) int8_t bytes[OUTPUTS * INPUTS];
static float scales[OUTPUTS], weight_sums[OUTPUTS], biases[OUTPUTS];
static const struct kws_product product = { INPUTS, OUTPUTS, bytes, scales, weight_sums, biases };

static float weights[OUTPUTS][INPUTS], inputs[MOST_ROWS][INPUTS];
static int16_t elements[MOST_ROWS][INPUTS];
static struct kws_row_scale row_scales[MOST_ROWS];

static const struct kws_product_kernels *get_kernels(unsigned int index)
{
#ifdef __x86_64__
	if (index-- == 0)
		return &emulated_vnni_product;
#endif
	return kws_kernels_get(index) ? kws_kernels_get(index)->product : NULL;
}

/* Multiples of @step from @lowest on, with both ends, so that a byte holds each but for @error. */
static void fill(float *row, int lowest, float step, float error)
{
	for (int i = 0; i < INPUTS; i++)
		row[i] = step * (lowest + 1 + rand() % 253 + (i % 2 ? error : -error));
	row[rand() % 40] = step * lowest;
	row[40 + rand() % 40] = step * (lowest + 254);
}

static void fill_all(float error)
{
	srand(1);
	for (int i = 0; i < OUTPUTS; i++) {
		fill(weights[i], -127, 0.001f * (1 + i), error);
		biases[i] = i - 20;
	}
	for (int i = 0; i < MOST_ROWS; i++)
		fill(inputs[i], -21 * i, 0.01f * (1 + i), error);
}

static void run(const struct kws_product_kernels *kernels, struct matrix out, bool adds)
{
	struct kws_staged_rows rows = { 0, elements, row_scales };

	for (int i = 0; i < OUTPUTS; i++)
		kernels->pack(&product, i, weights[i]);
	kernels->stage(&rows, (struct matrix){ inputs[0], out.rows, INPUTS });
	kernels->multiply(out, adds, &product, OUTPUTS - out.columns, &rows);
}

static void check(const struct kws_product_kernels *kernels, size_t rows, size_t columns, bool adds)
{
	float values[MOST_ROWS * OUTPUTS + 1], row[INPUTS];

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		values[i] = 7;
	fill_all(0.45f);
	run(kernels, (struct matrix){ values, rows, columns }, adds);
	assert_true(values[rows * columns] == 7);

	fill_all(0);
	for (size_t i = 0; i < rows * columns; i++) {
		const size_t output = OUTPUTS - columns + i % columns;
		double sum = biases[output] + 7 * adds;

		for (int k = 0; k < INPUTS; k++)
			sum += (double)weights[output][k] * inputs[i / columns][k];
		/* The largest product is 270, and one step of it is 1. */
		assert_true(fabs(values[i] - sum) < 0.002);
	}
	kernels->unpack(row, &product, rows);
	for (int k = 0; k < INPUTS; k++)
		assert_true(fabsf(row[k] - weights[rows][k]) < 1e-6);
}

static void test_each_value_takes_its_nearest_byte(void **state)
{
	for (unsigned int i = 0; get_kernels(i); i++) {
		for (size_t rows = 1; rows <= MOST_ROWS; rows++) {
			check(get_kernels(i), rows, OUTPUTS, false);
			check(get_kernels(i), rows, KWS_PRODUCT_CHUNK, true);
		}
	}
}

static void test_zeros_and_what_is_not_finite(void **state)
{
	for (unsigned int i = 0; get_kernels(i); i++) {
		float values[4][OUTPUTS];

		fill_all(0);
		memset(inputs[0], 0, sizeof(inputs[0]));
		memset(weights[0], 0, sizeof(weights[0]));
		inputs[2][5] = weights[2][70] = NAN;
		inputs[3][70] = weights[3][5] = -INFINITY;
		run(get_kernels(i), (struct matrix){ values[0], 4, OUTPUTS }, false);
		assert_true(values[0][1] == biases[1] && values[1][0] == biases[0]);
		assert_true(isfinite(values[1][1]));
		assert_true(isnan(values[2][1]) && isnan(values[3][1]));
		assert_true(isnan(values[1][2]) && isnan(values[1][3]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_value_takes_its_nearest_byte),
		cmocka_unit_test(test_zeros_and_what_is_not_finite),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
