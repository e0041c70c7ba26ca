/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* org.kwsd.Spotter1, as daemon/dbus/org.kwsd.Spotter1.xml describes it. */
#ifndef KWSD_INTERFACE_H
#define KWSD_INTERFACE_H

#include <systemd/sd-bus.h>

#include "spotter.h"

int interface_export(sd_bus *connection, struct spotter *spotter);

int interface_emit_event(sd_bus *connection, const struct kws_event *event, uint64_t sequence,
			 uint64_t time, const char *owner);
int interface_emit_change(sd_bus *connection, enum status_change change);

#endif
