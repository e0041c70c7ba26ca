/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Where the ring and the audio go, given the memory at hand and the APU's DMA
 * windows. The ring must lie in both windows, the audio in the read window.
 */
#ifndef APU_LAYOUT_H
#define APU_LAYOUT_H

#include "provision.h"
#include "regs.h"

/* A job takes at least 73 ms, so three in the ring keep the APU busy. */
#define APU_RING_ENTRIES 4
#define APU_RING_BYTES (APU_RING_ENTRIES * APU_DESC_SIZE)

/* One buffer for each entry. Firmware images pass through the same memory. */
#define APU_JOB_BYTES 32000
#define APU_AUDIO_BYTES (APU_RING_ENTRIES * APU_JOB_BYTES)

/* DMA addresses, aligned to APU_DESC_SIZE, which is also whole cache lines. */
struct apu_layout {
	u32 ring;
	u32 audio;
};

/* Returns false if no placement fits. */
bool apu_find_layout(struct apu_window memory, struct apu_window read, struct apu_window write,
		     struct apu_layout *layout);

#endif
