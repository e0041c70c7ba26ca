/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The recent past of the conditioned audio, and the readers that OpenAudio connects to it. */
#ifndef KWSD_TAP_H
#define KWSD_TAP_H

#include <systemd/sd-event.h>

#include "kws.h"

#define TAP_MAX_LEAD_MS 4000
#define TAP_MAX_READERS 64
#define TAP_MAX_READERS_A_CLIENT 4

struct tap;

/* A reader has come or gone. One that started @at_event shows when a keyword was said. */
typedef void (*tap_change_fn)(bool at_event, void *userdata);

struct tap *tap_new(sd_event *loop, tap_change_fn on_change, void *userdata,
		    struct kws_error *error);
void tap_free(struct tap *tap);

/* Keep what a kws_channels_fn is given. It reaches the readers with the next tap_flush(). */
void tap_write(struct tap *tap, const int16_t *const *channels, unsigned int channel_count,
	       size_t count);
void tap_flush(struct tap *tap);

/* Remember an event's sample and channel. Sequence numbers count up from 1. */
void tap_mark(struct tap *tap, uint64_t sequence, const struct kws_event *event);

/*
 * The channel for readers that start without an event. It is that of the latest event until that
 * falls silent, and otherwise the one that was last suggested.
 */
unsigned int tap_get_channel(const struct tap *tap);
void tap_suggest_channel(struct tap *tap, unsigned int channel);

/* The position of the oldest sample that is stored. */
uint64_t tap_get_oldest(const struct tap *tap);
/* Copy up to @count stored samples of @channel from position @first on. Returns how many. */
size_t tap_copy(const struct tap *tap, unsigned int channel, uint64_t first, int16_t *samples,
		size_t count);

/* Forget the past and end every stream: in order, or as cut off if audio was @lost. */
void tap_break(struct tap *tap, bool lost);

/*
 * Return a descriptor that starts @lead_ms before an event, on its channel, or with @sequence 0
 * now. The position of its first sample goes in *@start. Errors are EINVAL, ESTALE and EDQUOT.
 */
int tap_open(struct tap *tap, const char *client, uint64_t sequence, unsigned int lead_ms,
	     uint64_t *start, struct kws_error *error);

unsigned int tap_get_reader_count(const struct tap *tap);
/* How many of those started at an event. */
unsigned int tap_get_event_reader_count(const struct tap *tap);
/* How many readers have been cut off for falling behind. */
uint64_t tap_get_cut_count(const struct tap *tap);

#endif
