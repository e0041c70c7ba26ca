/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef EMULATOR_QEMU_H
#define EMULATOR_QEMU_H

#include "device.h"

/* A page of APU registers, then the resource controller's page. */
#define BUS_WINDOW 0x2000

/* The functions that return bool return false once QEMU has gone. */
struct qemu {
	/* Call when @bus_fd is readable. */
	bool (*serve)(struct qemu *qemu, struct device *device);
	int bus_fd, qtest_fd;
	const char *irq_input; /* the device, name and number of a GPIO, as qtest takes them */
	bool irq;
	u32 command, bar; /* of the proxy's PCI function */
};

/* qemu.c */
bool qemu_access(struct qemu *qemu, struct device *device, u64 address, u32 size, bool write,
		 u64 *value);
bool qemu_update_irq(struct qemu *qemu, const struct device *device);

/* proxy.c */
bool proxy_serve(struct qemu *qemu, struct device *device);

/* trap.c */
void trap_init(struct qemu *qemu, struct device *device, int memory_fd);

#endif
