// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The decoder takes all spellings in one pass, so that its weights are read once: the columns are
 * the prompt and then each spelling but for its last token, and each attends to its own past only.
 */
#include "daemon/confirmer/whisper/transformer.h"

#include <math.h>
#include <string.h>

#include "daemon/confirmer/whisper/mel.h"
#include "util/error.h"

#define MAX_COLUMNS AUDIO_COLUMNS
/* Logits are made so many tokens at a time, and never all held. */
#define TOKEN_BLOCK 256
#define CACHE_LINE 64
/* A logit that is finite, since a whole block of tokens may have it. */
#define RULED_OUT (-1e4f)

_Static_assert(MAX_PROMPT_TOKENS + MAX_FORCED_TOKENS <= MAX_COLUMNS,
	       "the text must fit the buffers of the audio");

struct transformer {
	const struct whisper *whisper;
	const struct kws_float_kernels *kernels;
	float *state, *normal, *queries, *keys, *values, *hidden, *shares;
	_Alignas(CACHE_LINE) float memory[];
};

struct text {
	size_t prompt_length, count;
	struct {
		unsigned int token, position;
	} columns[MAX_COLUMNS];

	/* Each token of each spelling, and the column that predicts it. */
	size_t target_count;
	bool has_numeral;
	struct target {
		unsigned int token, column;
	} targets[MAX_FORCED_TOKENS];
};

struct transformer *transformer_new(const struct whisper *whisper,
				    const struct kws_float_kernels *kernels,
				    struct kws_error *error)
{
	/* The convolutions borrow the hidden layer for their taps, and two more for their output.
	 */
	size_t taps = CONVOLUTION_TAPS * MAX(2 * whisper->bands, whisper->width);
	size_t hidden = MAX(MAX(whisper->encoder.hidden, whisper->decoder.hidden), taps);
	size_t plane = whisper->width * MAX_COLUMNS;
	size_t floats = 5 * plane + (hidden + MAX(TOKEN_BLOCK, MAX_COLUMNS)) * MAX_COLUMNS;
	struct transformer *transformer =
		aligned_alloc(CACHE_LINE, sizeof(*transformer) + floats * sizeof(float));

	if (!transformer) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	transformer->whisper = whisper;
	transformer->kernels = kernels;
	transformer->state = transformer->memory;
	transformer->normal = transformer->state + plane;
	transformer->queries = transformer->normal + plane;
	transformer->keys = transformer->queries + plane;
	transformer->values = transformer->keys + plane;
	transformer->hidden = transformer->values + plane;
	transformer->shares = transformer->hidden + hidden * MAX_COLUMNS;
	return transformer;
}

static struct matrix zeros(float *at, size_t rows, size_t columns)
{
	memset(at, 0, rows * columns * sizeof(float));
	return (struct matrix){ at, rows, columns };
}

static void add_dense(struct transformer *transformer, struct matrix sum, struct weights weights,
		      struct matrix in)
{
	for (size_t row = 0; weights.bias && row < sum.rows; row++) {
		float *at = matrix_row(sum, row), bias = weights.bias[row];

		for (size_t column = 0; column < sum.columns; column++)
			at[column] += bias;
	}
	transformer->kernels->multiply(sum, (struct factor){ weights.weight, in.rows, 1 }, in);
}

static struct matrix dense(struct transformer *transformer, float *at, size_t rows,
			   struct weights weights, struct matrix in)
{
	struct matrix out = zeros(at, rows, in.columns);

	add_dense(transformer, out, weights, in);
	return out;
}

static struct matrix normalise(struct transformer *transformer, float *at, struct weights norm,
			       struct matrix in)
{
	struct matrix out = { at, in.rows, in.columns };

	transformer->kernels->normalise(out, in, norm.weight, norm.bias);
	return out;
}

/* A spelling's columns are adjacent, so a column's past is the prompt and those just before it. */
static void hide_all_but_the_past(struct matrix shares, const struct text *text)
{
	for (size_t query = 0; query < text->count; query++) {
		size_t first = query + text->prompt_length - text->columns[query].position;

		for (size_t key = 0; key < shares.rows; key++) {
			if (key > query || (key >= text->prompt_length && key < first))
				matrix_row(shares, key)[query] = -INFINITY;
		}
	}
}

