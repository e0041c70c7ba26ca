// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The APU's slot in the resource controller. */
#include "device.h"

#define ACKNOWLEDGE_CYCLES 2

static bool is_reachable(struct device *device, enum core core, u32 offset)
{
	bool stopped = device->guarded && core == CORE_HP;

	if (!stopped && offset <= SLOT_FAULT && offset % 4 == 0)
		return true;
	device_violation(device, "slot access at %#x: %s", offset,
			 stopped ? "the fabric stops HP" : "no such register");
	return false;
}

static bool is_acknowledged(const struct device *device)
{
	return device_is_quiesced(device) && device->now >= device->chip.acknowledged_at;
}

u32 slot_read(struct device *device, enum core core, u32 offset)
{
	const struct chip *chip = &device->chip;

	if (!is_reachable(device, core, offset))
		return 0;
	switch (offset) {
	case SLOT_OWNER:
		return chip->owner;
	case SLOT_CONTROL:
		return chip->slot_control;
	case SLOT_STATUS:
		return (chip->owner & 3) | chip->slot_control << 2 | device_is_idle(device) << 4 |
		       chip->slot_fault << 5 |
		       !!(REG(device, IRQ_STATE) & REG(device, IRQ_ENABLE)) << 6 |
		       is_acknowledged(device) << 7;
	default:
		return chip->slot_fault;
	}
}

static void write_owner(struct device *device, u32 value)
{
	struct chip *chip = &device->chip;
	bool changes = (value ^ chip->owner) & 3;

	if (value & ~(OWNER_LOCK | CORE_HP) || chip->owner & OWNER_LOCK ||
	    (changes && !(is_acknowledged(device) && device_is_idle(device)))) {
		device_violation(device, "owner %#x: not unlocked, quiesced, idle and acknowledged",
				 value);
		chip->slot_fault = true;
		return;
	}
	chip->owner = value;
}

void slot_write(struct device *device, enum core core, u32 offset, u32 value)
{
	struct chip *chip = &device->chip;

	if (!is_reachable(device, core, offset))
		return;
	if (offset == SLOT_OWNER) {
		write_owner(device, value);
	} else if (offset == SLOT_CONTROL && value <= 3) {
		if (value & ~chip->slot_control & BIT(0))
			chip->acknowledged_at = device_handshake(device, ACKNOWLEDGE_CYCLES);
		chip->activity.reset_due |= value >> 1;
		chip->slot_control = value;
		device_advance(device, device->now);
	} else if (offset == SLOT_FAULT && value <= 1) {
		chip->slot_fault &= !value;
	} else {
		device_violation(device, "slot write of %#x to %#x: read-only or reserved", value,
				 offset);
	}
}
