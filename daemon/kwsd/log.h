/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One-line messages on standard error. None may hold what was said. */
#ifndef KWSD_LOG_H
#define KWSD_LOG_H

#include <syslog.h>

#include "util/macros.h"

/* @priority is one of syslog's. */
PRINTF(2, 3) void log_message(int priority, const char *format, ...);

/* For what a failing device can repeat for ever: after a burst, one line a minute gets through. */
PRINTF(2, 3) void log_limited(int priority, const char *format, ...);

#endif
