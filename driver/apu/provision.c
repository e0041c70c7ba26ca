// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Every write here follows a read that shows it will be accepted. Everything
 * is polled, since the interrupt goes only to the APU's owner.
 */
#include "provision.h"

#include "image.h"
#include "regs.h"

/* The microcode loader also verifies control flow, which is the slow part. */
#define WAIT_MS 5000

struct loader {
	const char *name;
	u32 image;
	u32 command, command_load;
	u32 status;
	u32 lock, lock_bit;
	u32 actual_crc;
	u32 frozen_crc; /* 0 if there is more than one valid image */
};

static const struct loader loaders[APU_IMAGE_KINDS] = {
	[APU_MICROCODE] = {
		.name = "the microcode",
		.image = APU_MC_IMAGE,
		.command = APU_COMMAND, .command_load = APU_COMMAND_LOAD_MICROCODE,
		.status = APU_MC_STATUS,
		.lock = APU_MC_LOCK, .lock_bit = APU_MC_LOCKED,
		.actual_crc = APU_MC_ACTUAL_CRC,
	},
	[APU_COEFFICIENTS] = {
		.name = "the coefficient image",
		.image = APU_COEFF_IMAGE,
		.command = APU_COEFF_COMMAND, .command_load = APU_COEFF_COMMAND_LOAD,
		.status = APU_COEFF_STATUS,
		.lock = APU_COEFF_STATUS, .lock_bit = APU_LOADER_LOCKED,
		.actual_crc = APU_COEFF_ACTUAL_CRC,
		.frozen_crc = APUC_CRC,
	},
	[APU_MODEL] = {
		.name = "the model",
		.image = APU_MODEL_IMAGE,
		.command = APU_COMMAND, .command_load = APU_COMMAND_LOAD_MODEL,
		.status = APU_MODEL_STATUS,
		.lock = APU_MODEL_STATUS, .lock_bit = APU_LOADER_LOCKED,
		.actual_crc = APU_MODEL_ACTUAL_CRC,
		.frozen_crc = APUM_CRC,
	},
};

static u32 get(const struct apu_bus *bus, u32 offset)
{
	return bus->read(bus->context, offset);
}

static void set(const struct apu_bus *bus, u32 offset, u32 value)
{
	bus->write(bus->context, offset, value);
}

static bool fail(struct apu_problem *problem, const char *subject, const char *predicate,
		 u32 evidence)
{
	problem->subject = subject;
	problem->predicate = predicate;
	problem->evidence = evidence;
	return false;
}

static bool wait_for(const struct apu_bus *bus, u32 (*read)(void *context, u32 offset), u32 offset,
		     u32 mask, u32 value)
{
	for (int waited = 0; waited < WAIT_MS; waited++) {
		if ((read(bus->context, offset) & mask) == value)
			return true;
		bus->sleep_1ms(bus->context);
	}
	return false;
}

static bool wait_idle(const struct apu_bus *bus, struct apu_problem *problem)
{
	return wait_for(bus, bus->read, APU_STATUS, APU_STATUS_IDLE, APU_STATUS_IDLE) ||
	       fail(problem, "the APU", "does not become idle", get(bus, APU_STATUS));
}

static bool has_loader(const struct apu_bus *bus, enum apu_image_kind kind)
{
	return kind != APU_COEFFICIENTS || get(bus, APU_CAPABILITY0) & APU_CAP_COEFFICIENTS;
}

static bool is_locked(const struct apu_bus *bus, const struct loader *loader)
{
	return get(bus, loader->lock) & loader->lock_bit;
}

bool apu_needs_image(const struct apu_bus *bus, enum apu_image_kind kind)
{
	return has_loader(bus, kind) && !is_locked(bus, &loaders[kind]);
}

static bool check_image(const struct apu_bus *bus, const struct loader *loader, u32 crc,
			struct apu_problem *problem)
{
	u32 status = get(bus, loader->status);
	u32 actual = get(bus, loader->actual_crc);

	if (!(status & APU_LOADER_VALID) || !is_locked(bus, loader))
		return fail(problem, loader->name, "is not loaded and locked", status);
	if (crc && actual != crc)
		return fail(problem, loader->name, "is locked with the wrong CRC", actual);
	return true;
}

static bool load(const struct apu_bus *bus, const struct apu_plan *plan, enum apu_image_kind kind,
		 struct apu_problem *problem)
{
	const struct loader *loader = &loaders[kind];
	const u8 *image = plan->image[kind];
	u32 size = plan->size[kind];
	u32 address, crc;

	if (!image)
		return fail(problem, loader->name, "was not supplied", 0);
	address = bus->stage(bus->context, image, size);
	if (address % APU_IMAGE_ALIGN || address < plan->load.base ||
	    (u64)address + size - 1 > plan->load.limit)
		return fail(problem, loader->name, "is misaligned or outside the window", address);

