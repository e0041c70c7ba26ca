// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table of front ends, and the public object that runs one on single windows. */
#include "frontend/frontend.h"

#include "frontend/dsp/mfcc.h"
#include "frontend/embedding/embedding.h"
#include "frontend/micro.h"
#include "frontend/rows.h"
#include "util/error.h"
#include "util/settings.h"

struct kws_frontend {
	const struct kws_frontend_kind *kind;
	struct kws_rows *rows;
	int64_t first_row; /* of the previous window */
};

static const struct kws_frontend_kind kinds[] = {
	{
		.id = KWS_FRONTEND_MFCC,
		.name = "mfcc",
		.columns = KWS_MFCC_COLUMNS,
		.range = KWS_MFCC_RANGE,
		.scale = KWS_MFCC_STEP / 16777216.0f,
		.zero_point = KWS_MFCC_ZERO_POINT,
	},
	{
		.id = KWS_FRONTEND_LOGMEL,
		.name = "logmel",
		.columns = KWS_BANDS,
		.range = KWS_LOGMEL_RANGE,
		.scale = 1.0f / 32,
	},
	{
		.id = KWS_FRONTEND_MICRO,
		.name = "micro",
		.columns = KWS_BANDS,
		.has_state = true,
		.scale = KWS_MICRO_SCALE,
		.zero_point = KWS_MICRO_ZERO_POINT,
	},
};

const struct kws_frontend_kind kws_embedding_frontend = {
	.id = KWS_FRONTEND_EMBEDDING,
	.name = "embedding",
	.columns = KWS_EMBEDDING_COLUMNS,
	.has_state = true,
};

const struct kws_frontend_kind *kws_frontend_find(const char *name, struct kws_error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kws_setting_is(name, kinds[i].name))
			return &kinds[i];
	}
	kws_error_set(error, EINVAL,
		      "no front end is called '%s'; there are mfcc, logmel and micro", name);
	return NULL;
}

struct kws_frontend *kws_frontend_new(const char *name, struct kws_error *error)
{
	const struct kws_frontend_kind *kind = kws_frontend_find(name, error);
	CLEANUP(free) struct kws_frontend *frontend = NULL;

	frontend = kind ? kws_alloc(1, sizeof(*frontend), error) : NULL;
	if (!frontend)
		return NULL;
	frontend->kind = kind;
	frontend->rows = kws_rows_new(kind, KWS_HOP_SAMPLES, error);
	return frontend->rows ? TAKE(frontend) : NULL;
}

void kws_frontend_free(struct kws_frontend *frontend)
{
	if (frontend)
		kws_rows_free(frontend->rows);
	free(frontend);
}

size_t kws_frontend_get_size(const struct kws_frontend *frontend)
{
	return KWS_ROWS * frontend->kind->columns;
}

void kws_frontend_compute(struct kws_frontend *frontend, const int16_t window[KWS_WINDOW_SAMPLES],
			  uint64_t advance, int8_t *features)
{
	if (advance && advance % KWS_HOP_SAMPLES == 0 && advance <= KWS_WINDOW_SAMPLES)
		frontend->first_row += advance / KWS_HOP_SAMPLES;
	else
		kws_rows_restart(frontend->rows, frontend->first_row);
	kws_rows_read(frontend->rows, frontend->first_row, KWS_ROWS, window, features);
}
