// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What both kinds of guest share: the bus window, and the interrupt line, which qtest drives. */
#include "qemu.h"

#include <err.h>
#include <string.h>
#include <sys/socket.h>

#define SLOT_IN_WINDOW 0x11e0

bool qemu_access(struct qemu *qemu, struct device *device, u64 address, u32 size, bool write,
		 u64 *value)
{
	u32 offset = address % BUS_WINDOW;
	bool slot = offset >= REGISTER_SPACE;

	if (size != 4)
		device_violation(device, "a %u-byte access to %#05x", size, offset);
	else if (write && slot)
		slot_write(device, CORE_HP, offset - SLOT_IN_WINDOW, *value);
	else if (write)
		device_write(device, CORE_HP, offset, *value);
	else if (slot)
		*value = slot_read(device, CORE_HP, offset - SLOT_IN_WINDOW);
	else
		*value = device_read(device, offset);

	/* Before the access ends, so that the guest never sees the line lag behind a register. */
	return qemu_update_irq(qemu, device);
}

bool qemu_update_irq(struct qemu *qemu, const struct device *device)
{
	char reply[3];

	if (device_irq(device) == qemu->irq)
		return true;
	qemu->irq = !qemu->irq;
	dprintf(qemu->qtest_fd, "set_irq_in %s %d\n", qemu->irq_input, qemu->irq);
	if (recv(qemu->qtest_fd, reply, sizeof(reply), MSG_WAITALL) != sizeof(reply))
		return false;
	if (memcmp(reply, "OK\n", sizeof(reply)) != 0)
		errx(EXIT_FAILURE, "QEMU does not take the interrupt");
	return true;
}