/* Attend to @source, or with NULL to the state itself. That is @text, or with NULL the audio. */
static void attend(struct transformer *transformer, struct matrix state,
		   const struct attention *weights, size_t heads, const struct matrix *source,
		   const struct text *text)
{
	const struct kws_float_kernels *kernels = transformer->kernels;
	size_t width = state.rows, size = width / heads;
	struct matrix normal = normalise(transformer, transformer->normal, weights->norm, state);
	struct matrix from = source ? *source : normal;
	struct matrix queries =
		dense(transformer, transformer->queries, width, weights->query, normal);
	struct matrix keys = dense(transformer, transformer->keys, width, weights->key, from);
	struct matrix values = dense(transformer, transformer->values, width, weights->value, from);
	struct matrix mixed = zeros(transformer->normal, width, state.columns);

	for (size_t row = 0; row < width; row += size) {
		struct matrix shares = zeros(transformer->shares,
					     text ? text->count : AUDIO_POSITIONS, state.columns);

		kernels->multiply(shares, (struct factor){ matrix_row(keys, row), 1, keys.columns },
				  matrix_rows(queries, row, size));
		if (text)
			hide_all_but_the_past(shares, text);
		kernels->softmax(shares, 1 / sqrtf(size), NULL);
		kernels->multiply(matrix_rows(mixed, row, size),
				  (struct factor){ matrix_row(values, row), values.columns, 1 },
				  shares);
	}
	add_dense(transformer, state, weights->out, mixed);
}

static void run_layers(struct transformer *transformer, const struct stack *stack,
		       struct matrix state, const struct matrix *heard, const struct text *text)
{
	for (const struct layer *layer = stack->layers; layer < stack->layers + stack->depth;
	     layer++) {
		struct matrix normal, hidden;

		attend(transformer, state, &layer->self, stack->heads, NULL, text);
		if (heard)
			attend(transformer, state, &layer->cross, stack->heads, heard, NULL);

		normal = normalise(transformer, transformer->normal, layer->norm, state);
		hidden = dense(transformer, transformer->hidden, stack->hidden, layer->widen,
			       normal);
		transformer->kernels->gelu(hidden);
		add_dense(transformer, state, layer->narrow, hidden);
	}
}

static struct matrix convolve(struct transformer *transformer, float *at, struct weights weights,
			      struct matrix in, size_t stride)
{
	size_t count = in.columns / stride;
	struct matrix taps =
		zeros(transformer->hidden, CONVOLUTION_TAPS * in.rows, WHOLE_BLOCKS(count));
	struct matrix out;

	for (size_t row = 0; row < taps.rows; row++) {
		const float *from = matrix_row(in, row / CONVOLUTION_TAPS);
		size_t tap = row % CONVOLUTION_TAPS;

		/* The input has a zero before and after it. */
		for (size_t i = tap == 0; i < count && i * stride + tap <= in.columns; i++)
			matrix_row(taps, row)[i] = from[i * stride + tap - 1];
	}
	out = dense(transformer, at, transformer->whisper->width, weights, taps);
	transformer->kernels->gelu(out);
	return out;
}

static void add_to_column(struct matrix matrix, size_t column, const float *table, size_t entry)
{
	for (size_t row = 0; row < matrix.rows; row++)
		matrix_row(matrix, row)[column] += table[entry * matrix.rows + row];
}

void transformer_encode(struct transformer *transformer, struct matrix heard, struct matrix mel)
{
	const struct whisper *whisper = transformer->whisper;
	struct matrix state;

	state = convolve(transformer, transformer->keys, whisper->convolutions[0], mel, 1);
	state = convolve(transformer, transformer->state, whisper->convolutions[1], state, 2);
	for (size_t i = 0; i < AUDIO_POSITIONS; i++)
		add_to_column(state, i, whisper->encoder.positions, i);
	run_layers(transformer, &whisper->encoder, state, NULL, NULL);
	normalise(transformer, heard.at, whisper->encoder.norm, state);
}

