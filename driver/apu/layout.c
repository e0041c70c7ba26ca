// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "layout.h"

/* Aligned addresses from start up to end, exclusive. Empty if end <= start. */
struct span {
	u64 start;
	u64 end;
};

static struct span narrow(struct span span, struct apu_window window)
{
	const u64 low_bits = APU_DESC_SIZE - 1;
	u64 start = (window.base + low_bits) & ~low_bits;
	u64 end = ((u64)window.limit + 1) & ~low_bits;

	if (start > span.start)
		span.start = start;
	if (end < span.end)
		span.end = end;
	return span;
}

bool apu_find_layout(struct apu_window memory, struct apu_window read, struct apu_window write,
		     struct apu_layout *layout)
{
	const struct span everything = { .start = 0, .end = 1ULL << 32 };
	struct span readable = narrow(narrow(everything, memory), read);
	struct span writable = narrow(readable, write);
	u64 ring, audio;

	if (writable.start + APU_RING_BYTES > writable.end)
		return false;

	/* The ring goes to one end of its span, to leave the most room on the other side. */
	ring = writable.start;
	audio = ring + APU_RING_BYTES;
	if (audio + APU_AUDIO_BYTES > readable.end) {
		ring = writable.end - APU_RING_BYTES;
		audio = readable.start;
		if (audio + APU_AUDIO_BYTES > ring)
			return false;
	}
	layout->ring = (u32)ring;
	layout->audio = (u32)audio;
	return true;
}
