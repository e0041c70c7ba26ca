/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_HARDWARE_H
#define RETROSOC_APU_HARDWARE_H

#include "device.h"

/* Idle, and bound to stay so. */
bool apu_is_at_rest(struct apu *apu);
/* Sleeps for as long as the APU is busy and makes progress. */
bool apu_wait_for_rest(struct apu *apu);
/* Returns false if the APU is not at rest, or does not come back. */
bool apu_soft_reset(struct apu *apu);

void apu_progress_restart(struct apu_progress *progress);
/* Whether @jobs jobs have stood still for @timeouts job timeouts, or taken far too long. */
bool apu_progress_has_stalled(struct apu *apu, struct apu_progress *progress, unsigned int jobs,
			      unsigned int timeouts);

#endif
