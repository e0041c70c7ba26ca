// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Whisper hears worse unless seconds of silence follow the speech, but silence costs as much to
 * encode. Its rows differ only by their positions, so a few sparse ones stand for it: they skip
 * positions, and attention counts each as several. Fewer rows, or longer steps, hear worse.
 */
#include "daemon/confirmer/whisper/encoder.h"

#include <string.h>

#define POSITION_SAMPLES (KWS_SAMPLE_RATE / 50)
/* In positions. */
#define ONLY_SILENCE 60
#define DENSE_SILENCE 4
#define SPARSE_SILENCE 28
#define SPARSE_STEP 2

/* @in has @channels rows and @frames columns, with zeros around them. */
static struct matrix convolve(struct workspace *workspace, float *at,
			      const struct kws_product *weights, struct factor in, size_t channels,
			      size_t frames, size_t stride)
{
	const struct matrix taps = { workspace->hidden, frames / stride, weights->inputs };
	struct matrix out;

	memset(taps.at, 0, taps.rows * taps.columns * sizeof(float));
	for (size_t row = 0; row < taps.rows; row++) {
		for (size_t tap = row == 0; tap < CONVOLUTION_TAPS && row * stride + tap <= frames;
		     tap++) {
			const float *from = in.at + (row * stride + tap - 1) * in.column_step;

			for (size_t i = 0; i < channels; i++)
				matrix_row(taps, row)[i * CONVOLUTION_TAPS + tap] =
					from[i * in.row_step];
		}
	}
	set_input(workspace, taps);
	out = dense(workspace, at, weights);
	workspace->whisper->kernels->floats->gelu(out);
	return out;
}

static size_t count_dense_rows(const int16_t *samples, size_t count)
{
	while (count && !samples[count - 1])
		count--;
	return count ? MIN(count / POSITION_SAMPLES + DENSE_SILENCE, AUDIO_POSITIONS) :
		       ONLY_SILENCE;
}

struct heard encode(struct workspace *workspace, struct mel *mel, const int16_t *samples,
		    size_t count)
{
	const struct whisper *whisper = workspace->whisper;
	const struct stack *stack = &whisper->encoder;
	const size_t dense_rows = count_dense_rows(samples, count);
	const size_t sparse = MIN(SPARSE_SILENCE, (AUDIO_POSITIONS - dense_rows) / SPARSE_STEP);
	const size_t frames = 2 * (dense_rows + sparse);
	struct matrix state;

	state = convolve(workspace, workspace->keys, &whisper->convolutions[0],
			 mel_compute(mel, samples, count, frames), whisper->bands, frames, 1);
	state = convolve(workspace, workspace->state, &whisper->convolutions[1],
			 (struct factor){ state.at, 1, state.columns }, whisper->width, frames, 2);
	for (size_t row = 0; row < state.rows; row++) {
		const size_t position =
			row < dense_rows ? row :
					   dense_rows - 1 + (row + 1 - dense_rows) * SPARSE_STEP;

		for (size_t i = 0; i < state.columns; i++)
			matrix_row(state, row)[i] += stack->positions[position * state.columns + i];
	}

	for (const struct layer *layer = stack->layers; layer < stack->layers + stack->depth;
	     layer++) {
		struct source source = { .sparse = sparse };

		set_normalised_input(workspace, layer->self.norm, state);
		source.keys = dense(workspace, workspace->keys, &layer->self.key);
		source.values = dense(workspace, workspace->values, &layer->self.value);
		attend(workspace, state, &layer->self, stack->heads, &source);
		feed_forward(workspace, state, layer);
	}
	return (struct heard){ normalise(workspace, workspace->normal, stack->norm, state),
			       sparse };
}
