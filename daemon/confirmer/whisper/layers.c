// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/confirmer/whisper/layers.h"

#include <math.h>
#include <string.h>

#include "util/error.h"

#define MAX_QUERIES WHOLE_BLOCKS(MAX_ROWS)
#define SPARSE_WEIGHT 3

static float *take(float **memory, size_t count)
{
	*memory += count;
	return *memory - count;
}

struct workspace *workspace_new(const struct whisper *whisper, struct kws_error *error)
{
	/* The convolutions lay out their taps there. The first has two rows for each position. */
	const size_t taps =
		MAX(2 * whisper->convolutions[0].inputs, whisper->convolutions[1].inputs);
	const size_t widest = MAX(whisper->encoder.hidden, whisper->decoder.hidden);
	const size_t hidden = MAX(KWS_WHOLE_CHUNKS(widest), MAX(taps, LEAST_HIDDEN)) * MAX_ROWS;
	const size_t plane = KWS_WHOLE_CHUNKS(whisper->width) * MAX_QUERIES;
	const size_t shares = (size_t)MAX_ROWS * MAX_QUERIES;
	const size_t floats = 6 * plane + shares + hidden + hidden / 2;
	struct workspace *workspace =
		kws_alloc(1, sizeof(*workspace) + floats * sizeof(float), error);
	float *memory;

	if (!workspace)
		return NULL;
	memory = workspace->memory;
	workspace->whisper = whisper;
	workspace->state = take(&memory, plane);
	workspace->normal = take(&memory, plane);
	workspace->keys = take(&memory, plane);
	workspace->values = take(&memory, plane);
	workspace->queries = take(&memory, plane);
	workspace->mixed = take(&memory, plane);
	workspace->shares = take(&memory, shares);
	workspace->hidden = take(&memory, hidden);
	workspace->input = (struct kws_staged_rows){ 0, memory, workspace->scales };
	return workspace;
}

void set_input(struct workspace *workspace, struct matrix in)
{
	workspace->whisper->kernels->product->stage(&workspace->input, in);
}

struct matrix normalise(struct workspace *workspace, float *at, struct norm norm, struct matrix in)
{
	const struct whisper *whisper = workspace->whisper;
	const struct matrix out = { at, in.rows, in.columns };

	whisper->kernels->floats->normalise(out, in, whisper->width, norm.gain, norm.bias);
	return out;
}

struct matrix dense(struct workspace *workspace, float *at, const struct kws_product *weights)
{
	const struct matrix out = { at, workspace->input.count, weights->outputs };

	workspace->whisper->kernels->product->multiply(out, false, weights, 0, &workspace->input);
	return out;
}

void add_dense(struct workspace *workspace, struct matrix sum, const struct kws_product *weights)
{
	workspace->whisper->kernels->product->multiply(sum, true, weights, 0, &workspace->input);
}

static struct matrix zeros(float *at, size_t rows, size_t columns)
{
	memset(at, 0, rows * columns * sizeof(float));
	return (struct matrix){ at, rows, columns };
}

/* As far as both reach. */
static void transpose(struct matrix to, struct matrix from)
{
	for (size_t row = 0; row < MIN(to.rows, from.columns); row++) {
		for (size_t column = 0; column < MIN(to.columns, from.rows); column++)
			matrix_row(to, row)[column] = matrix_row(from, column)[row];
	}
}

static void hide(struct matrix shares, const struct source *source, size_t queries)
{
	for (size_t query = 0; query < queries; query++) {
		for (size_t key = 0; key < shares.rows; key++) {
			if (source->is_hidden[query][key])
				matrix_row(shares, key)[query] = -INFINITY;
		}
	}
}

/* Here a position is a column, so that vectors run along the queries whatever a head's size is. */
void attend(struct workspace *workspace, struct matrix state, const struct attention *weights,
	    size_t heads, const struct source *source)
{
	const struct kws_float_kernels *kernels = workspace->whisper->kernels->floats;
	const size_t width = workspace->whisper->width, size = width / heads;
	const size_t dense_keys = source->keys.rows - source->sparse;
	const float scale = 1 / sqrtf(size);
	const struct matrix rows = dense(workspace, workspace->normal, &weights->query);
	const struct matrix queries = zeros(workspace->queries, width, WHOLE_BLOCKS(state.rows));
	const struct matrix mixed = zeros(workspace->mixed, width, queries.columns);

	transpose(queries, rows);
	for (size_t first = 0; first < width; first += size) {
		const struct factor keys = { source->keys.at + first, state.columns, 1 };
		const struct factor values = { source->values.at + first, 1, state.columns };
		const struct matrix shares =
			zeros(workspace->shares, source->keys.rows, queries.columns);

		for (size_t i = dense_keys * shares.columns; i < shares.rows * shares.columns; i++)
			shares.at[i] = logf(SPARSE_WEIGHT) / scale;
		kernels->multiply(shares, keys, matrix_rows(queries, first, size));
		if (source->is_hidden)
			hide(shares, source, state.rows);
		kernels->softmax(shares, scale);
		kernels->multiply(matrix_rows(mixed, first, size), values, shares);
	}
	transpose(rows, mixed);
	set_input(workspace, rows);
	add_dense(workspace, state, &weights->out);
}

void feed_forward(struct workspace *workspace, struct matrix state, const struct layer *layer)
{
	struct matrix hidden;

	set_normalised_input(workspace, layer->norm, state);
	hidden = dense(workspace, workspace->hidden, &layer->widen);
	workspace->whisper->kernels->floats->gelu(hidden);
	set_input(workspace, hidden);
	add_dense(workspace, state, &layer->narrow);
}
