/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Which keywords a client has asked for, and what it calls them. It gets, and costs, what it would
 * if only these were offered.
 */
#ifndef WYOMING_SELECTION_H
#define WYOMING_SELECTION_H

#include "daemon/wyoming/catalog.h"

struct selection;

/*
 * From the "names" of a detect event. None, or NULL, selects every keyword. If no name is known, it
 * has one keyword in their place, as in the other services.
 */
struct selection *selection_new(const struct catalog *catalog, const json_t *names,
				struct kws_error *error);
void selection_free(struct selection *selection);
DEFINE_CLEANUP(struct selection *, selection_free)

struct kws_detector *selection_new_detector(const struct selection *selection,
					    kws_event_fn on_event, void *userdata,
					    struct kws_error *error);

/*
 * The client's name for an event's keyword. NULL if that is not selected, if it was reported less
 * than @refractory samples before, or if the same words were reported for the same utterance.
 */
const char *selection_admit(struct selection *selection, const struct kws_event *event,
			    uint64_t refractory);
/* Forget what was reported, as a new stream starts. */
void selection_rewind(struct selection *selection);
/* Remember what an @earlier selection has reported in this stream. */
void selection_inherit(struct selection *selection, const struct selection *earlier);

#endif
