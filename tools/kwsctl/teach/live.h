/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Takes from someone who is asked to speak. Only a build with the daemon has this. */
#ifndef KWSCTL_TEACH_LIVE_H
#define KWSCTL_TEACH_LIVE_H

#include "microphone.h"
#include "lesson.h"

/* It asks again for a take that is refused, but not for ever. */
int learn_live(struct lesson *lesson, struct microphone *microphone, struct kws_error *error);

#endif
