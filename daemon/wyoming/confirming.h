/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The one confirmer that all connections share, on the event loop. */
#ifndef WYOMING_CONFIRMING_H
#define WYOMING_CONFIRMING_H

#include <systemd/sd-event.h>

#include "daemon/confirmer/client.h"

/* A @model that does not load is an error if it @must_work, and is otherwise tried again. */
struct confirmer *confirming_start(sd_event *loop, const char *model, bool must_work,
				   struct kws_error *error);
/* For a service that goes on after confirming_start() has failed. */
void confirming_report_failure(const struct kws_error *error);

#endif
