/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_LISTEN_H
#define RETROSOC_APU_LISTEN_H

#include "device.h"

/* These drop apu.lock to sleep, and so need apu.control too. */
int apu_listen_start(struct apu_client *client, const struct retrosoc_apu_listen *settings);
int apu_listen_stop(struct apu_client *client);
void apu_listen_abandon(struct apu_client *client);
/* Stops the engine if its input dries up soon, and otherwise returns -EBUSY. */
int apu_listen_wind_down(struct apu *apu);

void apu_listen_service(struct apu *apu, u32 pending);
void apu_listen_tick(struct apu *apu);
/* After system sleep. Returns whether the engine still listens; if not, its client is told. */
bool apu_listen_resume(struct apu *apu);

#endif
