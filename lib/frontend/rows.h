/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One front end on one stream: samples in, rows of features out. Row i is made of the frame that
 * starts at sample i * hop. A row is computed when it is first read, and then kept for later
 * readers, so windows that are skipped cost nothing and models share the rest.
 *
 * A front end with state must be read without holes, in order; after that, in any order.
 */
#ifndef KWS_FRONTEND_ROWS_H
#define KWS_FRONTEND_ROWS_H

#include "frontend/frontend.h"

struct kws_rows;

/* Only "micro" takes another @hop than KWS_HOP_SAMPLES. */
struct kws_rows *kws_rows_new(const struct kws_frontend_kind *kind, unsigned int hop,
			      struct kws_error *error);
void kws_rows_free(struct kws_rows *rows);

/* Forget all rows and state. With state, the rows before @first are then those of silence. */
void kws_rows_restart(struct kws_rows *rows, int64_t first);

/*
 * Write up to KWS_ROWS rows. @samples starts at the frame of row @first. "mfcc" scales its rows by
 * the peak of their window, so it gives only whole windows.
 */
void kws_rows_read(struct kws_rows *rows, int64_t first, unsigned int count, const int16_t *samples,
		   int8_t *features);

#endif
