/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The last seconds of each channel, as rings of bytes. Channels share a ring until they first
 * differ, and one that has only been zeros has none, so a sound server's copies take no memory.
 */
#ifndef KWSD_TRACKS_H
#define KWSD_TRACKS_H

#include "kws.h"

#define TRACK_SECONDS 8
#define TRACK_BYTES (TRACK_SECONDS * sizeof(int16_t) * KWS_SAMPLE_RATE)

/* Starts as zeros. */
struct tracks {
	uint8_t *rings[KWS_MAX_CHANNELS];
};

/* Forget all audio, and hold no memory. */
void tracks_clear(struct tracks *tracks);

/* Store a block that a kws_channels_fn is given, from byte @position of the stream on. */
void tracks_write(struct tracks *tracks, uint64_t position, const int16_t *const *channels,
		  unsigned int channel_count, size_t count);

/* The ring of @channel, from 1. A byte of the stream is at its position modulo TRACK_BYTES. */
const uint8_t *tracks_get(const struct tracks *tracks, unsigned int channel);

#endif
