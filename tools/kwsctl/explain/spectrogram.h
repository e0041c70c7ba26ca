/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The log-mel rows that the phoneme model hears, as an image. */
#ifndef KWSCTL_EXPLAIN_SPECTROGRAM_H
#define KWSCTL_EXPLAIN_SPECTROGRAM_H

#include "kws.h"

/*
 * A PNG file with a column for each row, and the lowest band at the bottom. It needs the samples
 * of one row at least. Release it with free().
 */
void *spectrogram_new(const int16_t *samples, size_t count, size_t *size, struct kws_error *error);

#endif
