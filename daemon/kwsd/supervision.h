/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What kwsd tells its log and its service manager. */
#ifndef KWSD_SUPERVISION_H
#define KWSD_SUPERVISION_H

#include "spotter.h"

void supervision_note_change(const struct spotter *spotter, enum status_change change);

/* spotter_reload(), announced to the service manager. */
int supervised_reload(struct spotter *spotter, struct kws_error *error);

/* Report why kwsd cannot run. Returns the exit status. */
int supervision_fail(const struct kws_error *error);

#endif
