/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The layers of a streaming network, with vectors along the channels. A part of set.h. */

/* Sums that wait for each other would leave the multipliers idle. */
#define SEPARATE_SUMS 4

/* A last tile that is short of positions repeats one. */
INLINE void convolve_tile(float *out, const struct kws_float_convolution *layer, const float *in,
			  const floats *panel, int vectors, size_t first)
{
	struct kws_float_position positions[TILE_POSITIONS];
	floats tile[TILE_POSITIONS][KWS_PANEL_VECTORS];

	UNROLLED
	for (size_t p = 0; p < TILE_POSITIONS; p++) {
		positions[p] = layer->positions[MIN(first + p, layer->position_count - 1)];
		UNROLLED
		for (int v = 0; v < vectors; v++)
			tile[p][v] = panel[v];
	}
	for (size_t tap = 0; tap < layer->tap_count; tap++) {
		const float *from[TILE_POSITIONS];

		UNROLLED
		for (int p = 0; p < TILE_POSITIONS; p++)
			from[p] = in + positions[p].from + layer->taps[tap];
		for (size_t i = 0; i < layer->inputs; i++) {
			panel += vectors;
			UNROLLED
			for (int p = 0; p < TILE_POSITIONS; p++) {
				UNROLLED
				for (int v = 0; v < vectors; v++)
					tile[p][v] += from[p][i] * panel[v];
			}
		}
	}

	const floats slope = (floats){} + layer->slope, least = (floats){} + layer->floor;

	UNROLLED
	for (int p = 0; p < TILE_POSITIONS; p++) {
		floats *to = (floats *)(out + positions[p].to);

		UNROLLED
		for (int v = 0; v < vectors; v++)
			to[v] = larger(larger(tile[p][v], slope * tile[p][v]), least);
	}
}

KERNEL void convolve(float *out, const struct kws_float_convolution *layer, const float *in)
{
	size_t depth = 1 + layer->tap_count * layer->inputs;

	_Static_assert(KWS_PANEL_VECTORS == 3, "each width of a panel needs its branch");
	for (size_t channel = 0; channel < layer->outputs; channel += KWS_PANEL_VECTORS * LANES) {
		const floats *panel = (const floats *)(layer->packed + channel * depth);
		size_t vectors = (layer->outputs - channel) / LANES;

		for (size_t first = 0; first < layer->position_count; first += TILE_POSITIONS) {
			if (vectors >= 3)
				convolve_tile(out + channel, layer, in, panel, 3, first);
			else if (vectors == 2)
				convolve_tile(out + channel, layer, in, panel, 2, first);
			else
				convolve_tile(out + channel, layer, in, panel, 1, first);
		}
	}
}

KERNEL void pool(float *out, const float *in, const size_t others[3], size_t count)
{
	for (size_t i = 0; i < count; i += LANES) {
		floats largest = *(const floats *)(in + i);

		UNROLLED
		for (int other = 0; other < 3; other++)
			largest = larger(largest, *(const floats *)(in + i + others[other]));
		*(floats *)(out + i) = largest;
	}
}

KERNEL void multiply_vector(float *out, size_t outputs, const float *weights, const float *in,
			    size_t inputs)
{
	for (size_t row = 0; row < outputs; row++, weights += inputs) {
		floats sums[SEPARATE_SUMS] = {};
		float sum = 0;
		size_t i = 0;

		for (; i + SEPARATE_SUMS * LANES <= inputs; i += SEPARATE_SUMS * LANES) {
			UNROLLED
			for (int s = 0; s < SEPARATE_SUMS; s++)
				sums[s] += ((const floats *)(weights + i))[s] *
					   ((const floats *)(in + i))[s];
		}
		UNROLLED
		for (int s = 1; s < SEPARATE_SUMS; s++)
			sums[0] += sums[s];
		UNROLLED
		for (int lane = 0; lane < LANES; lane++)
			sum += sums[0][lane];
		for (; i < inputs; i++)
			sum += weights[i] * in[i];
		out[row] = sum;
	}
}
