// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The three image loaders. An image is fetched when its load ends, so changing it early shows. */
#include <err.h>
#include <string.h>

#include "device.h"
#include "model/digests.h"

#define BYTES_PER_CYCLE 2

#define BUSY BIT(0)
#define VALID BIT(1)
#define LOCKED BIT(2)

struct verdict {
	u32 status, code, detail;
};

static const struct loader {
	u32 address, status, actual_crc, size, irq;
	bool (*check)(const u8 *, size_t, const struct apu_digests *, struct apu_refusal *);
	struct verdict bad_crc, bad_image;
} loaders[IMAGE_COUNT] = {
	[IMAGE_MICROCODE] = { MC_ADDRESS,
			      MC_STATUS,
			      MC_ACTUAL_CRC,
			      0,
			      IRQ_MICROCODE,
			      apu_check_microcode,
			      { BIT(6), CODE_MICROCODE_CRC, 0 },
			      { BIT(2), CODE_MICROCODE, 0 } },
	[IMAGE_COEFFICIENTS] = { COEFF_ADDRESS,
				 COEFF_STATUS,
				 COEFF_ACTUAL_CRC,
				 61504,
				 IRQ_COEFFICIENTS,
				 apu_check_coefficients,
				 { BIT(10), CODE_IMAGE_CRC, 0x09000003 },
				 { BIT(9), CODE_IMAGE, 0x09000002 } },
	[IMAGE_MODEL] = { MODEL_ADDRESS,
			  MODEL_STATUS,
			  MODEL_ACTUAL_CRC,
			  32768,
			  IRQ_MODEL,
			  apu_check_model,
			  { BIT(11), CODE_IMAGE_CRC, 0x07000004 },
			  { BIT(8), CODE_IMAGE, 0x07000002 } },
};

bool loader_is_locked(const struct device *device, enum image image)
{
	return REG(device, loaders[image].status) & VALID;
}

const char *loader_start(struct device *device, enum image image)
{
	const struct loader *loader = &loaders[image];
	u32 address = REG(device, loader->address), size = REG(device, loader->address + 4);
	struct chip *chip = &device->chip;

	if (image != IMAGE_MICROCODE && device->build == BUILD_NO_KEYWORDS)
		return "no keyword engine";
	if (!device_is_idle(device) || !device_is_quiesced(device) || (chip->owner & 3) != CORE_LP)
		return "a load needs an idle, quiesced APU that LP owns";
	if (loader_is_locked(device, image))
		return "the image is locked";
	if (!size || (loader->size && size != loader->size))
		return "wrong image size";
	if (!device_may_read(device, address, size))
		return "the image is outside the read window";
	if (image != IMAGE_MICROCODE && REG(device, KWS_CONTROL) & 1)
		return "the keyword engine is enabled";
	if (image == IMAGE_MODEL && device->build == BUILD_P9 &&
	    !loader_is_locked(device, IMAGE_COEFFICIENTS))
		return "the coefficients come before the model";

	REG(device, loader->status) = BUSY;
	chip->loading = true;
	chip->load = image;
	chip->load_ends = device_takes_fault(device, FAULT_HANG) ?
				  NEVER :
				  device_handshake(device, size / BYTES_PER_CYCLE);
	return NULL;
}

static void lock_image(struct device *device, enum image image, const u8 *bytes, u32 size)
{
	REG(device, loaders[image].status) = image == IMAGE_MICROCODE ? VALID : VALID | LOCKED;
	REG(device, IRQ_STATE) |= loaders[image].irq;

	if (image == IMAGE_MICROCODE) {
		REG(device, MC_ABI) = apu_le32(bytes + 4);
		REG(device, MC_BUILD_ID_LO) = apu_le32(bytes + 48);
		REG(device, MC_BUILD_ID_HI) = apu_le32(bytes + 52);
		REG(device, MC_LOCK) = 1;
		device_count(device, MC_LOAD_COUNT, 1);
	} else if (image == IMAGE_MODEL) {
		REG(device, KWS_CONFIG) = 0x380;
		model_load(device, bytes, size);
	} else {
		REG(device, COEFF_ID_LO) = apu_le32(bytes + 0x28);
		REG(device, COEFF_ID_HI) = apu_le32(bytes + 0x2c);
	}
}

void loader_finish(struct device *device)
{
	enum image image = device->chip.load;
	const struct loader *loader = &loaders[image];
	u32 address = REG(device, loader->address), size = REG(device, loader->address + 4);
	const u8 *source = device_dma(device, address, size, false);
	CLEANUP(free) u8 *bytes = NULL;
	const struct verdict *failure = NULL;
	struct apu_refusal refusal;
	u32 header = MIN(size, APU_HEADER_BYTES);

	device->chip.loading = false;
	REG(device, loader->status) = 0;
	if (image != IMAGE_MICROCODE)
		REG(device, IRQ_STATE) |= loader->irq;
	if (!source) {
		device_error(device, CODE_AXI_READ, STAGE_LOADER, address, 0);
		return;
	}
	bytes = malloc(size);
	if (!bytes)
		err(EXIT_FAILURE, "image");
	memcpy(bytes, source, size);

	/* On purpose, this is stricter than the real loaders, which check less. */
	if (!loader->check(bytes, size, &kws_digests, &refusal)) {
		device_violation(device, "the APU was given a bad image: %s", refusal.reason);
		failure = &loader->bad_image;
	}
	if (device_takes_fault(device, FAULT_CORRUPT_LOAD))
		bytes[size - 1] ^= 1;
	REG(device, loader->actual_crc) = kws_digests.crc32(bytes + header, size - header);
	if (REG(device, loader->actual_crc) != REG(device, loader->address + 8))
		failure = &loader->bad_crc;

	if (failure) {
		REG(device, loader->status) = failure->status;
		device_error(device, failure->code, STAGE_LOADER, address, failure->detail);
	} else {
		lock_image(device, image, bytes, size);
	}
}
