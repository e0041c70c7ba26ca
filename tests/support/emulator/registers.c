// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which register accesses the APU accepts, and what the plain ones do. */
#include "device.h"

#define ALL 0xffffffff

enum {
	R = BIT(0),
	W = BIT(1),
	RW = R | W,
	KEPT = BIT(2), /* by a soft reset */
	/* What a write needs. */
	IDLE = BIT(3),
	JOB_IDLE = BIT(4),
	NONZERO = BIT(5),
	PRIVILEGED = BIT(6), /* LP must be the owner, and the guarded fabric stops HP */
	SETUP = RW | IDLE | PRIVILEGED,
};

/* Registers from first to last; a write may set only the given bits. */
static const struct rule {
	u32 first, last, flags, bits, reset;
} rules[] = {
	{ IP_ID, CAPABILITY1, R | KEPT, 0, 0 },
	{ COMMAND, COMMAND, W, 0x7f, 0 },
	{ STATUS, STATUS, R, 0, 0 },
	{ IRQ_STATE, IRQ_ENABLE, RW, 0xfff, 0 },
	{ IRQ_TEST, IRQ_TEST, W, 0xfff, 0 },
	{ ERROR_STATUS, ERROR_STATUS, RW | NONZERO, 1, 0 },
	{ ERROR_ADDRESS, ERROR_DETAIL, R, 0, 0 },
	{ SEQUENCER_TIMEOUT, SEQUENCER_TIMEOUT, RW | IDLE | NONZERO, ALL, 0xffff },
	{ STREAM_ROUTE, STREAM_ROUTE, RW | IDLE, 0xf, 0 },
	{ STREAM_STATUS, OWNER_STATUS, R, 0, 0 },
	{ READ_BASE, READ_BASE, SETUP | KEPT, ALL, ALL },
	{ READ_LIMIT, READ_LIMIT, SETUP | KEPT, ALL, 0 },
	{ WRITE_BASE, WRITE_BASE, SETUP | KEPT, ALL, ALL },
	{ WRITE_LIMIT, WRITE_LIMIT, SETUP | KEPT, ALL, 0 },
	{ DMA_TIMEOUT, DMA_TIMEOUT, RW | IDLE | NONZERO, ALL, 0xffff },
	{ ABI_DIGEST, SEQUENCER_RETIRED, R | KEPT, 0, 0 },
	{ STREAM_WATERMARK, STREAM_WATERMARK, RW | IDLE, 0xffff, 0 },
	{ MC_ADDRESS, MC_ADDRESS, SETUP, ~63U, 0 },
	{ MC_SIZE, MC_SIZE, SETUP | NONZERO, ALL, 0 },
	{ MC_EXPECTED_CRC, MC_EXPECTED_CRC, SETUP, ALL, 0 },
	{ MC_STATUS, MC_LOAD_COUNT, R | KEPT, 0, 0 },
	{ JOB_CONTROL, JOB_CONTROL, RW | JOB_IDLE, 0x3fffffff, 0 },
	{ JOB_CONTROL + 4, JOB_FLAGS, RW | JOB_IDLE, ALL, 0 },
	{ JOB_STATUS, JOB_DETAIL, R, 0, 0 },
	{ RING_BASE, RING_BASE, RW | JOB_IDLE, ~127U, 0 },
	{ RING_SIZE, RING_SIZE, RW | JOB_IDLE | NONZERO, 0x1fe, 0 },
	{ RING_HEAD, RING_HEAD, R, 0, 0 },
	{ RING_TAIL, RING_TAIL, RW, 0xff, 0 },
	{ RING_CONTROL, RING_CONTROL, RW | JOB_IDLE, 3, 0 },
	{ RING_STATUS, RING_COMPLETED, R, 0, 0 },
	{ RING_COALESCE, RING_COALESCE, RW | JOB_IDLE, 0xffff00ff, 0x00010001 },
	{ RING_DOORBELL, RING_DOORBELL, W | NONZERO, 1, 0 },
	{ MODEL_ADDRESS, MODEL_ADDRESS, SETUP, ~63U, 0 },
	{ MODEL_SIZE, MODEL_SIZE, SETUP | NONZERO, ALL, 0 },
	{ MODEL_EXPECTED_CRC, MODEL_EXPECTED_CRC, SETUP, ALL, 0 },
	{ KWS_CONTROL, KWS_CONTROL, RW, 7, 0 },
	{ KWS_CONFIG, KWS_CONFIG, RW | IDLE, 0xffff, 0x380 },
	{ KWS_STATUS, KWS_RESULT, R, 0, 0 },
	{ KWS_TIMESTAMP_LO, KWS_TIMESTAMP_LO + 4, R | KEPT, 0, 0 },
	{ KWS_FRAME_COUNT, KWS_OVERRUN_COUNT, R, 0, 0 },
	{ MODEL_STATUS, MODEL_ACTUAL_CRC, R | KEPT, 0, 0 },
	{ KWS_INPUT_CONFIG, KWS_INPUT_CONFIG, RW | IDLE, 0x03f7ffff, 0x0104bb80 },
	{ COEFF_ADDRESS, COEFF_ADDRESS, SETUP, ~63U, 0 },
	{ COEFF_SIZE, COEFF_EXPECTED_CRC, SETUP, ALL, 0 },
	{ COEFF_COMMAND, COEFF_COMMAND, W | PRIVILEGED | NONZERO, 1, 0 },
	{ COEFF_STATUS, COEFF_CAPACITY, R | KEPT, 0, 0 },
	{ PERF_CONTROL, PERF_CONTROL, RW, 7, 0 },
	{ PERF_STATUS, PERF_LAST, R, 0, 0 },
};

