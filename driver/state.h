/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_STATE_H
#define RETROSOC_APU_STATE_H

#include "device.h"

/* Returns the errno with which new work is refused, or 0. */
int apu_check_usable(struct apu *apu);
enum retrosoc_apu_fault apu_fault_of_code(u32 code);

/* Masks the interrupt, and starts no more work. */
void apu_switch_off(struct apu *apu);
/* Resets an APU that should be at rest. If it is not, it is dead. */
bool apu_reset(struct apu *apu);
/* Has the watchdog look soon, if the APU has work. */
void apu_watch(struct apu *apu);

/* Counts, logs and announces a fault. */
__printf(3, 4) void apu_report(struct apu *apu, enum retrosoc_apu_fault fault, const char *format,
			       ...);
/* Reports a fault of the ring, and has the watchdog finish the recovery. */
__printf(3, 4) void apu_recover(struct apu *apu, enum retrosoc_apu_fault fault, const char *format,
				...);
void apu_recovered(struct apu *apu);
void apu_provisioned(struct apu *apu, u32 model_crc);
void apu_unprovisioned(struct apu *apu, const char *reason);
void apu_die(struct apu *apu, const char *reason);

#endif
