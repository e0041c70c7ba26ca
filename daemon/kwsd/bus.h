/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The connection to the bus, which is made again whenever it breaks. */
#ifndef KWSD_BUS_H
#define KWSD_BUS_H

#include <systemd/sd-bus.h>

#include "reloader.h"

struct bus;

/* Connect, export @spotter and @reloader, and take the name. */
struct bus *bus_new(sd_event *loop, struct spotter *spotter, struct reloader *reloader, bool user,
		    struct kws_error *error);
void bus_free(struct bus *bus);
DEFINE_CLEANUP(struct bus *, bus_free)

/* The connection to send a signal on; NULL while there is none, or the bus is not reading. */
sd_bus *bus_get_outlet(struct bus *bus);

#endif
