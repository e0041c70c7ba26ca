// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Makes unrounded-confirmer, whose dense layers keep their floats. Rounding to bytes magnifies the
 * last bit of every input, so only this build can be held closely to another implementation.
 */
#include <stdlib.h>
#include <string.h>

#include "daemon/confirmer/whisper/choose.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
const struct kws_kernels *__real_kernels_choose(struct kws_error *error);
const struct kws_kernels *__wrap_kernels_choose(struct kws_error *error);
/* NOLINTEND(bugprone-reserved-identifier) */

static struct kws_kernels kernels;
static float *inputs;

/* The bytes only point to the floats. */
static float *find_weights(const struct kws_product *product, size_t output)
{
	float **all = (float **)product->bytes;

	*all = *all ?: kws_floats_new(product->outputs * product->inputs, NULL);
	return *all + output * product->inputs;
}

static void pack(const struct kws_product *product, size_t output, const float *weights)
{
	memcpy(find_weights(product, output), weights, product->inputs * sizeof(float));
}

static void unpack(float *weights, const struct kws_product *product, size_t output)
{
	memcpy(weights, find_weights(product, output), product->inputs * sizeof(float));
}

static void stage(struct kws_staged_rows *rows, struct matrix from)
{
	free(inputs);
	inputs = kws_floats_new(from.rows * from.columns, NULL);
	memcpy(inputs, from.at, from.rows * from.columns * sizeof(float));
	rows->count = from.rows;
}

static void multiply(struct matrix out, bool adds, const struct kws_product *product, size_t first,
		     const struct kws_staged_rows *rows)
{
	for (size_t done = 0; done < out.columns; done += KWS_PRODUCT_CHUNK) {
		const struct kws_float_dense layer = { find_weights(product, first + done),
						       KWS_PRODUCT_CHUNK, product->inputs,
						       product->inputs };

		for (size_t row = 0; row < rows->count; row++) {
			float sums[KWS_PRODUCT_CHUNK], *to = matrix_row(out, row) + done;

			kernels.floats->multiply_vector(sums, &layer, inputs + row * layer.inputs);
			for (size_t i = 0; i < KWS_PRODUCT_CHUNK; i++)
				to[i] = sums[i] + product->biases[first + done + i] +
					(adds ? to[i] : 0);
		}
	}
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
const struct kws_kernels *__wrap_kernels_choose(struct kws_error *error)
{
	static const struct kws_product_kernels unrounded = { pack, unpack, stage, multiply };
	const struct kws_kernels *chosen = __real_kernels_choose(error);

	if (!chosen)
		return NULL;
	kernels = *chosen;
	kernels.product = &unrounded;
	return &kernels;
}
