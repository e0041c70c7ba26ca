/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The last seconds of each channel, as rings of bytes. Channels share a ring until they first
 * differ, and one that has only been zeros has none, so a sound server's copies take no memory.
 */
#ifndef KWSD_CHANNEL_RINGS_H
#define KWSD_CHANNEL_RINGS_H

#include "kws.h"

#define RING_SECONDS 8
#define RING_BYTES (RING_SECONDS * sizeof(int16_t) * KWS_SAMPLE_RATE)

/* Starts as zeros. */
struct channel_rings {
	uint8_t *of_channel[KWS_MAX_CHANNELS];
};

/* Forget all audio, and hold no memory. */
void channel_rings_clear(struct channel_rings *rings);

/* Store a block that a kws_channels_fn is given, from byte @position of the stream on. */
void channel_rings_write(struct channel_rings *rings, uint64_t position,
			 const int16_t *const *channels, unsigned int channel_count, size_t count);

/* The ring of @channel, from 1. A byte of the stream is at its position modulo RING_BYTES. */
const uint8_t *channel_rings_get(const struct channel_rings *rings, unsigned int channel);

#endif