static const struct {
	u32 version, capabilities, digest, irq_bits;
} builds[] = {
	[BUILD_NO_KEYWORDS] = { 0x00010001, 0x1bd, 0, 0x7ff },
	[BUILD_P8] = { 0x00010001, 0x1fd, 0xf5005d7c, 0x7ff },
	[BUILD_P9] = { 0x00010002, 0x3fd, 0x63e96066, 0xfff },
};

void registers_reset(struct device *device, bool hard)
{
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		for (u32 at = rule->first; at <= rule->last; at += 4) {
			if (hard || !(rule->flags & KEPT))
				REG(device, at) = rule->reset;
		}
	}
	REG(device, IP_ID) = 0x41505530;
	REG(device, IP_VERSION) = builds[device->build].version;
	REG(device, CAPABILITY0) = builds[device->build].capabilities;
	REG(device, CAPABILITY1) = 0x01827020;
	REG(device, ABI_DIGEST) = builds[device->build].digest;
	REG(device, COEFF_CAPACITY) = 0xf000;
}

static const struct rule *find_rule(const struct device *device, u32 offset)
{
	if (offset % 4 || (offset == KWS_INPUT_CONFIG && device->build == BUILD_NO_KEYWORDS) ||
	    (offset >= COEFF_ADDRESS && offset <= COEFF_CAPACITY && device->build != BUILD_P9))
		return NULL;
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		if (offset >= rule->first && offset <= rule->last)
			return rule;
	}
	return NULL;
}

static u32 ring_status(const struct device *device)
{
	const struct activity *activity = &device->chip.activity;
	bool empty = REG(device, RING_HEAD) == REG(device, RING_TAIL) &&
		     activity->job.phase == JOB_NONE && !activity->ring_stalled;

	return activity->ring_active | activity->ring_stalled << 1 | empty << 2 |
	       (activity->job.phase == JOB_WRITING) << 6 | activity->ring_flags;
}

u32 device_read(struct device *device, u32 offset)
{
	const struct rule *rule = find_rule(device, offset);
	struct chip *chip = &device->chip;
	const struct activity *activity = &chip->activity;
	bool listening = device_is_listening(device), idle = device_is_idle(device);

	device->last_access = device->now;
	if (!rule || !(rule->flags & R)) {
		device_violation(device, "read of %#05x: no such readable register", offset);
		device_error(device, CODE_REFUSED, STAGE_REGISTERS, REGISTER_BASE + offset, offset);
		return 0;
	}

	switch (offset) {
	case STATUS:
		return loader_is_locked(device, IMAGE_MICROCODE) | listening << 1 | !idle << 2 |
		       activity->ring_active << 3 | (activity->job.phase == JOB_RUNNING) << 4 |
		       device_is_quiesced(device) << 6 | activity->reset_due << 7 | idle << 8;
	case IRQ_STATE:
		device_takes_fault(device, FAULT_SPURIOUS_IRQ);
		break;
	case STREAM_STATUS:
		return i2s_stream_status(device);
	case OWNER_STATUS:
		return chip->owner | chip->slot_control << 9;
	case RING_STATUS:
		return ring_status(device);
	case KWS_STATUS:
		return REG(device, offset) | listening | engine_is_inferring(device) << 1 |
		       engine_has_a_second(device) << 2 | (REG(device, KWS_RESULT) >> 16) << 3 |
		       (REG(device, MODEL_STATUS) & 6) << 4;
	case KWS_RESULT:
		device->i2s.held_until = 0;
		break;
	}
	return REG(device, offset);
}

