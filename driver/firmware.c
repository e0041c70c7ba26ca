// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Brings the APU from any state to ready, by provisioning it or by adopting it from boot firmware.
 * The device tree and the owner's lock say which; trying a guarded register to find out would be a
 * bus error.
 */
#include <crypto/sha2.h>
#include <linux/crc32.h>
#include <linux/delay.h>
#include <linux/firmware.h>
#include <linux/module.h>

#include "apu/image.h"
#include "firmware.h"
#include "hardware.h"
#include "listen.h"
#include "memory.h"
#include "ring.h"
#include "state.h"

MODULE_FIRMWARE(APU_MICROCODE_FIRMWARE);
MODULE_FIRMWARE(APU_COEFFICIENTS_FIRMWARE);
MODULE_FIRMWARE(APU_MODEL_FIRMWARE);

static const struct {
	const char *name;
	bool (*check)(const u8 *image, size_t size, const struct apu_digests *digests,
		      struct apu_refusal *refusal);
} apu_images[APU_IMAGE_KINDS] = {
	[APU_MICROCODE] = { APU_MICROCODE_FIRMWARE, apu_check_microcode },
	[APU_COEFFICIENTS] = { APU_COEFFICIENTS_FIRMWARE, apu_check_coefficients },
	[APU_MODEL] = { APU_MODEL_FIRMWARE, apu_check_model },
};

static u32 apu_crc32(const u8 *data, size_t size)
{
	return ~crc32_le(~0U, data, size);
}

static void apu_sha256(const u8 *data, size_t size, u8 digest[APU_SHA256_BYTES])
{
	sha256(data, size, digest);
}

static const struct apu_digests apu_digests = { .crc32 = apu_crc32, .sha256 = apu_sha256 };

static u32 apu_bus_read(void *apu, u32 offset)
{
	return apu_read(apu, offset);
}

static void apu_bus_write(void *apu, u32 offset, u32 value)
{
	apu_write(apu, offset, value);
}

static u32 apu_bus_read_slot(void *context, u32 offset)
{
	struct apu *apu = context;

	return readl(apu->slot + offset);
}

static void apu_bus_write_slot(void *context, u32 offset, u32 value)
{
	struct apu *apu = context;

	writel(value, apu->slot + offset);
}

static void apu_bus_sleep_1ms(void *context)
{
	usleep_range(1000, 1200);
}

static u32 apu_bus_stage(void *context, const u8 *image, u32 size)
{
	struct apu *apu = context;
	u32 address = apu->memory.layout.audio;

	memcpy(apu_memory_for_cpu(apu, address, size), image, size);
	apu_memory_for_device(apu, address, size);
	return address;
}

/* Records why the device is not provisioned, and returns @error. */
static __printf(3, 4) int apu_refuse(struct apu *apu, int error, const char *format, ...)
{
	char reason[RETROSOC_APU_REASON_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);

	guard(mutex)(&apu->lock);
	apu_unprovisioned(apu, reason);
	return error;
}

static int apu_request_image(struct apu *apu, enum apu_image_kind kind,
			     const struct firmware **firmware)
{
	const char *name = apu_images[kind].name;
	struct apu_refusal refusal;
	int ret = request_firmware(firmware, name, apu->dev);

	if (ret == -ENOENT)
		return apu_refuse(apu, ret, "%s is missing", name);
	/* The loader calls an empty file invalid, which to our caller means a bad argument. */
	if (ret)
		return apu_refuse(apu, ret == -EINVAL ? -ENOEXEC : ret,
				  "%s is empty or cannot be read (%d)", name, ret);
	if (!apu_images[kind].check((*firmware)->data, (*firmware)->size, &apu_digests, &refusal))
		return apu_refuse(apu, -ENOEXEC, "%s: %s, at byte %#x", name, refusal.reason,
				  refusal.offset);
	if ((*firmware)->size > APU_AUDIO_BYTES)
		return apu_refuse(apu, -ENOEXEC, "%s is larger than %d bytes", name,
				  APU_AUDIO_BYTES);
	return 0;
}

/* An image that is locked now may be gone after a suspend, when storage is not back yet. */
static void apu_keep_for_resume(struct apu *apu, enum apu_image_kind kind)
{
	if (kind == APU_COEFFICIENTS && !(apu->capabilities & APU_CAP_COEFFICIENTS))
		return;
	if (firmware_request_cache(apu->dev, apu_images[kind].name))
		dev_warn(apu->dev, "cannot cache %s for resume\n", apu_images[kind].name);
}

