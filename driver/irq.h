/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_IRQ_H
#define RETROSOC_APU_IRQ_H

#include "device.h"

int apu_irq_init(struct apu *apu);
/* Whether the APU has finished something that the handler has not dealt with. */
bool apu_irq_is_due(struct apu *apu);
/* Does the handler's work without it. */
void apu_irq_poll(struct apu *apu);

#endif
