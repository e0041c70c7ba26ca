/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a device's trouble means, and what its user can do about it. */
#ifndef KWSD_DIAGNOSIS_H
#define KWSD_DIAGNOSIS_H

#include "status.h"

struct route;

struct diagnosis {
	enum state state;
	char advice[768];
};

/*
 * @code is the errno of a failed open or read; ETIME stands for a device that sends nothing. This
 * may ask ALSA for its cards, and so is for a reader's thread.
 */
void diagnose(int code, const struct route *route, struct diagnosis *diagnosis);

#endif
