/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The members of the interface that concern typed phrases. Their userdata is the spotter. */
#ifndef KWSD_PHRASE_METHODS_H
#define KWSD_PHRASE_METHODS_H

#include <systemd/sd-bus.h>

/* The bus's policy decides who may call. Without the flag sd-bus would admit root alone. */
#define BY_POLICY SD_BUS_VTABLE_UNPRIVILEGED

extern const sd_bus_vtable spotter_phrase_methods[];

#endif
