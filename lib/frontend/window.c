// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The public kws_frontend: one front end on single windows. */
#include "frontend/rows.h"
#include "util/error.h"

struct kws_frontend {
	const struct kws_frontend_kind *kind;
	struct kws_rows *rows;
	int64_t first_row; /* of the previous window */
};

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
