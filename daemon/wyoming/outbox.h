/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The events that a client has yet to be sent. */
#ifndef WYOMING_OUTBOX_H
#define WYOMING_OUTBOX_H

#include <jansson.h>

#include "kws.h"

/* Starts as zeros, and holds no memory while it is empty. */
struct outbox {
	char *bytes;
	size_t size;
	bool lost; /* an event, for lack of memory */
};

/* It takes @data. */
void outbox_add(struct outbox *outbox, const char *type, json_t *data);
void outbox_add_error(struct outbox *outbox, const struct kws_error *error);
void outbox_remove(struct outbox *outbox, size_t size);

#endif
