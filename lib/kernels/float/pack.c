// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Memory in the form that the float kernels read fastest. */
#include <string.h>

#include "kernels/float/kernels.h"
#include "util/error.h"

float *kws_floats_new(size_t count, struct kws_error *error)
{
	size_t size = roundup(count * sizeof(float), KWS_FLOATS_ALIGNMENT);
	float *floats = aligned_alloc(KWS_FLOATS_ALIGNMENT, size);

	if (!floats) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	return memset(floats, 0, size);
}

/* The weight of one of a run's products, from those of the three taps, which lie @step apart. */
static float weigh_product(const float *taps, size_t step, size_t product)
{
	static const double shares[KWS_RUN_PRODUCTS][3] = {
		{ 6, 0, 0 }, { -4, -4, -4 }, { -4, 4, -4 }, { 1, 2, 4 }, { 1, -2, 4 }, { 0, 0, 24 },
	};
	const double *share = shares[product];

	return (share[0] * taps[0] + share[1] * taps[step] + share[2] * taps[2 * step]) / 24;
}

bool kws_float_pack(struct kws_float_convolution *layer, const struct kws_float_kernels *kernels,
		    size_t channels, const float *weights, const float *biases,
		    struct kws_error *error)
{
	size_t depth = kws_float_get_depth(layer), inputs = layer->inputs;
	size_t widest = KWS_PANEL_VECTORS * kernels->lanes;

	layer->packed = kws_floats_new(layer->outputs * depth, error);
	if (!layer->packed)
		return false;
	for (size_t channel = 0; channel < channels; channel++) {
		size_t first = channel - channel % widest,
		       width = MIN(widest, layer->outputs - first);
		const float *own = weights + channel * layer->tap_count * inputs;
		float *column = layer->packed + first * depth + channel % widest;

		column[0] = biases[channel];
		for (size_t i = 0; i + 1 < depth; i++)
			column[(1 + i) * width] =
				layer->run_step ?
					weigh_product(own + i % inputs, inputs, i / inputs) :
					own[i];
	}
	return true;
}
