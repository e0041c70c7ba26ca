/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The steps that Whisper's encoder and decoder share. A state has a row for each position. Nothing
 * is allocated as they run.
 */
#ifndef WHISPER_LAYERS_H
#define WHISPER_LAYERS_H

#include "daemon/confirmer/whisper/model.h"

#define MAX_ROWS AUDIO_POSITIONS
/* The hidden layer has room for at least so many columns. */
#define LEAST_HIDDEN 512

struct workspace {
	const struct whisper *whisper;
	struct kws_staged_rows input; /* of the next dense layer */
	/* Each has MAX_ROWS of the model's width. @keys and @values are one stretch. */
	float *state, *normal, *keys, *values, *queries, *mixed;
	float *hidden, *shares;
	struct kws_row_scale scales[2 * MAX_ROWS];
	float memory[];
};

/* What a state attends to. */
struct source {
	struct matrix keys, values;
	size_t sparse; /* so many of the last rows count as several, as encoder.c explains */
	/* NULL, or for each row of the state the keys that it may not see. */
	bool (*is_hidden)[MAX_ROWS];
};

/* Release it with free(). */
struct workspace *workspace_new(const struct whisper *whisper, struct kws_error *error);

static inline struct matrix state_at(const struct workspace *workspace, float *at, size_t rows)
{
	return (struct matrix){ at, rows, KWS_WHOLE_CHUNKS(workspace->whisper->width) };
}

void set_input(struct workspace *workspace, struct matrix in);
struct matrix normalise(struct workspace *workspace, float *at, struct norm norm, struct matrix in);
/* These three take the input that was last set. */
struct matrix dense(struct workspace *workspace, float *at, const struct kws_product *weights);
void add_dense(struct workspace *workspace, struct matrix sum, const struct kws_product *weights);
void attend(struct workspace *workspace, struct matrix state, const struct attention *weights,
	    size_t heads, const struct source *source);

void feed_forward(struct workspace *workspace, struct matrix state, const struct layer *layer);

static inline void set_normalised_input(struct workspace *workspace, struct norm norm,
					struct matrix in)
{
	set_input(workspace, normalise(workspace, workspace->normal, norm, in));
}

#endif
