// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The writes that start or stop something. */
#include "device.h"

#define DRAIN_CYCLES 2

void clear_counters(struct device *device)
{
	device->chip.activity.words_received = 0;
	REG(device, RING_COMPLETED) = 0;
	for (u32 at = KWS_FRAME_COUNT; at <= KWS_OVERRUN_COUNT; at += 4)
		REG(device, at) = 0;
}

static void hang(struct device *device, const char *cause)
{
	device_violation(device, "%s: the APU hangs until a hard reset", cause);
	device->chip.hung = true;
}

static void disable_listener(struct device *device)
{
	if (device_is_listening(device) && (device->i2s.queued || device->i2s.running))
		hang(device, "the listener was disabled while I2S ran");
}

static const char *abort_work(struct device *device)
{
	struct activity *activity = &device->chip.activity;

	if (device_is_idle(device))
		return "nothing to abort";
	disable_listener(device);
	if (activity->job.phase == JOB_RUNNING && !activity->job.direct)
		hang(device, "abort during a ring job");
	jobs_abort(device);
	engine_restart(device);
	activity->ring_active = false;
	activity->ring_stalled = false;
	REG(device, KWS_CONTROL) = 0;
	REG(device, IRQ_STATE) |= IRQ_ABORT;
	return NULL;
}

const char *write_doorbell(struct device *device, u32 value)
{
	struct activity *activity = &device->chip.activity;

	if (!(REG(device, RING_CONTROL) & 1))
		return "the ring is disabled";
	if (!loader_is_locked(device, IMAGE_MICROCODE))
		return "no microcode is locked";
	if (device_is_quiesced(device) || activity->drained_at)
		return "quiesced, or a disable is draining";
	if (activity->job.phase != JOB_NONE)
		return "a job is executing";

	if (!activity->ring_active &&
	    MAX(REG(device, RING_HEAD), REG(device, RING_TAIL)) >= REG(device, RING_SIZE)) {
		device_violation(device, "doorbell with the head or the tail beyond the ring");
		device_error(device, CODE_DESCRIPTOR, STAGE_DESCRIPTOR, REG(device, RING_BASE), 0);
		return NULL;
	}
	if (!activity->ring_active)
		activity->ring_flags = 0;
	activity->ring_active = true;
	activity->ring_stalled = false;
	return NULL;
}

const char *write_command(struct device *device, u32 value)
{
	switch (value) {
	case BIT(0):
		return jobs_start_direct(device);
	case BIT(1):
		return abort_work(device);
	case BIT(3):
		return write_doorbell(device, 1);
	case BIT(4):
		return loader_start(device, IMAGE_MICROCODE);
	case BIT(5):
		return loader_start(device, IMAGE_MODEL);
	case BIT(2):
	case BIT(6):
		if (!device_is_idle(device))
			return "not idle";
		(value == BIT(2) ? device_soft_reset : clear_counters)(device);
		return NULL;
	default:
		return "not exactly one command";
	}
}

const char *write_kws_control(struct device *device, u32 value)
{
	struct activity *activity = &device->chip.activity;
	u32 old = REG(device, KWS_CONTROL);

	if (device->build == BUILD_NO_KEYWORDS && value & 3)
		return "no keyword engine";
	if (activity->drained_at)
		return "a disable is draining";
	if (old & 1 && value == (old & ~1U)) {
		disable_listener(device);
		activity->drained_at = device_handshake(device, DRAIN_CYCLES);
		return NULL;
	}
	if (!device_is_idle(device))
		return "not idle";
	if (old & 1 && value != old)
		return "bits 1 and 2 change only while disabled";
	if (value & 1 && !loader_is_locked(device, IMAGE_MODEL))
		return "no model is locked";

	if (value & BIT(2) || value & ~old & 1) {
		engine_restart(device);
		activity->engine.run_length = 0;
		device->i2s.words_taken = 0;
	}
	REG(device, KWS_CONTROL) = value & 3;
	return NULL;
}
