/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The methods of the bus's interface that give the recent matches. Their userdata is the spotter.
 */
#ifndef KWSD_RECENT_METHODS_H
#define KWSD_RECENT_METHODS_H

#include <systemd/sd-bus.h>

extern const sd_bus_vtable spotter_recent_methods[];

#endif
