/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * From a position in a stream to the client's clock. That clock may jitter or jump between chunks,
 * and a keyword is known only some chunks after it ends, so the latest changes are remembered.
 */
#ifndef WYOMING_TIMELINE_H
#define WYOMING_TIMELINE_H

#include <stdint.h>

#define TIMELINE_CHANGES 128

/* Starts as zeros, with which a timestamp counts from the first sample. */
struct timeline {
	struct {
		uint64_t sample;
		int64_t offset_ms;
	} changes[TIMELINE_CHANGES];
	uint64_t count;
};

/* The audio from @sample on, at 16 kHz, starts at @timestamp. */
void timeline_mark(struct timeline *timeline, uint64_t sample, int64_t timestamp);
/* The timestamp at which the audio before @sample ends. */
int64_t timeline_get(const struct timeline *timeline, uint64_t sample);

#endif
