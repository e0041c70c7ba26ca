// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Bringing the APU to rest for system sleep, shutdown or an unbind, and back after sleep. */
#include <linux/interrupt.h>
#include <linux/pm.h>

#include "client.h"
#include "clock.h"
#include "firmware.h"
#include "hardware.h"
#include "job.h"
#include "listen.h"
#include "power.h"
#include "state.h"
#include "watchdog.h"

/* Returns whether the APU may still be at work on the ring. */
static bool apu_stop_feeding(struct apu *apu)
{
	bool in_use;

	guard(mutex)(&apu->lock);
	in_use = apu->mode == APU_MODE_JOBS || apu->state == RETROSOC_APU_STATE_RECOVERING;
	apu->suspended_listening = apu->mode == APU_MODE_LISTEN;
	apu_switch_off(apu);
	apu_jobs_take_back(apu, false);
	return in_use;
}

/*
 * Afterwards the APU is reset, dead or still listening, and does not interrupt.
 * Jobs that have not ended are on the waiting list.
 */
static void apu_pause(struct apu *apu)
{
	bool in_use;

	lockdep_assert_held(&apu->control);
	apu_watchdog_stop(apu);
	in_use = apu_stop_feeding(apu);
	synchronize_irq(apu->irq);
	if (!in_use)
		return;
	apu_wait_for_rest(apu);

	guard(mutex)(&apu->lock);
	if (apu_reset(apu) && apu->state == RETROSOC_APU_STATE_RECOVERING)
		apu_recovered(apu);
}

void apu_shut_down(struct apu *apu)
{
	guard(mutex)(&apu->control);
	scoped_guard(mutex, &apu->lock) {
		if (apu->mode == APU_MODE_LISTEN && apu_listen_wind_down(apu) == -EBUSY)
			dev_notice(apu->dev, "I2S still runs, so the APU is left listening\n");
	}
	apu_pause(apu);

	/* One step, so that read() gives every job's event before its ENODEV. */
	guard(mutex)(&apu->lock);
	apu_jobs_fail(apu, -ENODEV);
	WRITE_ONCE(apu->gone, true);
	apu_wake_clients(apu);
	apu_clock_release(apu);
}

static int apu_suspend(struct device *dev)
{
	struct apu *apu = dev_get_drvdata(dev);

	guard(mutex)(&apu->control);
	apu_pause(apu);
	return 0;
}

/* Returns whether the APU needs bringing up: it may have lost power, and with it its images. */
static bool apu_unpause(struct apu *apu)
{
	guard(mutex)(&apu->lock);
	apu->paused = false;
	if (apu->suspended_listening && apu_listen_resume(apu))
		return false;
	return apu->state == RETROSOC_APU_STATE_READY;
}

static int apu_resume(struct device *dev)
{
	struct apu *apu = dev_get_drvdata(dev);

	guard(mutex)(&apu->control);
	if (apu_unpause(apu))
		apu_bring_up(apu);
	return 0;
}

const struct dev_pm_ops apu_pm_operations = { SYSTEM_SLEEP_PM_OPS(apu_suspend, apu_resume) };
