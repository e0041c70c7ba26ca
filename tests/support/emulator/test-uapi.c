// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The driver's ABI, number by number. Programs already built depend on these: only ever add. */
#include "support.h"
#include "uapi/retrosoc_apu.h"

#define assert_field(type, field, offset, size)                                          \
	do {                                                                             \
		assert_int_equal(offsetof(struct retrosoc_apu_##type, field), offset);   \
		assert_int_equal(sizeof((struct retrosoc_apu_##type){ 0 }.field), size); \
	} while (0)

#define assert_value(name, value) assert_int_equal(RETROSOC_APU_##name, value)

/* Each field starts where the last one ends, so no compiler adds padding of its own. */
static void test_layout(void **state)
{
	assert_field(info, index, 0, 4);
	assert_field(info, state, 4, 4);
	assert_field(info, flags, 8, 4);
	assert_field(info, ip_version, 12, 4);
	assert_field(info, capabilities, 16, 4);
	assert_field(info, model_crc, 20, 4);
	assert_field(info, job_quota, 24, 4);
	assert_field(info, pad, 28, 4);
	assert_field(info, reason, 32, 160);
	assert_int_equal(sizeof(struct retrosoc_apu_info), 192);

	assert_field(submit, pcm, 0, 8);
	assert_field(submit, cookie, 8, 8);
	assert_field(submit, pcm_bytes, 16, 4);
	assert_field(submit, flags, 20, 4);
	assert_int_equal(sizeof(struct retrosoc_apu_submit), 24);

	assert_field(listen, rate, 0, 4);
	assert_field(listen, bits, 4, 1);
	assert_field(listen, threshold, 5, 1);
	assert_field(listen, debounce, 6, 1);
	assert_field(listen, pad, 7, 1);
	assert_field(listen, flags, 8, 4);
	assert_int_equal(sizeof(struct retrosoc_apu_listen), 12);

	assert_field(event, type, 0, 4);
	assert_field(event, error, 4, 4);
	assert_field(event, cookie, 8, 8);
	assert_field(event, sample, 16, 8);
	assert_field(event, cycles, 24, 4);
	assert_field(event, class_id, 28, 1);
	assert_field(event, confidence, 29, 1);
	assert_field(event, pad, 30, 2);
	assert_int_equal(sizeof(struct retrosoc_apu_event), 32);
}

static void test_device_numbers(void **state)
{
	assert_value(IOC_INFO, 0x80c0b900);
	assert_value(IOC_LOAD, 0xb901);
	assert_value(IOC_SUBMIT, 0x4018b902);
	assert_value(IOC_LISTEN, 0x400cb903);
	assert_value(IOC_STOP, 0xb904);
	assert_value(WINDOW_SAMPLES, 16000);
	assert_value(WINDOW_BYTES, 32000);
	assert_value(CLASSES, 12);
	assert_value(REASON_SIZE, 160);
	assert_value(INFO_ADOPTED, 1);
	assert_value(INFO_LISTENING, 2);
	assert_value(STATE_UNPROVISIONED, 0);
	assert_value(STATE_READY, 1);
	assert_value(STATE_RECOVERING, 2);
	assert_value(STATE_DEAD, 3);
	assert_value(EVENT_JOB, 1);
	assert_value(EVENT_HIT, 2);
	assert_value(EVENT_GAP, 3);
}

static void test_netlink_numbers(void **state)
{
	assert_string_equal(RETROSOC_APU_GENL_NAME, "retrosoc_apu");
	assert_string_equal(RETROSOC_APU_GENL_GROUP_HEALTH, "health");
	assert_value(GENL_VERSION, 1);
	assert_value(CMD_UNSPEC, 0);
	assert_value(CMD_GET, 1);
	assert_value(CMD_HEALTH, 2);
	assert_value(ATTR_UNSPEC, 0);
	assert_value(ATTR_INDEX, 1);
	assert_value(ATTR_STATE, 2);
	assert_value(ATTR_HEALTH, 3);
	assert_value(ATTR_FAULT, 4);
	assert_value(ATTR_REASON, 5);
	assert_value(ATTR_COUNTERS, 6);
	assert_value(HEALTH_PROVISIONED, 1);
	assert_value(HEALTH_FAULT, 2);
	assert_value(HEALTH_RECOVERED, 3);
	assert_value(HEALTH_DEAD, 4);
	assert_value(FAULT_FIRMWARE, 1);
	assert_value(FAULT_LOST_IRQ, 2);
	assert_value(FAULT_SPURIOUS_IRQ, 3);
	assert_value(FAULT_DMA, 4);
	assert_value(FAULT_TIMEOUT, 5);
	assert_value(FAULT_PROTOCOL, 6);
	assert_value(FAULT_ARITHMETIC, 7);
	assert_value(FAULT_OVERRUN, 8);
	assert_value(FAULT_DEVICE, 9);
	assert_value(COUNTER_PAD, 1);
	assert_value(COUNTER_SUBMITTED, 2);
	assert_value(COUNTER_COMPLETED, 3);
	assert_value(COUNTER_FAILED, 4);
	assert_value(COUNTER_CANCELLED, 5);
	assert_value(COUNTER_CYCLES, 6);
	assert_value(COUNTER_FAULTS, 7);
	assert_value(COUNTER_RECOVERIES, 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_layout),
		cmocka_unit_test(test_device_numbers),
		cmocka_unit_test(test_netlink_numbers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
