/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_RING_H
#define RETROSOC_APU_RING_H

#include "device.h"

/* Follows apu_reset(). */
void apu_ring_start(struct apu *apu);
void apu_ring_submit(struct apu *apu, struct apu_job *job);
/* Ends the jobs that the APU has finished, and gives it more. */
void apu_ring_service(struct apu *apu);
void apu_ring_check_progress(struct apu *apu);

#endif
