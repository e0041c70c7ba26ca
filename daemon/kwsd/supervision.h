/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What kwsd tells its log and its service manager. */
#ifndef KWSD_SUPERVISION_H
#define KWSD_SUPERVISION_H

#include "spotter.h"

void supervision_note_change(const struct spotter *spotter, enum status_change change);

void supervision_begin_reload(void);
void supervision_end_reload(void);

/* Report why kwsd cannot run. Returns the exit status. */
int supervision_fail(const struct kws_error *error);

#endif
