/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A file whose presence says that kwsd is paused, so that no restart turns the microphone on. */
#ifndef KWSD_PAUSE_MARK_H
#define KWSD_PAUSE_MARK_H

#include "kws.h"

/* A kwsd on the user bus has a mark of its own. */
bool pause_mark_is_set(bool user_bus);
int pause_mark_set(bool user_bus, bool paused, struct kws_error *error);

#endif
