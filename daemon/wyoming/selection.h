/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which keywords a client has asked for, and what it calls them. */
#ifndef WYOMING_SELECTION_H
#define WYOMING_SELECTION_H

#include "daemon/wyoming/catalog.h"

struct selection;

/* From the "names" of a detect event. None, or NULL, selects every keyword. */
struct selection *selection_new(const struct catalog *catalog, const json_t *names,
				struct kws_error *error);
void selection_free(struct selection *selection);

/* As catalog_get_models(), for all that is selected. It is 0 if no name is known. */
uint64_t selection_get_models(const struct selection *selection);

/*
 * The client's name for an event's keyword. NULL if that is not selected, if it was reported less
 * than @refractory samples before, or if the same words were reported for the same utterance.
 */
const char *selection_admit(struct selection *selection, const struct kws_event *event,
			    uint64_t refractory);
/* Forget what was reported, as a new stream starts. */
void selection_rewind(struct selection *selection);

#endif
