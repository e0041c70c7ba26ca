/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The methods of the bus's interface that concern sentences. */
#ifndef KWSD_SENTENCE_METHODS_H
#define KWSD_SENTENCE_METHODS_H

#include <systemd/sd-bus.h>

#include "spotter.h"

struct sentence_methods;

struct sentence_methods *sentence_methods_new(sd_event *loop, struct spotter *spotter,
					      struct kws_error *error);
/* This waits for the text that is being compiled. */
void sentence_methods_free(struct sentence_methods *methods);

int sentence_methods_export(struct sentence_methods *methods, sd_bus *connection);
/* The unanswered calls of @client, or with NULL all, will have no effect. */
void sentence_methods_drop(struct sentence_methods *methods, const char *client);

#endif
