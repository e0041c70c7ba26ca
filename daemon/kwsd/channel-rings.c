// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "channel-rings.h"

#include <string.h>

#include "util/macros.h"

/* Never written, so it takes no memory. Were it const, it would fill the program's file. */
static uint8_t silence[RING_BYTES];

/* The first channel that has the ring of @channel. */
static unsigned int find_owner(uint8_t *const *rings, unsigned int channel)
{
	unsigned int owner = 0;

	while (rings[owner] != rings[channel])
		owner++;
	return owner;
}

void channel_rings_clear(struct channel_rings *rings)
{
	for (unsigned int i = KWS_MAX_CHANNELS; i--;) {
		if (find_owner(rings->of_channel, i) == i)
			free(rings->of_channel[i]);
		rings->of_channel[i] = NULL;
	}
}

/* Give a ring of its own to each group of channels that no longer gets the same samples. */
static void part_channels(struct channel_rings *rings, const int16_t *const *channels,
			  unsigned int count)
{
	uint8_t *before[KWS_MAX_CHANNELS];

	memcpy(before, rings->of_channel, count * sizeof(*before));
	for (unsigned int i = 0; i < count; i++) {
		unsigned int twin = 0;
		void *ring;

		while (before[twin] != before[i] || channels[twin] != channels[i])
			twin++;
		if (twin < i) {
			rings->of_channel[i] = rings->of_channel[twin];
		} else if (before[i] ? find_owner(before, i) != i : channels[i] != NULL) {
			/* Without memory, the channel reads as zeros until there is some. */
			ring = calloc(1, RING_BYTES);
			rings->of_channel[i] =
				ring && before[i] ? memcpy(ring, before[i], RING_BYTES) : ring;
		}
	}
}

static void write_ring(uint8_t *ring, uint64_t position, const uint8_t *from, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		size_t at = (position + done) % RING_BYTES;

		part = MIN(size - done, RING_BYTES - at);
		memcpy(ring + at, from ? from + done : silence, part);
	}
}

void channel_rings_write(struct channel_rings *rings, uint64_t position,
			 const int16_t *const *channels, unsigned int channel_count, size_t count)
{
	const int16_t *sounding[KWS_MAX_CHANNELS];

	for (unsigned int i = 0; i < channel_count; i++) {
		bool zeros = !rings->of_channel[i] && channels[i] &&
			     memcmp(channels[i], silence, count * sizeof(int16_t)) == 0;

		sounding[i] = zeros ? NULL : channels[i];
	}
	part_channels(rings, sounding, channel_count);
	for (unsigned int i = 0; i < channel_count; i++) {
		if (rings->of_channel[i] && find_owner(rings->of_channel, i) == i)
			write_ring(rings->of_channel[i], position, (const uint8_t *)channels[i],
				   count * sizeof(int16_t));
	}
}

const uint8_t *channel_rings_get(const struct channel_rings *rings, unsigned int channel)
{
	return rings->of_channel[channel - 1] ?: silence;
}
