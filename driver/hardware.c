// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Whether the APU is at rest, working or stuck, and its soft reset. This file
 * knows the registers, and nothing of the driver's state.
 *
 * A timeout counts from the last frame that the engine finished, so it suits
 * any clock: at 24 MHz the longest stretch without one is 70 ms.
 */
#include <linux/delay.h>
#include <linux/iopoll.h>
#include <linux/moduleparam.h>

#include "hardware.h"

#define APU_RESET_TIMEOUT_US 100000
/* Even a job that keeps moving must end within this many timeouts. */
#define APU_JOB_MAX_TIMEOUTS 10
/* The APU is dead if it stays busy, with no progress, for this many timeouts. */
#define APU_REST_TIMEOUTS 5

#define APU_IRQ_USED (APU_IRQ_RING | APU_IRQ_HIT | APU_IRQ_ERROR | APU_IRQ_OVERRUN)

static unsigned int job_timeout_ms = 1000;
module_param(job_timeout_ms, uint, 0644);
MODULE_PARM_DESC(job_timeout_ms,
		 "How long a job may make no progress (200 to 60000, default 1000)");

void apu_progress_restart(struct apu_progress *progress)
{
	progress->started = ktime_get();
	progress->moved = progress->started;
}

bool apu_progress_has_stalled(struct apu *apu, struct apu_progress *progress, unsigned int jobs,
			      unsigned int timeouts)
{
	unsigned int timeout = clamp(READ_ONCE(job_timeout_ms), 200U, 60000U);
	/* Before the read, so that time which this thread loses does not count against the APU. */
	ktime_t now = ktime_get();
	u32 frames = apu_read(apu, APU_KWS_FRAME_COUNT);

	if (frames != progress->frames) {
		progress->frames = frames;
		progress->moved = ktime_get();
	}
	/* A saturated count would hide progress. */
	if (frames == U32_MAX)
		apu_write(apu, APU_PERF_CONTROL, APU_PERF_CLEAR_COUNTERS);

	return ktime_ms_delta(now, progress->moved) >= timeouts * timeout ||
	       ktime_ms_delta(now, progress->started) >= jobs * APU_JOB_MAX_TIMEOUTS * timeout;
}

bool apu_is_at_rest(struct apu *apu)
{
	u32 ring = apu_read(apu, APU_RING_STATUS);

	/* An active ring with entries left is only between jobs. */
	if (ring & APU_RING_ACTIVE && !(ring & APU_RING_EMPTY))
		return false;
	return apu_read(apu, APU_STATUS) & APU_STATUS_IDLE;
}

bool apu_wait_for_rest(struct apu *apu)
{
	struct apu_progress progress = {};

	lockdep_assert_not_held(&apu->lock);
	apu_progress_restart(&progress);
	while (!apu_progress_has_stalled(apu, &progress, APU_RING_ENTRIES - 1, APU_REST_TIMEOUTS)) {
		if (apu_is_at_rest(apu))
			return true;
		/* A stalled ring lets go only when it has nothing left to do. */
		if (apu_read(apu, APU_RING_STATUS) & APU_RING_STALLED)
			apu_write(apu, APU_RING_TAIL, apu_read(apu, APU_RING_HEAD) & 0xff);
		msleep(20);
	}
	return apu_is_at_rest(apu);
}

static bool apu_settles(struct apu *apu)
{
	bool at_rest;

	return !read_poll_timeout(apu_is_at_rest, at_rest, at_rest, 100, APU_RESET_TIMEOUT_US,
				  false, apu);
}

bool apu_soft_reset(struct apu *apu)
{
	lockdep_assert_held(&apu->lock);
	if (!apu_settles(apu))
		return false;
	apu_write(apu, APU_COMMAND, APU_COMMAND_SOFT_RESET);
	if (!apu_settles(apu))
		return false;
	apu_write(apu, APU_ERROR_STATUS, APU_ERROR_VALID);
	apu_write(apu, APU_IRQ_STATE, APU_IRQ_USED);
	apu_write(apu, APU_DMA_TIMEOUT, APU_DMA_TIMEOUT_CYCLES);
	return true;
}