/* Waits out whatever a previous driver left running. */
static int apu_take_over(struct apu *apu)
{
	int ret = 0;

	scoped_guard(mutex, &apu->lock) {
		if (apu_read(apu, APU_STATUS) & APU_STATUS_LISTENING)
			ret = apu_listen_wind_down(apu);
	}
	if (ret == -EBUSY)
		return apu_refuse(apu, ret, "the APU still listens; stop I2S, then load again");
	if (ret || apu_wait_for_rest(apu))
		return ret;

	guard(mutex)(&apu->lock);
	apu_die(apu, "it stays busy with work from before");
	return -EIO;
}

static int apu_load(struct apu *apu, const struct apu_bus *bus, struct apu_plan *plan)
{
	struct apu_window memory = apu_memory_window(apu);
	struct apu_layout *layout = &apu->memory.layout;
	struct apu_problem problem;

	if (!apu_find_layout(memory, memory, memory, layout))
		return apu_refuse(apu, -ENXIO, "the DMA memory is too small once aligned");
	plan->read = (struct apu_window){ layout->ring, layout->audio + APU_AUDIO_BYTES - 1 };
	plan->write = (struct apu_window){ layout->ring, layout->ring + APU_RING_BYTES - 1 };
	plan->load = plan->read;

	if (apu_provision(bus, plan, &problem))
		return 0;

	apu_refuse(apu, -EIO, "%s %s (%#x)", problem.subject, problem.predicate, problem.evidence);
	guard(mutex)(&apu->lock);
	if (!apu_is_at_rest(apu))
		apu_die(apu, "it stays busy after a failed load");
	return -EIO;
}

static int apu_provision_here(struct apu *apu, const struct apu_bus *bus)
{
	const struct firmware *firmware[APU_IMAGE_KINDS] = {};
	struct apu_plan plan = {};
	int kind, ret = 0;

	/* A loaded image stays until a hard reset, so all must pass before any is loaded. */
	for (kind = 0; kind < APU_IMAGE_KINDS; kind++) {
		if (!apu_needs_image(bus, kind)) {
			apu_keep_for_resume(apu, kind);
			continue;
		}
		ret = apu_request_image(apu, kind, &firmware[kind]);
		if (ret)
			goto release;
		plan.image[kind] = firmware[kind]->data;
		plan.size[kind] = firmware[kind]->size;
	}

	ret = apu_take_over(apu) ?: apu_load(apu, bus, &plan);
release:
	for (kind = 0; kind < APU_IMAGE_KINDS; kind++)
		release_firmware(firmware[kind]);
	return ret;
}

/* Only reads, until the APU is known to belong to this core. */
static int apu_adopt(struct apu *apu, const struct apu_bus *bus)
{
	struct apu_window memory = apu_memory_window(apu);
	struct apu_window read, write;
	struct apu_problem problem;

	if (!apu_is_provisioned(bus, &problem))
		return apu_refuse(apu, -ENXIO, "%sboot firmware must provision it: %s %s (%#x)",
				  apu->slot ? "its owner is locked, so " : "", problem.subject,
				  problem.predicate, problem.evidence);

	read.base = apu_read(apu, APU_READ_BASE);
	read.limit = apu_read(apu, APU_READ_LIMIT);
	write.base = apu_read(apu, APU_WRITE_BASE);
	write.limit = apu_read(apu, APU_WRITE_LIMIT);
	if (apu_find_layout(memory, read, write, &apu->memory.layout))
		return apu_take_over(apu);

	/* Any user can read the reason, so the kernel's addresses go to the log only. */
	dev_info(apu->dev, "the DMA memory is at %#x-%#x\n", memory.base, memory.limit);
	return apu_refuse(apu, -ENXIO, "DMA windows (read %#x-%#x, write %#x-%#x) miss its memory",
			  read.base, read.limit, write.base, write.limit);
}

int apu_bring_up(struct apu *apu)
{
	const struct apu_bus bus = {
		.context = apu,
		.read = apu_bus_read,
		.write = apu_bus_write,
		.read_slot = apu_bus_read_slot,
		.write_slot = apu_bus_write_slot,
		.sleep_1ms = apu_bus_sleep_1ms,
		.stage = apu_bus_stage,
	};
	int ret;

	lockdep_assert_held(&apu->control);
	scoped_guard(mutex, &apu->lock)
		apu->adopts = !apu->slot || apu_read(apu, APU_OWNER_STATUS) & APU_OWNER_LOCKED;
	ret = apu->adopts ? apu_adopt(apu, &bus) : apu_provision_here(apu, &bus);
	if (ret)
		return ret;

	guard(mutex)(&apu->lock);
	if (!apu_reset(apu))
		return -EIO;
	apu_ring_start(apu);
	/* A device with any other model has been refused. */
	apu_provisioned(apu, APUM_CRC);
	return 0;
}
