/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Timers and descriptors on the event loop. Times are monotonic microseconds. */
#ifndef KWSD_LOOP_H
#define KWSD_LOOP_H

#include <systemd/sd-event.h>

#include "kws.h"
#include "util/macros.h"

#define MILLISECOND UINT64_C(1000)
#define SECOND (1000 * MILLISECOND)

/*
 * A loop that ends on SIGTERM and SIGINT, and serves systemd's watchdog. @on_hangup may be NULL.
 * Call it before any thread starts, since that inherits the mask of signals.
 */
int loop_new(sd_event **loop, sd_event_signal_handler_t on_hangup, void *userdata,
	     struct kws_error *error);
DEFINE_CLEANUP(sd_event *, sd_event_unref)

uint64_t now_usec(void);

/* The timer starts out stopped. */
int timer_new(sd_event *loop, sd_event_source **timer, sd_event_time_handler_t on_expiry,
	      void *userdata, struct kws_error *error);
void timer_start(sd_event_source *timer, uint64_t delay);
void timer_stop(sd_event_source *timer);

/* Double *@delay within the bounds, and return it. Setting it to 0 starts again from @least. */
uint64_t back_off(uint64_t *delay, uint64_t least, uint64_t most);

/* As sd_event_add_io(), but @fd is closed with the source, or at once on failure. */
int watch_and_own(sd_event *loop, sd_event_source **source, int fd, uint32_t events,
		  sd_event_io_handler_t on_ready, void *userdata);

#endif
