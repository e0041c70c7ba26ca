/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The one confirmer that all connections share, on the event loop. */
#ifndef WYOMING_CONFIRMING_H
#define WYOMING_CONFIRMING_H

#include <systemd/sd-event.h>

#include "confirmer/client.h"

/* It waits until the model is loaded. Only a @model that is named, not NULL, can stop the start. */
struct confirmer *confirming_start(sd_event *loop, const char *model, struct kws_error *error);

#endif
