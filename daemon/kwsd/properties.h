/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef KWSD_PROPERTIES_H
#define KWSD_PROPERTIES_H

#include <stdbool.h>
#include <systemd/sd-bus.h>

/* The interface's properties, for a struct spotter. Anyone may read them. */
extern const sd_bus_vtable spotter_properties[];

/* Whether other users can read them, as on the system bus. */
bool properties_are_public(sd_bus *connection);

#endif