static bool is_input_format(u32 value)
{
	u32 rate = value & 0x1ffff, channels = value >> 17 & 3, bits = value >> 20;

	return (rate == 16000 || rate == 48000 || rate == 96000) && channels == 2 &&
	       (bits == 16 || bits == 24);
}

static bool is_valid(const struct device *device, u32 offset, u32 value)
{
	switch (offset) {
	case IRQ_STATE ... IRQ_TEST:
		return !(value & ~builds[device->build].irq_bits);
	case STREAM_ROUTE:
		return !(value & 0xa);
	case STREAM_WATERMARK:
		return (value & 0xff) <= 64 && value >> 8 <= 64;
	case RING_SIZE:
		return !(value & (value - 1));
	case RING_COALESCE:
		return value & 0xff && value >> 16;
	case KWS_CONFIG:
		return value >> 8;
	case KWS_INPUT_CONFIG:
		return is_input_format(value);
	case COEFF_SIZE:
		return value == 61504;
	default:
		return true;
	}
}

static const char *check_write(const struct device *device, const struct rule *rule, u32 offset,
			       u32 value)
{
	if (!rule || !(rule->flags & W))
		return "no such writable register";
	if (value & ~rule->bits || (rule->flags & NONZERO && !value) ||
	    !is_valid(device, offset, value))
		return "a reserved bit or a bad value";
	if (rule->flags & IDLE && !device_is_idle(device))
		return "not idle";
	if (rule->flags & JOB_IDLE && !device_is_job_idle(device))
		return "a job is running, or the ring is stalled";
	if (rule->flags & PRIVILEGED && (device->chip.owner & 3) != CORE_LP)
		return "LP is not the owner";
	if (rule->flags & PRIVILEGED && offset >= MODEL_ADDRESS &&
	    loader_is_locked(device, offset < COEFF_ADDRESS ? IMAGE_MODEL : IMAGE_COEFFICIENTS))
		return "the image is locked";
	return NULL;
}

static const char *apply_write(struct device *device, u32 offset, u32 value)
{
	struct activity *activity = &device->chip.activity;

	switch (offset) {
	case COMMAND:
		return write_command(device, value);
	case RING_DOORBELL:
		return write_doorbell(device, value);
	case KWS_CONTROL:
		return write_kws_control(device, value);
	case COEFF_COMMAND:
		return loader_start(device, IMAGE_COEFFICIENTS);
	case IRQ_STATE:
		activity->irq_lost = false;
		if (value & IRQ_OVERRUN) {
			REG(device, KWS_STATUS) &= ~BIT(4);
			REG(device, STREAM_STATUS) &= ~BIT(7);
		}
		value = REG(device, IRQ_STATE) & ~value;
		break;
	case IRQ_TEST:
		REG(device, IRQ_STATE) |= value;
		break;
	case ERROR_STATUS:
		value = 0;
		break;
	case RING_CONTROL:
		activity->ring_active &= value & 1;
		break;
	case RING_TAIL:
		activity->ring_stalled &= value != REG(device, RING_HEAD);
		break;
	case PERF_CONTROL:
		if (value & BIT(1))
			clear_counters(device);
		REG(device, PERF_STATUS) |= value >> 2;
		value &= 1;
		break;
	}
	REG(device, offset) = value;
	return NULL;
}

static u32 refusal_code(const struct device *device, u32 offset, u32 value)
{
	bool needs_keywords = (offset == COMMAND && value & BIT(5)) ||
			      (offset == KWS_CONTROL && value & 3) || offset == COEFF_COMMAND;

	if ((offset == STREAM_ROUTE && value & 0xa) ||
	    (needs_keywords && device->build == BUILD_NO_KEYWORDS))
		return CODE_UNSUPPORTED;
	return CODE_REFUSED;
}

bool device_write(struct device *device, enum core core, u32 offset, u32 value)
{
	const struct rule *rule = find_rule(device, offset);
	const char *refusal;

	device->last_access = device->now;
	if (rule && rule->flags & PRIVILEGED && device->guarded && core == CORE_HP) {
		device_violation(device, "write of %#x to %#05x: the fabric stops HP", value,
				 offset);
		return false;
	}

	refusal = check_write(device, rule, offset, value) ?: apply_write(device, offset, value);
	if (refusal) {
		device_violation(device, "write of %#x to %#05x: %s", value, offset, refusal);
		device_error(device, refusal_code(device, offset, value), STAGE_REGISTERS,
			     REGISTER_BASE + offset, value);
	}
	device_advance(device, device->now);
	return !refusal;
}
