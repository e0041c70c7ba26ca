// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The Arm guest's accesses. QEMU has no proxy there, so tests/system/vm/arm/monitor.S traps each
 * one, leaves the CPU's registers in the guest's memory, and sends a byte. A byte back resumes it.
 */
#include <err.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "qemu.h"

#define RAM_ADDRESS 0x40000000
#define ZERO_REGISTER 31

/* The last page of RAM starts with this. */
struct trap {
	u64 registers[ZERO_REGISTER + 1];
	u64 syndrome, virtual_address, physical_page; /* ESR_EL2, FAR_EL2 and HPFAR_EL2 */
};

static bool trap_serve(struct qemu *qemu, struct device *device)
{
	struct trap *trap = (void *)(device->memory[0].bytes + device->memory[0].size - 4096);
	const u64 data_abort = 0x24;
	char byte;

	if (read(qemu->bus_fd, &byte, 1) != 1)
		return false;
	if (trap->syndrome >> 26 != data_abort || !(trap->syndrome & BIT(24)))
		errx(EXIT_FAILURE, "a trap that is no plain load or store: %#" PRIx64,
		     trap->syndrome);

	trap->registers[ZERO_REGISTER] = 0;
	return qemu_access(qemu, device, trap->physical_page << 8 | (trap->virtual_address & 0xfff),
			   BIT(trap->syndrome >> 22 & 3), trap->syndrome & BIT(6),
			   &trap->registers[trap->syndrome >> 16 & 31]) &&
	       write(qemu->bus_fd, &byte, 1) == 1;
}

void trap_init(struct qemu *qemu, struct device *device, int memory_fd)
{
	off_t size = lseek(memory_fd, 0, SEEK_END);
	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory_fd, 0);

	if (bytes == MAP_FAILED)
		err(EXIT_FAILURE, "guest memory");
	device->memory[0] = (struct region){ RAM_ADDRESS, size, bytes };
	qemu->serve = trap_serve;
}