	crc = loader->frozen_crc ? loader->frozen_crc : apu_le32(image + APUMC_CRC_AT);
	set(bus, loader->image + APU_IMAGE_ADDRESS, address);
	set(bus, loader->image + APU_IMAGE_SIZE, size);
	set(bus, loader->image + APU_IMAGE_EXPECTED_CRC, crc);
	set(bus, loader->command, loader->command_load);

	if (!wait_for(bus, bus->read, loader->status, APU_LOADER_BUSY, 0))
		return fail(problem, loader->name, "does not finish loading",
			    get(bus, loader->status));
	if (!wait_idle(bus, problem))
		return false;
	if (get(bus, APU_ERROR_STATUS) & APU_ERROR_VALID)
		return fail(problem, loader->name, "was refused by the APU",
			    get(bus, APU_ERROR_DETAIL));
	return check_image(bus, loader, crc, problem);
}

/* A change of owner that the controller is not ready for raises its fault interrupt. */
static bool give_to(const struct apu_bus *bus, u32 owner, struct apu_problem *problem)
{
	const u32 ready = APU_SLOT_QUIESCED | APU_SLOT_IDLE | APU_SLOT_ACKNOWLEDGED;
	const u32 seen = APU_OWNER_MASK | APU_OWNER_QUIESCED;

	if (!wait_for(bus, bus->read_slot, APU_SLOT_STATUS, ready, ready))
		return fail(problem, "the APU", "does not quiesce",
			    bus->read_slot(bus->context, APU_SLOT_STATUS));
	if ((bus->read_slot(bus->context, APU_SLOT_OWNER) & APU_OWNER_MASK) != owner)
		bus->write_slot(bus->context, APU_SLOT_OWNER, owner);
	if (!wait_for(bus, bus->read, APU_OWNER_STATUS, seen, owner | APU_OWNER_QUIESCED))
		return fail(problem, "the owner", "does not change", get(bus, APU_OWNER_STATUS));
	return wait_idle(bus, problem);
}

static void set_windows(const struct apu_bus *bus, struct apu_window read, struct apu_window write)
{
	set(bus, APU_READ_BASE, read.base);
	set(bus, APU_READ_LIMIT, read.limit);
	set(bus, APU_WRITE_BASE, write.base);
	set(bus, APU_WRITE_LIMIT, write.limit);
}

bool apu_provision(const struct apu_bus *bus, const struct apu_plan *plan,
		   struct apu_problem *problem)
{
	const struct apu_window nothing = { .base = 0xffffffff, .limit = 0 };
	u32 owner = get(bus, APU_OWNER_STATUS);

	if (owner & APU_OWNER_LOCKED)
		return fail(problem, "the owner", "is locked", owner);
	bus->write_slot(bus->context, APU_SLOT_CONTROL, APU_SLOT_QUIESCE);
	if (!give_to(bus, APU_OWNER_LP, problem))
		return false;

	/* This disables the keyword engine, as the loaders require. */
	set(bus, APU_COMMAND, APU_COMMAND_SOFT_RESET);
	if (!wait_idle(bus, problem))
		return false;
	set(bus, APU_ERROR_STATUS, APU_ERROR_VALID);
	set(bus, APU_DMA_TIMEOUT, APU_DMA_TIMEOUT_CYCLES);

	set_windows(bus, plan->load, nothing);
	for (enum apu_image_kind kind = 0; kind < APU_IMAGE_KINDS; kind++) {
		if (apu_needs_image(bus, kind) && !load(bus, plan, kind, problem))
			return false;
	}
	set_windows(bus, plan->read, plan->write);

	if (!give_to(bus, APU_OWNER_HP, problem))
		return false;
	bus->write_slot(bus->context, APU_SLOT_CONTROL, 0);
	/* If the release never shows, the check below says so. */
	wait_for(bus, bus->read, APU_OWNER_STATUS, APU_OWNER_QUIESCED, 0);
	return apu_is_provisioned(bus, problem);
}

bool apu_is_provisioned(const struct apu_bus *bus, struct apu_problem *problem)
{
	u32 owner = get(bus, APU_OWNER_STATUS);

	for (enum apu_image_kind kind = 0; kind < APU_IMAGE_KINDS; kind++) {
		const struct loader *loader = &loaders[kind];

		if (has_loader(bus, kind) && !check_image(bus, loader, loader->frozen_crc, problem))
			return false;
	}
	if ((owner & APU_OWNER_MASK) != APU_OWNER_HP)
		return fail(problem, "the owner", "is not HP", owner);
	if (owner & (APU_OWNER_QUIESCED | APU_OWNER_IN_RESET))
		return fail(problem, "the APU", "is quiesced or in reset", owner);
	return true;
}
