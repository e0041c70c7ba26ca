/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The study of a match that kwsd has kept. Only a build with the daemon has this. */
#ifndef KWSCTL_EXPLAIN_EVENT_H
#define KWSCTL_EXPLAIN_EVENT_H

#include "common/command.h"
#include "study.h"

/*
 * Print what kwsd made of the match @name, and hear it again with kwsd's present keywords and
 * thresholds. @bus and @confirmer are the values of those flags, or NULL.
 */
int study_event(struct study *study, const struct command *command, const char *name,
		const char *bus, const char *confirmer, struct kws_error *error);

#endif
