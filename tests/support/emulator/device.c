// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Resets, time, errors and DMA: what all parts of the model share. */
#include "device.h"

#include <stdarg.h>
#include <string.h>

#define ASLEEP_AFTER_MS 800
#define LIVE_HANDSHAKE_MS 3

void device_soft_reset(struct device *device)
{
	memset(&device->chip.activity, 0, sizeof(device->chip.activity));
	registers_reset(device, false);
}

void device_hard_reset(struct device *device)
{
	model_unload(device);
	memset(&device->chip, 0, sizeof(device->chip));
	device->i2s.queued = 0;
	registers_reset(device, true);
}

void device_release(struct device *device)
{
	model_unload(device);
	free(device->i2s.clip);
}

bool device_is_listening(const struct device *device)
{
	const struct activity *activity = &device->chip.activity;

	return (REG(device, KWS_CONTROL) & 3) == KWS_LISTEN && !activity->engine.stopped &&
	       !activity->drained_at;
}

bool device_is_quiesced(const struct device *device)
{
	return device->chip.slot_control & BIT(0);
}

bool device_is_job_idle(const struct device *device)
{
	const struct chip *chip = &device->chip;

	return !chip->hung && !chip->loading && chip->activity.job.phase == JOB_NONE &&
	       !chip->activity.ring_stalled;
}

bool device_is_idle(const struct device *device)
{
	return device_is_job_idle(device) && !device_is_listening(device) &&
	       !engine_is_inferring(device) && !device->i2s.queued &&
	       !device->chip.activity.drained_at;
}

bool device_irq(const struct device *device)
{
	const struct chip *chip = &device->chip;

	if (device->faults[FAULT_SPURIOUS_IRQ])
		return true;
	if ((chip->owner & 3) != CORE_HP || chip->slot_control & BIT(1) || chip->activity.irq_lost)
		return false;
	return REG(device, IRQ_STATE) & REG(device, IRQ_ENABLE);
}

u64 device_milliseconds(const struct device *device, u64 count)
{
	return count * device->hz / 1000;
}

u64 device_handshake(const struct device *device, u64 cycles)
{
	return device->now +
	       (device->live ? device_milliseconds(device, LIVE_HANDSHAKE_MS) : cycles);
}

static u64 load_next(const struct device *device)
{
	return device->chip.loading ? device->chip.load_ends : NEVER;
}

static u64 drain_next(const struct device *device)
{
	u64 at = device->chip.activity.drained_at;

	return at && device->chip.activity.engine.phase == ENGINE_READY ? at : NEVER;
}

static void drain_step(struct device *device)
{
	device->chip.activity.drained_at = 0;
	device->chip.activity.engine.stopped = false;
	REG(device, KWS_CONTROL) &= ~BIT(0);
}

/* The resource controller's reset waits for an idle APU, and so frees none that hangs. */
static u64 reset_next(const struct device *device)
{
	return device->chip.activity.reset_due && device_is_idle(device) ? device->now : NEVER;
}

u64 device_advance(struct device *device, u64 until)
{
	static const struct part {
		u64 (*next)(const struct device *device);
		void (*step)(struct device *device);
	} parts[] = {
		{ engine_next, engine_step }, { jobs_next, jobs_step },
		{ i2s_next, i2s_step },	      { load_next, loader_finish },
		{ drain_next, drain_step },   { reset_next, device_soft_reset },
	};

	until = MAX(until, device->now);
	if (!REG(device, IRQ_ENABLE) &&
	    until - device->last_access > device_milliseconds(device, ASLEEP_AFTER_MS) &&
	    device_takes_fault(device, FAULT_POWER_LOSS))
		device_hard_reset(device);
	i2s_limit_lag(device, until);

	for (;;) {
		const struct part *first = parts;
		u64 next = NEVER;

		for (const struct part *part = parts; part < parts + ARRAY_SIZE(parts); part++) {
			u64 at = part->next(device);

			if (at < next) {
				next = at;
				first = part;
			}
		}
		device->now = MAX(device->now, MIN(next, until));
		if (next > until)
			return next;
		first->step(device);
	}
}

void device_violation(struct device *device, const char *format, ...)
{
	va_list arguments;

	device->violations++;
	va_start(arguments, format);
	vfprintf(device->log, format, arguments);
	va_end(arguments);
	fputc('\n', device->log);
	fflush(device->log);
}

void device_error(struct device *device, u32 code, u32 stage, u32 address, u32 detail)
{
	REG(device, IRQ_STATE) |= IRQ_ERROR;
	if (REG(device, ERROR_STATUS) & 1)
		return;
	REG(device, ERROR_STATUS) = 1 | code << 1 | stage << 7 | axi_response(code) << 11 |
				    (stage > STAGE_LOADER ? REG(device, RING_HEAD) << 13 : 0);
	REG(device, ERROR_ADDRESS) = address;
	REG(device, ERROR_DETAIL) = detail;
}

bool device_takes_fault(struct device *device, enum fault fault)
{
	if (!device->faults[fault])
		return false;
	device->faults[fault]--;
	return true;
}

void device_count(struct device *device, u32 counter, u32 amount)
{
	REG(device, counter) += MIN(amount, UINT32_MAX - REG(device, counter));
}

static bool in_window(const struct device *device, u32 base, u32 address, u32 size)
{
	return address >= REG(device, base) && (u64)address + size - 1 <= REG(device, base + 4);
}

bool device_may_read(const struct device *device, u32 address, u32 size)
{
	return in_window(device, READ_BASE, address, size);
}

static u8 *locate(const struct region *region, u32 address, u32 size)
{
	if (address < region->address || (u64)address + size > region->address + region->size)
		return NULL;
	return region->bytes + (address - region->address);
}

u8 *device_dma(struct device *device, u32 address, u32 size, bool write)
{
	u8 *bytes = locate(&device->boot_memory, address, size);

	for (int i = 0; i < MAX_REGIONS && !bytes; i++)
		bytes = locate(&device->memory[i], address, size);
	if (bytes && in_window(device, write ? WRITE_BASE : READ_BASE, address, size))
		return bytes;

	device_violation(device, "DMA %s of %u bytes at %#x: outside the %s",
			 write ? "write" : "read", size, address, bytes ? "window" : "memory");
	return NULL;
}
