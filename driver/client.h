/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_CLIENT_H
#define RETROSOC_APU_CLIENT_H

#include "device.h"

void apu_client_post(struct apu_client *client, const struct retrosoc_apu_event *event);
void apu_wake_clients(struct apu *apu);

#endif
