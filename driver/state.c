// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The device's state, which changes only here: each change settles the jobs,
 * and is logged and announced.
 *
 * Recovery is the same for every fault that has one: mask the interrupt, take
 * the jobs back, and leave the wait for rest and the reset to the watchdog.
 */
#include "client.h"
#include "clock.h"
#include "hardware.h"
#include "job.h"
#include "netlink.h"
#include "state.h"

#define APU_WATCHDOG_MS 100

int apu_check_usable(struct apu *apu)
{
	lockdep_assert_held(&apu->lock);
	if (apu->gone)
		return -ENODEV;
	if (apu->state == RETROSOC_APU_STATE_DEAD)
		return -EIO;
	if (apu->state == RETROSOC_APU_STATE_UNPROVISIONED)
		return -ENXIO;
	return 0;
}

enum retrosoc_apu_fault apu_fault_of_code(u32 code)
{
	switch (code) {
	case APU_CODE_ARITHMETIC:
		return RETROSOC_APU_FAULT_ARITHMETIC;
	case APU_CODE_AXI_READ:
	case APU_CODE_AXI_WRITE:
	case APU_CODE_DMA_TIMEOUT:
		return RETROSOC_APU_FAULT_DMA;
	case APU_CODE_OVERRUN:
		return RETROSOC_APU_FAULT_OVERRUN;
	default:
		return RETROSOC_APU_FAULT_DEVICE;
	}
}

void apu_switch_off(struct apu *apu)
{
	lockdep_assert_held(&apu->lock);
	if (apu->mode != APU_MODE_OFF)
		apu_write(apu, APU_IRQ_ENABLE, 0);
	apu->mode = APU_MODE_OFF;
}

bool apu_reset(struct apu *apu)
{
	apu_switch_off(apu);
	if (!apu_soft_reset(apu)) {
		apu_die(apu, "it stays busy, and cannot be reset");
		return false;
	}
	atomic_set(&apu->acknowledged, 0);
	apu->unserviced = 0;
	return true;
}

/* The watchdog runs only while the APU has work, so an idle system stays asleep. */
void apu_watch(struct apu *apu)
{
	lockdep_assert_held(&apu->lock);
	if (apu->paused || apu->mode == APU_MODE_OFF)
		return;
	if (apu->mode == APU_MODE_LISTEN || !apu_ring_is_empty(apu))
		queue_delayed_work(system_long_wq, &apu->watchdog,
				   msecs_to_jiffies(APU_WATCHDOG_MS));
}

void apu_report(struct apu *apu, enum retrosoc_apu_fault fault, const char *format, ...)
{
	char reason[RETROSOC_APU_REASON_SIZE];
	va_list args;

	lockdep_assert_held(&apu->lock);
	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);

	apu->counters[RETROSOC_APU_COUNTER_FAULTS]++;
	if (fault == RETROSOC_APU_FAULT_FIRMWARE)
		dev_err(apu->dev, "not provisioned: %s\n", reason);
	else
		dev_warn_ratelimited(apu->dev, "fault: %s\n", reason);
	apu_netlink_notify(apu, RETROSOC_APU_HEALTH_FAULT, fault, reason);
}

void apu_recover(struct apu *apu, enum retrosoc_apu_fault fault, const char *format, ...)
{
	va_list args;

	apu_switch_off(apu);
	va_start(args, format);
	vsnprintf(apu->reason, sizeof(apu->reason), format, args);
	va_end(args);
	apu->state = RETROSOC_APU_STATE_RECOVERING;
	apu_report(apu, fault, "%s", apu->reason);

	/* That job never ends, so fail it now and let its client fall back to the CPU. */
	if (fault == RETROSOC_APU_FAULT_ARITHMETIC) {
		apu_die(apu, "an arithmetic fault stopped the engine in a job");
		return;
	}
	apu_jobs_take_back(apu, true);
	if (!apu->paused)
		mod_delayed_work(system_long_wq, &apu->watchdog, 0);
}

static void apu_become_ready(struct apu *apu, enum retrosoc_apu_health health)
{
	lockdep_assert_held(&apu->lock);
	apu->state = RETROSOC_APU_STATE_READY;
	apu->reason[0] = '\0';
	apu_netlink_notify(apu, health, 0, NULL);
}

void apu_recovered(struct apu *apu)
{
	apu->counters[RETROSOC_APU_COUNTER_RECOVERIES]++;
	apu_become_ready(apu, RETROSOC_APU_HEALTH_RECOVERED);
}

void apu_provisioned(struct apu *apu, u32 model_crc)
{
	apu->model_crc = model_crc;
	apu_become_ready(apu, RETROSOC_APU_HEALTH_PROVISIONED);
}

void apu_unprovisioned(struct apu *apu, const char *reason)
{
	lockdep_assert_held(&apu->lock);
	apu->state = RETROSOC_APU_STATE_UNPROVISIONED;
	apu->model_crc = 0;
	strscpy(apu->reason, reason, sizeof(apu->reason));
	apu_report(apu, RETROSOC_APU_FAULT_FIRMWARE, "%s", reason);
	apu_jobs_fail(apu, -EIO);
}

void apu_die(struct apu *apu, const char *reason)
{
	apu_switch_off(apu);
	apu_clock_release(apu);
	apu->state = RETROSOC_APU_STATE_DEAD;
	strscpy(apu->reason, reason, sizeof(apu->reason));
	dev_err(apu->dev, "dead until a hardware reset: %s\n", reason);
	apu_netlink_notify(apu, RETROSOC_APU_HEALTH_DEAD, 0, reason);
	apu_jobs_fail(apu, -EIO);
	apu_wake_clients(apu);
}
