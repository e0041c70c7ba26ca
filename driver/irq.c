// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The interrupt. Its hard handler takes no lock, and touches only IRQ_STATE. */
#include <linux/interrupt.h>
#include <linux/platform_device.h>

#include "irq.h"
#include "listen.h"
#include "ring.h"
#include "state.h"

/* Comes before any other read, so that whatever happens afterwards interrupts again. */
static bool apu_acknowledge(struct apu *apu)
{
	u32 pending = apu_read(apu, APU_IRQ_STATE);

	if (!pending)
		return false;
	apu_write(apu, APU_IRQ_STATE, pending);
	/* Flushes the write. */
	apu_read(apu, APU_IRQ_STATE);
	atomic_or(pending, &apu->acknowledged);
	return true;
}

static void apu_service(struct apu *apu)
{
	u32 pending = atomic_xchg(&apu->acknowledged, 0);

	apu->unserviced = 0;
	if (apu->mode == APU_MODE_JOBS)
		apu_ring_service(apu);
	else
		apu_listen_service(apu, pending);
}

bool apu_irq_is_due(struct apu *apu)
{
	u32 pending = apu_read(apu, APU_IRQ_STATE) | atomic_read(&apu->acknowledged);

	lockdep_assert_held(&apu->lock);
	return pending & apu_read(apu, APU_IRQ_ENABLE) ||
	       (apu->mode == APU_MODE_JOBS && apu_read(apu, APU_RING_HEAD) != apu->ring.head);
}

void apu_irq_poll(struct apu *apu)
{
	lockdep_assert_held(&apu->lock);
	apu_acknowledge(apu);
	apu_service(apu);
}

static irqreturn_t apu_irq(int irq, void *data)
{
	struct apu *apu = data;

	/* A PLIC latches a second request if the line is still high when this returns. */
	if (apu_acknowledge(apu))
		return IRQ_WAKE_THREAD;
	schedule_work(&apu->spurious_irq);
	return IRQ_NONE;
}

static irqreturn_t apu_irq_thread(int irq, void *data)
{
	struct apu *apu = data;

	guard(mutex)(&apu->lock);
	/* An earlier kernel may have left interrupts enabled. */
	if (apu->mode == APU_MODE_OFF)
		apu_write(apu, APU_IRQ_ENABLE, 0);
	else
		apu_service(apu);
	return IRQ_HANDLED;
}

static void apu_report_spurious_irq(struct work_struct *work)
{
	struct apu *apu = container_of(work, struct apu, spurious_irq);

	guard(mutex)(&apu->lock);
	apu_report(apu, RETROSOC_APU_FAULT_SPURIOUS_IRQ, "an interrupt had no cause");
}

static void apu_irq_release(void *data)
{
	struct apu *apu = data;

	free_irq(apu->irq, apu);
	cancel_work_sync(&apu->spurious_irq);
}

int apu_irq_init(struct apu *apu)
{
	int ret;

	INIT_WORK(&apu->spurious_irq, apu_report_spurious_irq);
	apu->irq = platform_get_irq(to_platform_device(apu->dev), 0);
	if (apu->irq < 0)
		return apu->irq;
	ret = request_threaded_irq(apu->irq, apu_irq, apu_irq_thread, IRQF_ONESHOT, apu->name, apu);
	if (ret)
		return dev_err_probe(apu->dev, ret, "cannot get interrupt %d\n", apu->irq);
	return devm_add_action_or_reset(apu->dev, apu_irq_release, apu);
}
