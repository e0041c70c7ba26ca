/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The daemon as its clients see it: what they can ask of it, and what it tells. It knows no bus. */
#ifndef KWSD_SPOTTER_H
#define KWSD_SPOTTER_H

#include "listener.h"
#include "options.h"

struct spotter;

struct spotter_observer {
	void (*on_event)(const struct kws_event *event, uint64_t sequence, uint64_t time,
			 void *userdata);
	void (*on_change)(enum status_change change, void *userdata);
	void *userdata;
};

/* Loads the configuration and the models. It opens no source yet. */
struct spotter *spotter_new(sd_event *loop, const struct options *options, struct kws_error *error);
void spotter_free(struct spotter *spotter);
DEFINE_CLEANUP(struct spotter *, spotter_free)

/* Start listening, unless the last kwsd was paused. */
int spotter_start(struct spotter *spotter, const struct spotter_observer *observer,
		  struct kws_error *error);

/* Any thread may call this. */
struct kws_config *spotter_load_config(const struct spotter *spotter, struct kws_error *error);
/* It takes @config, which is NULL if loading gave @error. A failure keeps the running settings. */
int spotter_reload(struct spotter *spotter, struct kws_config *config, struct kws_error *error);
void spotter_pause(struct spotter *spotter);
int spotter_resume(struct spotter *spotter, struct kws_error *error);

/* For requests that concern only the listener, such as thresholds and audio. */
struct listener *spotter_get_listener(struct spotter *spotter);
void spotter_get_status(const struct spotter *spotter, struct status *status);

#endif
