/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Keeps what a detector reports until its call has returned. A callback in Python would run the
 * signal handlers, and ctypes drops what they raise: Ctrl-C would be lost, and an event with it.
 */
#ifndef KWSD_PYTHON_INBOX_H
#define KWSD_PYTHON_INBOX_H

#include "kws.h"

#pragma GCC visibility push(default)

struct kwsd_inbox;

struct kwsd_inbox *kwsd_inbox_new(struct kws_error *error);
void kwsd_inbox_free(struct kwsd_inbox *inbox);

/* A kws_event_fn, which adds a line of JSON. */
void kwsd_inbox_add_event(const struct kws_event *event, void *inbox);
/* A kws_scores_fn, which adds the first model's position, count and values, without padding. */
void kwsd_inbox_add_scores(const struct kws_scores *scores, void *inbox);

/* All that was added since the inbox was cleared. It fails if there was no memory for some. */
const char *kwsd_inbox_read(struct kwsd_inbox *inbox, size_t *size, struct kws_error *error);
void kwsd_inbox_clear(struct kwsd_inbox *inbox);

#pragma GCC visibility pop

#endif
