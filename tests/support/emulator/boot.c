// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Boot firmware's part: apu_provision() on the LP core, with the images in its own SRAM. */
#include <limits.h>
#include <string.h>

#include "driver/apu/image.h"
#include "driver/apu/provision.h"
#include "device.h"
#include "util/file.h"

#define SRAM_ADDRESS 0xf0000000

static u8 sram[APUMC_MAX_BYTES];

static u32 lp_read(void *device, u32 offset)
{
	return device_read(device, offset);
}

static void lp_write(void *device, u32 offset, u32 value)
{
	device_write(device, CORE_LP, offset, value);
}

static u32 lp_read_slot(void *device, u32 offset)
{
	return slot_read(device, CORE_LP, offset);
}

static void lp_write_slot(void *device, u32 offset, u32 value)
{
	slot_write(device, CORE_LP, offset, value);
}

static void lp_sleep_1ms(void *context)
{
	struct device *device = context;

	device_advance(device, device->now + device_milliseconds(device, 1));
}

static u32 lp_stage(void *context, const u8 *image, u32 size)
{
	memcpy(sram, image, size);
	return SRAM_ADDRESS;
}

const char *boot_firmware_run(struct device *device, const char *folder, u32 base, u32 limit)
{
	static const char *const names[APU_IMAGE_KINDS] = {
		[APU_MICROCODE] = APU_MICROCODE_FIRMWARE,
		[APU_COEFFICIENTS] = APU_COEFFICIENTS_FIRMWARE,
		[APU_MODEL] = APU_MODEL_FIRMWARE,
	};
	static struct kws_error error;
	const struct apu_bus bus = {
		device, lp_read, lp_write, lp_read_slot, lp_write_slot, lp_sleep_1ms, lp_stage,
	};
	struct apu_plan plan = {
		.load = { SRAM_ADDRESS, SRAM_ADDRESS + sizeof(sram) - 1 },
		.read = { base, limit },
		.write = { base, limit },
	};
	u8 *images[APU_IMAGE_KINDS] = { NULL };
	struct apu_problem problem;
	bool good = true;

	device->boot_memory = (struct region){ SRAM_ADDRESS, sizeof(sram), sram };
	for (int kind = 0; good && kind < APU_IMAGE_KINDS; kind++) {
		char path[PATH_MAX];
		size_t size = 0;

		snprintf(path, sizeof(path), "%s/%s", folder, names[kind]);
		good = kws_file_read(path, sizeof(sram), &images[kind], &size, &error) == 0;
		plan.image[kind] = images[kind];
		plan.size[kind] = size;
	}
	if (good && !apu_provision(&bus, &plan, &problem)) {
		snprintf(error.message, sizeof(error.message), "%s %s", problem.subject,
			 problem.predicate);
		good = false;
	}

	for (int kind = 0; kind < APU_IMAGE_KINDS; kind++)
		free(images[kind]);
	return good ? NULL : error.message;
}
