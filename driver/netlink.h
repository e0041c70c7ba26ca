/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_NETLINK_H
#define RETROSOC_APU_NETLINK_H

#include "device.h"

int apu_netlink_init(void);
void apu_netlink_exit(void);
/* Gives the device its index and name, until it is unbound. */
int apu_netlink_add(struct apu *apu);
void apu_netlink_notify(struct apu *apu, enum retrosoc_apu_health health,
			enum retrosoc_apu_fault fault, const char *reason);

#endif
