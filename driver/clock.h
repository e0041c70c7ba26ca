/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_CLOCK_H
#define RETROSOC_APU_CLOCK_H

#include "device.h"

/* The attributes of the misc device. */
extern const struct attribute_group *apu_clock_groups[];

int apu_clock_init(struct apu *apu);
/* Keeps the rate as it is until released. -EOPNOTSUPP: it is unknown or below @least_hz. */
int apu_clock_hold(struct apu *apu, unsigned long least_hz);
void apu_clock_release(struct apu *apu);

#endif
