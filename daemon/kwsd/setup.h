/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a reload replaces. A new one is made whole before anything that runs is touched. */
#ifndef KWSD_SETUP_H
#define KWSD_SETUP_H

#include "client-phrases.h"
#include "offload.h"
#include "source/source.h"

struct setup;

struct setup_owner {
	sd_event *loop;
	kws_event_fn on_event;
	offload_change_fn on_backend;
	void *userdata;
};

/* It takes @config, even if it fails. It shares what it can with @running, unless that is NULL. */
struct setup *setup_new(struct kws_config *config, struct setup *running,
			const struct setup_owner *owner, struct kws_error *error);
void setup_free(struct setup *setup);
DEFINE_CLEANUP(struct setup *, setup_free)

struct kws_runtime *setup_get_runtime(const struct setup *setup);
/* NULL with apu-listen, where the APU does it all. */
struct kws_detector *setup_get_detector(const struct setup *setup);
struct source_settings *setup_get_source(struct setup *setup);
/* Call after feeding the detector. */
void setup_dispatch(struct setup *setup);

/* Call on the setup that is in use, whenever that may have changed. */
void setup_add_client_phrases(struct setup *setup, struct client_phrases *client_phrases);

/* Whether a source that is open for one serves the other as it is. */
bool setup_has_same_source(const struct setup *a, const struct setup *b);
/*
 * If @other runs the same models in the same way, take over its phrases and settings and return
 * true. After false, @setup may have lost phrases, and is fit only to be replaced.
 */
bool setup_adopt_settings(struct setup *setup, struct setup *other);

/* @keyword is matched without regard to ASCII case, and NULL sets every keyword. */
int setup_set_threshold(struct setup *setup, const char *keyword, double threshold,
			struct kws_error *error);

/* The event for a hit of apu-listen. Returns false if the hit is under its threshold. */
bool setup_take_hit(const struct setup *setup, unsigned int index, double confidence,
		    uint64_t sample, struct kws_event *event);

/* Fill in the backend, models, keywords and confirmer, and add to the counts of windows. */
void setup_describe(const struct setup *setup, struct status *status);

#endif
