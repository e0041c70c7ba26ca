/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef EMULATOR_CONTROL_H
#define EMULATOR_CONTROL_H

#include <limits.h>

#include "device.h"

/* A socket on which tests command the device; control.c lists the commands. */
struct control {
	int fd;
	size_t length;
	char line[PATH_MAX + 64];
};

/* Call when the socket is readable. Returns false at its end. */
bool control_serve(struct control *control, struct device *device);

#endif
