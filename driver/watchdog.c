// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Polls for what no interrupt announces: a lost interrupt, a job that has stalled, input
 * that has dried up, and the idle APU that a recovery waits for. apu_watch() arms it.
 */
#include "hardware.h"
#include "irq.h"
#include "listen.h"
#include "ring.h"
#include "state.h"
#include "watchdog.h"

/* On a busy system, the handler can be this many watchdog periods late. */
#define APU_IRQ_GRACE_PERIODS 5

static void apu_check(struct apu *apu)
{
	if (apu_irq_is_due(apu)) {
		if (++apu->unserviced <= APU_IRQ_GRACE_PERIODS)
			return;
		apu_report(apu, RETROSOC_APU_FAULT_LOST_IRQ, "an interrupt was lost");
		apu_irq_poll(apu);
	}
	if (apu->mode == APU_MODE_LISTEN)
		apu_listen_tick(apu);
	else if (apu->mode == APU_MODE_JOBS)
		apu_ring_check_progress(apu);
}

static void apu_finish_recovery(struct apu *apu)
{
	/* Clients may go on submitting, reading and closing meanwhile. */
	mutex_unlock(&apu->lock);
	apu_wait_for_rest(apu);
	mutex_lock(&apu->lock);

	if (apu_reset(apu)) {
		apu_ring_start(apu);
		apu_recovered(apu);
	}
}

static void apu_watchdog(struct work_struct *work)
{
	struct apu *apu = container_of(to_delayed_work(work), struct apu, watchdog);

	guard(mutex)(&apu->lock);
	if (apu->state == RETROSOC_APU_STATE_RECOVERING)
		apu_finish_recovery(apu);
	else if (apu->mode != APU_MODE_OFF)
		apu_check(apu);
	apu_watch(apu);
}

void apu_watchdog_init(struct apu *apu)
{
	INIT_DELAYED_WORK(&apu->watchdog, apu_watchdog);
}

void apu_watchdog_stop(struct apu *apu)
{
	scoped_guard(mutex, &apu->lock)
		apu->paused = true;
	cancel_delayed_work_sync(&apu->watchdog);
}
