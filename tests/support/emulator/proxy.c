// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * All that depends on QEMU's experimental x-pci-proxy-dev. The device is a PCI function with one
 * BAR, which holds the bus window of qemu.h. tests/system/vm/apu.asl has the guest's view.
 */
#include "qemu.h"

#include <err.h>
#include <linux/pci_regs.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum {
	MEMORY_MAP,
	REPLY,
	CONFIG_WRITE,
	CONFIG_READ,
	BAR_WRITE,
	BAR_READ,
	IRQ_FD,
	RESET
};

struct message {
	int32_t command;
	u64 size;
	union {
		u64 value;
		struct {
			u64 address[MAX_REGIONS], size[MAX_REGIONS], offset[MAX_REGIONS];
		} map;
		struct {
			u32 address, value;
			int32_t length;
		} config;
		struct {
			u64 address, value;
			u32 size;
		} bar;
	};
};

#define HEADER_BYTES offsetof(struct message, value)

/* Returns the number of descriptors that came with the message, or -1 at the end. */
static int receive(int fd, struct message *message, int fds[MAX_REGIONS])
{
	_Alignas(struct cmsghdr) char space[CMSG_SPACE(MAX_REGIONS * sizeof(int))];
	struct iovec vector = { message, HEADER_BYTES };
	struct msghdr header = {
		.msg_iov = &vector,
		.msg_iovlen = 1,
		.msg_control = space,
		.msg_controllen = sizeof(space),
	};
	struct cmsghdr *rights;

	if (recvmsg(fd, &header, MSG_WAITALL) != HEADER_BYTES)
		return -1;
	if (message->size > sizeof(message->map))
		errx(EXIT_FAILURE, "QEMU's proxy protocol has changed");
	if (message->size &&
	    recv(fd, &message->value, message->size, MSG_WAITALL) != (ssize_t)message->size)
		return -1;

	rights = CMSG_FIRSTHDR(&header);
	if (!rights)
		return 0;
	memcpy(fds, CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
	return (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
}

static void map_memory(struct device *device, const struct message *message, const int *fds,
		       int count)
{
	for (int i = 0; i < MAX_REGIONS; i++) {
		struct region *region = &device->memory[i];

		if (region->size)
			munmap(region->bytes, region->size);
		*region = (struct region){ 0 };
		if (i >= count)
			continue;

		region->address = message->map.address[i];
		region->size = message->map.size[i];
		region->bytes = mmap(NULL, region->size, PROT_READ | PROT_WRITE, MAP_SHARED, fds[i],
				     (off_t)message->map.offset[i]);
		if (region->bytes == MAP_FAILED)
			err(EXIT_FAILURE, "guest memory");
	}
}

static u32 read_config(const struct qemu *qemu, u32 address)
{
	/* Once it decodes, the function hides: Linux would find its BAR in conflict with ACPI. */
	if (qemu->command & PCI_COMMAND_MEMORY && address < PCI_COMMAND)
		return 0xffffffff;
	switch (address) {
	case PCI_VENDOR_ID:
	case PCI_DEVICE_ID:
		return 0x1234;
	case PCI_COMMAND:
		return qemu->command;
	case PCI_BASE_ADDRESS_0:
		return qemu->bar;
	default:
		return 0;
	}
}

bool proxy_serve(struct qemu *qemu, struct device *device)
{
	struct message message = { 0 }, reply = { .command = REPLY, .size = sizeof(reply.value) };
	const ssize_t reply_bytes = HEADER_BYTES + sizeof(reply.value);
	int fds[MAX_REGIONS] = { 0 };
	int count = receive(qemu->bus_fd, &message, fds);

	if (count < 0)
		return false;
	if (message.command == MEMORY_MAP)
		map_memory(device, &message, fds, count);
	while (count--)
		close(fds[count]);

	switch (message.command) {
	case MEMORY_MAP:
	case IRQ_FD:
		return true;
	case CONFIG_WRITE:
		if (message.config.address == PCI_COMMAND)
			qemu->command = message.config.value;
		if (message.config.address == PCI_BASE_ADDRESS_0)
			qemu->bar = message.config.value & ~(BUS_WINDOW - 1);
		break;
	case CONFIG_READ:
		reply.value = read_config(qemu, message.config.address);
		break;
	case BAR_WRITE:
	case BAR_READ:
		reply.value = message.bar.value;
		if (!qemu_access(qemu, device, message.bar.address, message.bar.size,
				 message.command == BAR_WRITE, &reply.value))
			return false;
		break;
	}
	return write(qemu->bus_fd, &reply, reply_bytes) == reply_bytes;
}
