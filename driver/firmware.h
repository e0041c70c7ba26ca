/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_FIRMWARE_H
#define RETROSOC_APU_FIRMWARE_H

#include "device.h"

/* Provisions or adopts the APU, and starts the ring. The state says why it failed. */
int apu_bring_up(struct apu *apu);

#endif
