// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "No violation" in the VM means something only if the emulator notices them. Each case here is a
 * natural way to misuse the APU, and must be caught at its last step and no earlier.
 */
#include <string.h>

#include "driver/apu/provision.h"
#include "device.h"
#include "support.h"

#define RING 0x1000
#define AUDIO 0x2000
#define OWN_JOB 0x80000001

enum action {
	END,
	GET,
	SET,
	SET_SLOT,
	POKE,
	WAIT,
	I2S
};

struct step {
	enum action action;
	u32 at, value;
};

/* clang-format off */
#define ARM { SET, DMA_TIMEOUT, 0x100000 }, { SET, KWS_CONTROL, KWS_JOBS }
#define START_RING { SET, RING_BASE, RING }, { SET, RING_SIZE, 4 }, { SET, RING_CONTROL, 1 }, \
	{ SET, RING_DOORBELL, 1 }
#define SUBMIT { SET, RING_TAIL, 1 }, { WAIT, 0, 1 }
#define ROUTE { SET, STREAM_ROUTE, 4 }
#define LISTEN { SET, KWS_INPUT_CONFIG, 0x01043e80 }, ROUTE, { SET, KWS_CONTROL, KWS_LISTEN }
#define QUIESCE { SET_SLOT, SLOT_CONTROL, 1 }
#define TAKE_BACK QUIESCE, { WAIT, 0, 10 }, { SET_SLOT, SLOT_OWNER, CORE_LP }

static const struct misuse {
	const char *complaint;
	struct step steps[14];
} misuses[] = {
	{ "no such readable", { { GET, 0x64, 0 } } },
	{ "no such readable", { { GET, COMMAND, 0 } } },
	{ "no such readable", { { GET, COEFF_STATUS, 0 } } },
	{ "no such writable", { { SET, RING_HEAD, 0 } } },
	{ "bad value", { { SET, IRQ_ENABLE, IRQ_COEFFICIENTS } } },
	{ "bad value", { { SET, ERROR_STATUS, 3 } } },
	{ "bad value", { { SET, RING_SIZE, 6 } } },
	{ "bad value", { { SET, KWS_CONFIG, 0x80 } } },
	{ "bad value", { { SET, STREAM_ROUTE, 8 } } },
	{ "LP is not the owner", { { SET, READ_BASE, 0 } } },
	{ "acknowledged", { QUIESCE, { SET_SLOT, SLOT_OWNER, CORE_LP } } },
	{ "locked", { TAKE_BACK, { SET, COMMAND, BIT(4) } } },
	{ "locked", { TAKE_BACK, { SET, MODEL_ADDRESS, 0 } } },
	{ "nothing to abort", { { SET, COMMAND, BIT(1) } } },
	{ "quiesced", { QUIESCE, START_RING } },
	{ "beyond the ring", { { SET, RING_TAIL, 4 }, START_RING } },
	{ "outside memory mode", { START_RING, SUBMIT } },
	{ "DMA_TIMEOUT", { { SET, KWS_CONTROL, KWS_JOBS }, START_RING, SUBMIT } },
	{ "word 9", { ARM, START_RING, { POKE, RING + 36, 0x80 }, SUBMIT } },
	{ "word 2", { ARM, START_RING, { POKE, RING + 8, 0xc000 }, SUBMIT } },
	{ "a job is executing", { ARM, START_RING, SUBMIT, { SET, RING_DOORBELL, 1 } } },
	{ "hangs", { ARM, START_RING, SUBMIT, { SET, COMMAND, BIT(1) } } },
	{ "not idle", { ARM, START_RING, SUBMIT, { SET, COMMAND, BIT(2) } } },
	{ "stalled", { ARM, START_RING, { POKE, RING, 1 }, SUBMIT, { SET, RING_CONTROL, 0 } } },
	{ "only while disabled", { ARM, { SET, KWS_CONTROL, 0 } } },
	{ "draining", { ARM, { SET, KWS_CONTROL, 2 }, { SET, KWS_CONTROL, 0 } } },
	{ "not idle", { LISTEN, { SET, KWS_CONFIG, 0x180 } } },
	{ "hangs", { LISTEN, { I2S, 0, 0 }, { SET, KWS_CONTROL, 0 } } },
	{ "queues are full", { LISTEN, { I2S, 0, 0 }, { WAIT, 0, 1000 }, { WAIT, 0, 20 } } },
	{ "disabled engine", { { I2S, 0, 0 }, ROUTE, { WAIT, 0, 1 } } },
};
/* clang-format on */

static struct device device;
static u32 ram[0x10000 / 4];
static char complaints[1024];

