/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The layers of a streaming network, with vectors along the channels. A part of set.h. */

/* One panel's sums at some positions. */
typedef floats channel_tile[TILE_POSITIONS][KWS_PANEL_VECTORS];
/* What the weights of each of a run's products are multiplied with. */
typedef floats run_inputs[KWS_RUN_PRODUCTS][TILE_POSITIONS][KWS_MAX_RUN_INPUTS / LANES];

/* With @biases NULL, the sums start at 0. */
INLINE void start_tile(channel_tile tile, const stored_floats *biases, int vectors)
{
	UNROLLED
	for (int p = 0; p < TILE_POSITIONS; p++) {
		UNROLLED
		for (int v = 0; v < vectors; v++)
			tile[p][v] = biases ? (floats)biases[v] : (floats){};
	}
}

INLINE void accumulate(channel_tile tile, const float *const from[TILE_POSITIONS], size_t inputs,
		       const stored_floats *weights, int vectors)
{
	for (size_t i = 0; i < inputs; i++, weights += vectors) {
		UNROLLED
		for (int p = 0; p < TILE_POSITIONS; p++) {
			UNROLLED
			for (int v = 0; v < vectors; v++)
				tile[p][v] += from[p][i] * weights[v];
		}
	}
}

INLINE floats activate(floats x, float slope, float least)
{
	return larger(larger(x, slope * x), least - (floats){});
}

/* A last tile that is short of positions repeats one. */
INLINE struct kws_float_position get_position(const struct kws_float_convolution *layer,
					      size_t index)
{
	return layer->positions[MIN(index, layer->position_count - 1)];
}

INLINE void convolve_tile(float *out, const struct kws_float_convolution *layer, const float *in,
			  const stored_floats *panel, int vectors, size_t first)
{
	const float slope = layer->slope, least = layer->floor;
	channel_tile tile;

	start_tile(tile, panel, vectors);
	for (size_t tap = 0; tap < layer->tap_count; tap++) {
		const float *from[TILE_POSITIONS];

		UNROLLED
		for (int p = 0; p < TILE_POSITIONS; p++)
			from[p] = in + get_position(layer, first + p).from + layer->taps[tap];
		accumulate(tile, from, layer->inputs, panel + (1 + tap * layer->inputs) * vectors,
			   vectors);
	}
	UNROLLED
	for (int p = 0; p < TILE_POSITIONS; p++) {
		stored_floats *to = (stored_floats *)(out + get_position(layer, first + p).to);

		UNROLLED
		for (int v = 0; v < vectors; v++)
			to[v] = activate(tile[p][v], slope, least);
	}
}

INLINE void transform_inputs(run_inputs out, const struct kws_float_convolution *layer,
			     const float *in, size_t first)
{
	const size_t step = layer->taps[1], vectors = howmany(layer->inputs, LANES);

	for (int p = 0; p < TILE_POSITIONS; p++) {
		const float *from = in + get_position(layer, first + p).from;

		for (size_t v = 0; v < vectors; v++) {
			floats x[KWS_RUN_PRODUCTS];

			UNROLLED
			for (int i = 0; i < KWS_RUN_PRODUCTS; i++)
				x[i] = ((const stored_floats *)(from + i * step))[v];
			out[0][p][v] = 4 * x[0] - 5 * x[2] + x[4];
			out[1][p][v] = (x[4] - 4 * x[2]) + (x[3] - 4 * x[1]);
			out[2][p][v] = (x[4] - 4 * x[2]) - (x[3] - 4 * x[1]);
			out[3][p][v] = (x[4] - x[2]) + 2 * (x[3] - x[1]);
			out[4][p][v] = (x[4] - x[2]) - 2 * (x[3] - x[1]);
			out[5][p][v] = 4 * x[1] - 5 * x[3] + x[5];
		}
	}
}

INLINE void convolve_runs(float *out, const struct kws_float_convolution *layer, run_inputs in,
			  const stored_floats *panel, int vectors, size_t first)
{
	const float slope = layer->slope, least = layer->floor;
	const size_t step = layer->run_step;
	_Alignas(sizeof(floats)) channel_tile sums[KWS_RUN_PRODUCTS];

	for (size_t product = 0; product < KWS_RUN_PRODUCTS; product++) {
		const float *from[TILE_POSITIONS];
		channel_tile tile;

		UNROLLED
		for (int p = 0; p < TILE_POSITIONS; p++)
			from[p] = (const float *)in[product][p];
		start_tile(tile, NULL, vectors);
		accumulate(tile, from, layer->inputs,
			   panel + (1 + product * layer->inputs) * vectors, vectors);
		UNROLLED
		for (int p = 0; p < TILE_POSITIONS; p++) {
			UNROLLED
			for (int v = 0; v < vectors; v++)
				sums[product][p][v] = tile[p][v];
		}
	}
	for (int p = 0; p < TILE_POSITIONS; p++) {
		float *to = out + get_position(layer, first + p).to;

		UNROLLED
		for (int v = 0; v < vectors; v++) {
			/* Every output has the second product once, so the bias joins that. */
			floats a = sums[1][p][v] + panel[v], b = sums[2][p][v];
			floats c = sums[3][p][v], d = sums[4][p][v];
			floats y[KWS_RUN_OUTPUTS] = { (a + b) + (c + d) + sums[0][p][v],
						      (a - b) + 2 * (c - d), (a + b) + 4 * (c + d),
						      (a - b) + 8 * (c - d) + sums[5][p][v] };

			UNROLLED
			for (int i = 0; i < KWS_RUN_OUTPUTS; i++)
				((stored_floats *)(to + i * step))[v] =
					activate(y[i], slope, least);
		}
	}
}

INLINE void convolve_panel(float *out, const struct kws_float_convolution *layer, const float *in,
			   run_inputs transformed, const stored_floats *panel, int vectors,
			   size_t first)
{
	if (layer->run_step)
		convolve_runs(out, layer, transformed, panel, vectors, first);
	else
		convolve_tile(out, layer, in, panel, vectors, first);
}

KERNEL void convolve(float *out, const struct kws_float_convolution *layer, const float *in)
{
	const size_t depth = kws_float_get_depth(layer);
	_Alignas(sizeof(floats)) run_inputs transformed;

	_Static_assert(KWS_PANEL_VECTORS == 3, "each width of a panel needs its branch");
	for (size_t first = 0; first < layer->position_count; first += TILE_POSITIONS) {
		if (layer->run_step)
			transform_inputs(transformed, layer, in, first);
		for (size_t at = 0; at < layer->outputs; at += KWS_PANEL_VECTORS * LANES) {
			const stored_floats *panel =
				(const stored_floats *)(layer->packed + at * depth);
			size_t vectors = (layer->outputs - at) / LANES;

			if (vectors >= 3)
				convolve_panel(out + at, layer, in, transformed, panel, 3, first);
			else if (vectors == 2)
				convolve_panel(out + at, layer, in, transformed, panel, 2, first);
			else
				convolve_panel(out + at, layer, in, transformed, panel, 1, first);
		}
	}
}

KERNEL void pool(float *out, const float *in, const size_t others[3], size_t count)
{
	for (size_t i = 0; i < count; i += LANES) {
		floats largest = *(const stored_floats *)(in + i);

		UNROLLED
		for (int other = 0; other < 3; other++)
			largest = larger(largest, *(const stored_floats *)(in + i + others[other]));
		*(stored_floats *)(out + i) = largest;
	}
}
