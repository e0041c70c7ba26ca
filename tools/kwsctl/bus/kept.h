/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The events and near misses that kwsd keeps with the setting keep-recent. */
#ifndef KWSCTL_KEPT_H
#define KWSCTL_KEPT_H

#include "client.h"

/* Starts as zeros. */
struct kept_match {
	json_t *fields;
	sd_bus_message *reply; /* owns the samples */
	const int16_t *samples;
	size_t count;
};

/* An array of the objects of GetRecent. */
json_t *kept_list(sd_bus *bus, struct kws_error *error);

/* @name is a match's number, or "last" for the latest keyword that fired. Always clear @match. */
int kept_fetch(sd_bus *bus, const char *name, struct kept_match *match, struct kws_error *error);
/* The same, but a sentence is refused. */
int kept_fetch_keyword(sd_bus *bus, const char *name, struct kept_match *match,
		       struct kws_error *error);
void kept_match_clear(struct kept_match *match);

#endif
