// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "tracks.h"

#include <string.h>

#include "util/macros.h"

/* Never written, so it takes no memory. Were it const, it would fill the program's file. */
static uint8_t silence[TRACK_BYTES];

/* The first channel that has the ring of @channel. */
static unsigned int find_owner(uint8_t *const *rings, unsigned int channel)
{
	unsigned int owner = 0;

	while (rings[owner] != rings[channel])
		owner++;
	return owner;
}

void tracks_clear(struct tracks *tracks)
{
	for (unsigned int i = KWS_MAX_CHANNELS; i--;) {
		if (find_owner(tracks->rings, i) == i)
			free(tracks->rings[i]);
		tracks->rings[i] = NULL;
	}
}

/* Give a ring of its own to each group of channels that no longer gets the same samples. */
static void part_channels(struct tracks *tracks, const int16_t *const *channels, unsigned int count)
{
	uint8_t *before[KWS_MAX_CHANNELS];

	memcpy(before, tracks->rings, count * sizeof(*before));
	for (unsigned int i = 0; i < count; i++) {
		unsigned int twin = 0;
		void *ring;

		while (before[twin] != before[i] || channels[twin] != channels[i])
			twin++;
		if (twin < i) {
			tracks->rings[i] = tracks->rings[twin];
		} else if (before[i] ? find_owner(before, i) != i : channels[i] != NULL) {
			/* Without memory, the channel reads as zeros until there is some. */
			ring = calloc(1, TRACK_BYTES);
			tracks->rings[i] =
				ring && before[i] ? memcpy(ring, before[i], TRACK_BYTES) : ring;
		}
	}
}

static void write_ring(uint8_t *ring, uint64_t position, const uint8_t *from, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		size_t at = (position + done) % TRACK_BYTES;

		part = MIN(size - done, TRACK_BYTES - at);
		memcpy(ring + at, from ? from + done : silence, part);
	}
}

void tracks_write(struct tracks *tracks, uint64_t position, const int16_t *const *channels,
		  unsigned int channel_count, size_t count)
{
	const int16_t *sounding[KWS_MAX_CHANNELS];

	for (unsigned int i = 0; i < channel_count; i++) {
		bool zeros = !tracks->rings[i] && channels[i] &&
			     memcmp(channels[i], silence, count * sizeof(int16_t)) == 0;

		sounding[i] = zeros ? NULL : channels[i];
	}
	part_channels(tracks, sounding, channel_count);
	for (unsigned int i = 0; i < channel_count; i++) {
		if (tracks->rings[i] && find_owner(tracks->rings, i) == i)
			write_ring(tracks->rings[i], position, (const uint8_t *)channels[i],
				   count * sizeof(int16_t));
	}
}

const uint8_t *tracks_get(const struct tracks *tracks, unsigned int channel)
{
	return tracks->rings[channel - 1] ?: silence;
}
