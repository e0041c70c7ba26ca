/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the APU's clock must be for each use. The cycle counts come from a
 * simulation of its logic, and do not depend on the audio.
 */
#ifndef APU_TIMING_H
#define APU_TIMING_H

#include "types.h"

/* A job, from fetching its descriptor to its interrupt. */
#define APU_JOB_CYCLES 5224000
/* The engine takes no input for this long at the end of each window. */
#define APU_DEAF_CYCLES 1680000
/* Meanwhile the input waits in the APU's queue and in that of I2S. */
#define APU_INPUT_WORDS (64 + 128)

/*
 * The least clock, in Hz, at which those queues never fill; full queues hang
 * the APU. A stereo frame is one word of 16-bit samples, or two of 24-bit ones.
 */
static inline u32 apu_listening_clock(u32 rate, u32 bits)
{
	return APU_DEAF_CYCLES / APU_INPUT_WORDS * rate * (bits > 16 ? 2 : 1);
}

#endif