static size_t add_column(struct text *text, unsigned int token, unsigned int position)
{
	text->columns[text->count].token = token;
	text->columns[text->count].position = position;
	return text->count++;
}

static void lay_out(struct text *text, const struct whisper *whisper, unsigned int language,
		    const struct spelling *spellings, size_t count)
{
	text->prompt_length = whisper->prompt_length;
	for (size_t i = 0; i < whisper->prompt_length; i++)
		add_column(text, whisper->prompt[i] + (i == 1 ? language : 0), i);

	for (const struct spelling *spelling = spellings; spelling < spellings + count;
	     spelling++) {
		size_t column = whisper->prompt_length - 1;

		for (size_t i = 0; i < spelling->length; i++) {
			text->targets[text->target_count++] =
				(struct target){ spelling->tokens[i], column };
			text->has_numeral |= whisper->is_numeral[spelling->tokens[i]];
			if (i + 1 < spelling->length)
				column = add_column(text, spelling->tokens[i],
						    whisper->prompt_length + i);
		}
	}
}

static double add_logs(double a, double b)
{
	return MAX(a, b) + log1p(exp(-fabs(a - b)));
}

static void rule_out(struct matrix logits, size_t token)
{
	for (size_t column = 0; column < logits.columns; column++)
		matrix_row(logits, token)[column] = RULED_OUT;
}

static void predict(struct transformer *transformer, struct matrix state, const struct text *text,
		    struct prediction *predictions)
{
	const struct whisper *whisper = transformer->whisper;
	double totals[MAX_COLUMNS] = {};
	float best[MAX_COLUMNS] = { 0 }, forced[ARRAY_SIZE(text->targets)] = {};

	for (size_t i = 0; i < text->count; i++)
		best[i] = -INFINITY;
	for (size_t first = 0; first < whisper->token_count; first += TOKEN_BLOCK) {
		struct weights block = { .weight = whisper->embeddings + first * whisper->width };
		size_t count = MIN(TOKEN_BLOCK, whisper->token_count - first);
		struct matrix logits = dense(transformer, transformer->shares, count, block, state);
		float sums[MAX_COLUMNS];

		for (size_t i = 0; i < text->target_count; i++) {
			const struct target *target = &text->targets[i];

			if (target->token >= first && target->token < first + count)
				forced[i] =
					matrix_row(logits, target->token - first)[target->column];
		}
		for (size_t token = 0; token < count; token++) {
			if (whisper->is_numeral[first + token] && !text->has_numeral)
				rule_out(logits, token);
			for (size_t i = 0; i < text->count; i++)
				best[i] = MAX(best[i], matrix_row(logits, token)[i]);
		}
		transformer->kernels->softmax(logits, 1, sums);
		for (size_t i = 0; i < text->count; i++)
			totals[i] = first ? add_logs(totals[i], sums[i]) : sums[i];
	}
	for (size_t i = 0; i < text->target_count; i++) {
		unsigned int column = text->targets[i].column;

		predictions[i].forced = forced[i] - totals[column];
		predictions[i].best = best[column] - totals[column];
	}
}

void transformer_force(struct transformer *transformer, struct matrix heard, unsigned int language,
		       const struct spelling *spellings, size_t count,
		       struct prediction predictions[MAX_FORCED_TOKENS])
{
	const struct whisper *whisper = transformer->whisper;
	struct text text = {};
	struct matrix state;

	lay_out(&text, whisper, language, spellings, count);
	state = zeros(transformer->state, whisper->width, WHOLE_BLOCKS(text.count));
	for (size_t i = 0; i < text.count; i++) {
		add_to_column(state, i, whisper->embeddings, text.columns[i].token);
		add_to_column(state, i, whisper->decoder.positions, text.columns[i].position);
	}
	run_layers(transformer, &whisper->decoder, state, &heard, &text);
	predict(transformer,
		normalise(transformer, transformer->normal, whisper->decoder.norm, state), &text,
		predictions);
}
