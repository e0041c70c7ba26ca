/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Runs the confirmer for a detector while that has use for it, and never waits for an answer. */
#ifndef KWSD_CONFIRMING_H
#define KWSD_CONFIRMING_H

#include <systemd/sd-event.h>

#include "status.h"

struct confirming;

struct confirming *confirming_new(sd_event *loop, struct kws_error *error);
void confirming_free(struct confirming *confirming);

/*
 * Call when the detector, its phrases or the settings have changed. @model is as in struct config.
 * A process that has the right model stays. Candidates of the last detector are settled first.
 */
void confirming_serve(struct confirming *confirming, struct kws_detector *detector,
		      const char *model);
/* Judge the waiting candidates now, by their own confidence. */
void confirming_settle(struct confirming *confirming);
/* Call while audio comes. Now and then it looks whether an absent model has been downloaded. */
void confirming_look_for_model(struct confirming *confirming);

void confirming_describe(const struct confirming *confirming, struct status *status);

#endif
