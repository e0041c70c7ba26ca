/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Announces the service as _wyoming._tcp, whenever Avahi runs. Home Assistant then offers it. */
#ifndef WYOMING_ZEROCONF_H
#define WYOMING_ZEROCONF_H

#include <systemd/sd-event.h>

#include "daemon/wyoming/sockets.h"

struct zeroconf;

/* An empty @name stands for "kwsd on HOST". */
struct zeroconf *zeroconf_new(sd_event *loop, const char *name, const struct sockets *sockets,
			      struct kws_error *error);
void zeroconf_free(struct zeroconf *zeroconf);
DEFINE_CLEANUP(struct zeroconf *, zeroconf_free)

#endif
