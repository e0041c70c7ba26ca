/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_WATCHDOG_H
#define RETROSOC_APU_WATCHDOG_H

#include "device.h"

void apu_watchdog_init(struct apu *apu);
/* Nothing starts it again until apu.paused is cleared. */
void apu_watchdog_stop(struct apu *apu);

#endif
