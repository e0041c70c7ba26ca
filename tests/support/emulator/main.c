// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Serves one QEMU until it exits, and prints each violation as a line on standard output. The
 * guest is x86 and BUS_FD its PCI proxy, or with MEMORY_FD it is Arm and BUS_FD its doorbell.
 */
#include <err.h>
#include <poll.h>
#include <signal.h>
#include <time.h>

#include "control.h"
#include "qemu.h"

#define USAGE "IRQ_INPUT QTEST_FD BUS_FD HOST_CONTROL_FD GUEST_CONTROL_FD [MEMORY_FD]"

static struct device device = { .build = BUILD_P9, .hz = RESET_CLOCK_HZ, .live = true };

/* Runs the model for the time that has passed since the last call. */
static u64 catch_up(void)
{
	static double last;
	struct timespec time;
	double seconds, passed;

	clock_gettime(CLOCK_MONOTONIC, &time);
	seconds = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
	passed = last > 0 ? seconds - last : 0;
	last = seconds;
	return device_advance(&device, device.now + (u64)(passed * (double)device.hz));
}

/* A wake-up for each of the model's steps would keep the host busy, so they come in batches. */
static void wait_until(struct pollfd *fds, size_t count, u64 cycle)
{
	u64 milliseconds = (cycle - device.now) / device_milliseconds(&device, 1);
	u64 least = device.i2s.running ? 5 : 1;

	if (poll(fds, count, cycle == NEVER ? -1 : (int)MAX(milliseconds, least)) < 0)
		err(EXIT_FAILURE, "poll");
}

static void serve(struct qemu *qemu, struct control *host, struct control *guest)
{
	struct pollfd fds[] = {
		{ .fd = qemu->bus_fd, .events = POLLIN },
		{ .fd = host->fd, .events = POLLIN },
		{ .fd = guest->fd, .events = POLLIN },
	};

	for (;;) {
		u64 next = catch_up();

		if (!qemu_update_irq(qemu, &device))
			return;
		wait_until(fds, ARRAY_SIZE(fds), next);
		catch_up();

		if ((fds[0].revents && !qemu->serve(qemu, &device)) ||
		    (fds[1].revents && !control_serve(host, &device)) ||
		    (fds[2].revents && !control_serve(guest, &device)))
			return;
	}
}

int main(int argc, char **argv)
{
	struct qemu qemu = { .serve = proxy_serve };

	if (argc != 6 && argc != 7)
		errx(2, "usage: apu-emulator " USAGE);
	qemu.irq_input = argv[1];
	qemu.qtest_fd = atoi(argv[2]);
	qemu.bus_fd = atoi(argv[3]);
	if (argc == 7)
		trap_init(&qemu, &device, atoi(argv[6]));

	signal(SIGPIPE, SIG_IGN);
	device.log = stdout;
	device_hard_reset(&device);
	serve(&qemu, &(struct control){ .fd = atoi(argv[4]) },
	      &(struct control){ .fd = atoi(argv[5]) });
	device_release(&device);
	return EXIT_SUCCESS;
}
