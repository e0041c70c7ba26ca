/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_MEMORY_H
#define RETROSOC_APU_MEMORY_H

#include "device.h"

int apu_memory_init(struct apu *apu);
struct apu_window apu_memory_window(struct apu *apu);
/* Each passes a range, by its DMA address, from one side to the other. */
void *apu_memory_for_cpu(struct apu *apu, u32 address, size_t size);
void apu_memory_for_device(struct apu *apu, u32 address, size_t size);

#endif
