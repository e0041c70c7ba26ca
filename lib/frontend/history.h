/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A stream's latest samples, and its clock. A position counts samples from the start of the stream.
 * What lies before the start, at negative positions, reads as silence.
 */
#ifndef KWS_FRONTEND_HISTORY_H
#define KWS_FRONTEND_HISTORY_H

#include "kws.h"

#define KWS_NO_END INT64_MAX

struct kws_history {
	int64_t position; /* of the next sample */
	int64_t end;	  /* KWS_NO_END until the stream ends; only silence follows it */
	size_t kept;	  /* so many samples before the position can be read */
	size_t used;
	int16_t *samples;
};

void kws_history_restart(struct kws_history *history);
void kws_history_clear(struct kws_history *history);

/* Keep at least @count samples from now on. */
int kws_history_reserve(struct kws_history *history, size_t count, struct kws_error *error);

/* Takes at most one step. With @samples NULL, it takes silence. */
void kws_history_append(struct kws_history *history, const int16_t *samples, size_t count);

/* The samples from @position to the latest, valid until the history changes. */
const int16_t *kws_history_get(const struct kws_history *history, int64_t position);

/* The mean square of one sample or more. */
double kws_get_power(const int16_t *samples, size_t count);

/* The RMS of the loudest step in the second before @position, in dBFS. */
double kws_history_get_level(const struct kws_history *history, int64_t position);

#endif
