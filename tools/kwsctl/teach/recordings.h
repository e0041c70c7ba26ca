/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Takes from files. */
#ifndef KWSCTL_TEACH_RECORDINGS_H
#define KWSCTL_TEACH_RECORDINGS_H

#include "common/recording/headerless.h"
#include "lesson.h"

/* Fails if any take is refused, once all have been shown. */
int learn_from_recordings(struct lesson *lesson, char *const *paths, unsigned int count,
			  const struct headerless *pcm, struct kws_error *error);

#endif
