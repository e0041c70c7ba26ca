/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The members of the interface that concern typed phrases. Their userdata is the spotter. */
#ifndef KWSD_PHRASE_METHODS_H
#define KWSD_PHRASE_METHODS_H

#include <systemd/sd-bus.h>

#include "kws.h"

/* The bus's policy decides who may call. Without the flag sd-bus would admit root alone. */
#define BY_POLICY SD_BUS_VTABLE_UNPRIVILEGED

/* Set @refusal to the error of the bus that stands for @error. Returns a negative errno. */
int phrase_methods_refuse(sd_bus_error *refusal, const struct kws_error *error);

extern const sd_bus_vtable spotter_phrase_methods[];

#endif
