/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_POWER_H
#define RETROSOC_APU_POWER_H

#include "device.h"

extern const struct dev_pm_ops apu_pm_operations;

/* This is final. Afterwards the APU writes no memory unless it is dead, and files get ENODEV. */
void apu_shut_down(struct apu *apu);

#endif
