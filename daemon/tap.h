/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The recent past of the conditioned audio, and the readers that OpenAudio connects to it. */
#ifndef KWSD_TAP_H
#define KWSD_TAP_H

#include <systemd/sd-event.h>

#include "kws.h"

#define TAP_HISTORY_SECONDS 8
#define TAP_MAX_LEAD_MS 4000
#define TAP_MAX_READERS 64
#define TAP_MAX_READERS_A_CLIENT 4

struct tap;

/* @on_change is called when the number of readers has changed. */
struct tap *tap_new(sd_event *loop, void (*on_change)(void *userdata), void *userdata,
		    struct kws_error *error);
void tap_free(struct tap *tap);

/* Keep a block of audio. It reaches the readers with the next tap_flush(). */
void tap_write(struct tap *tap, const int16_t *samples, size_t count);
void tap_flush(struct tap *tap);

/* Remember an event's sample. Sequence numbers count up from 1. */
void tap_mark(struct tap *tap, uint64_t sequence, uint64_t sample);

/* Forget the past and end every stream: in order, or as cut off if audio was @lost. */
void tap_break(struct tap *tap, bool lost);

/*
 * Return a descriptor that starts @lead_ms before an event or, with @sequence 0, now. The position
 * of its first sample goes in *@start. Errors are EINVAL, ESTALE and EDQUOT.
 */
int tap_open(struct tap *tap, const char *client, uint64_t sequence, unsigned int lead_ms,
	     uint64_t *start, struct kws_error *error);

unsigned int tap_get_reader_count(const struct tap *tap);
/* How many readers have been cut off for falling behind. */
uint64_t tap_get_cut_count(const struct tap *tap);

#endif