/* A provisioned P8 with one good descriptor. No window is ever judged, so it needs no model. */
static void power_on(void)
{
	const u32 job[DESCRIPTOR_WORDS] = {
		OWN_JOB, 0, AUDIO, 32000, [6] = 0x01023e80, [9] = 0x180
	};

	if (device.log)
		fclose(device.log);
	device = (struct device){
		.build = BUILD_P8,
		.hz = 72000000,
		.i2s = { .rate = 16000, .bits = 16 },
		.memory = { { 0, sizeof(ram), (u8 *)ram } },
		.log = fmemopen(complaints, sizeof(complaints), "w+"),
	};
	device_hard_reset(&device);
	memcpy(&ram[RING / 4], job, sizeof(job));

	device.chip.owner = CORE_HP;
	REG(&device, MC_STATUS) = 2;
	REG(&device, MC_LOCK) = 1;
	REG(&device, MODEL_STATUS) = 6;
	REG(&device, MODEL_ACTUAL_CRC) = 0xb9034b22;
	REG(&device, WRITE_BASE) = RING;
	REG(&device, WRITE_LIMIT) = AUDIO - 1;
	REG(&device, READ_BASE) = 0;
	REG(&device, READ_LIMIT) = sizeof(ram) - 1;
}

static void take(const struct step *step)
{
	if (step->action == GET)
		device_read(&device, step->at);
	else if (step->action == SET)
		device_write(&device, CORE_HP, step->at, step->value);
	else if (step->action == SET_SLOT)
		slot_write(&device, CORE_HP, step->at, step->value);
	else if (step->action == POKE)
		ram[step->at / 4] = step->value;
	else if (step->action == WAIT)
		device_advance(&device, device.now + device_milliseconds(&device, step->value));
	else
		i2s_start(&device, 0);
}

static void test_each_misuse_is_caught(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(misuses); i++) {
		power_on();
		for (const struct step *step = misuses[i].steps; step->action != END; step++) {
			assert_string_equal(complaints, "");
			take(step);
		}
		assert_contains(complaints, misuses[i].complaint);
		assert_int_equal(device.violations, 1);
	}
}

static void test_the_guarded_fabric_leaves_no_trace(void **state)
{
	power_on();
	device.guarded = true;
	device.chip.owner = CORE_LP;
	device_write(&device, CORE_HP, READ_BASE, 64);
	slot_read(&device, CORE_HP, SLOT_STATUS);
	assert_int_equal(device.violations, 2);
	assert_int_equal(REG(&device, READ_BASE) | REG(&device, ERROR_STATUS), 0);
}

static void test_dma_stays_in_its_window(void **state)
{
	power_on();
	assert_non_null(device_dma(&device, AUDIO, 128, false));
	assert_null(device_dma(&device, AUDIO, 128, true));
	assert_contains(complaints, "outside the window");
}

static void test_a_direct_job_aborts_cleanly(void **state)
{
	const struct step steps[] = {
		ARM,
		{ SET, JOB_CONTROL, 1 },
		{ SET, JOB_CONTROL + 4, AUDIO },
		{ SET, JOB_CONTROL + 8, 32000 },
		{ SET, JOB_CONTROL + 20, 0x01023e80 },
		{ SET, COMMAND, BIT(0) },
		{ SET, COMMAND, BIT(1) },
	};

	power_on();
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		take(&steps[i]);
	assert_string_equal(complaints, "");
	assert_true(device_is_idle(&device));
	assert_int_equal(device_read(&device, JOB_STATUS) & 0x3f0f, CODE_ABORT << 8 | BIT(3));
}

static u32 read_register(void *context, u32 offset)
{
	return device_read(context, offset);
}

static void assert_not_adopted(const char *subject, const char *predicate)
{
	const struct apu_bus bus = { .context = &device, .read = read_register };
	struct apu_problem problem;

	assert_false(apu_is_provisioned(&bus, &problem));
	assert_string_equal(problem.subject, subject);
	assert_contains(problem.predicate, predicate);
	assert_int_equal(device.violations, 0);
	power_on();
	assert_true(apu_is_provisioned(&bus, &problem));
}

/* States that boot firmware of this project never leaves, so the VM does not meet them. */
static void test_adoption_checks_each_condition(void **state)
{
	power_on();
	REG(&device, MC_LOCK) = 0;
	assert_not_adopted("the microcode", "locked");
	REG(&device, MODEL_STATUS) = 2;
	assert_not_adopted("the model", "locked");
	REG(&device, MODEL_ACTUAL_CRC) ^= 1;
	assert_not_adopted("the model", "wrong CRC");
	device.build = BUILD_P9;
	device_soft_reset(&device);
	assert_not_adopted("the coefficient image", "locked");
	device.chip.owner = CORE_LP;
	assert_not_adopted("the owner", "not HP");
	device.chip.slot_control = 1;
	assert_not_adopted("the APU", "quiesced");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_misuse_is_caught),
		cmocka_unit_test(test_the_guarded_fabric_leaves_no_trace),
		cmocka_unit_test(test_dma_stays_in_its_window),
		cmocka_unit_test(test_a_direct_job_aborts_cleanly),
		cmocka_unit_test(test_adoption_checks_each_condition),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
