/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Joins a source to a detector and to the tap, and numbers the events that come of it. */
#ifndef KWSD_LISTENER_H
#define KWSD_LISTENER_H

#include <systemd/sd-event.h>

#include "status.h"

struct listener;
struct recent;

struct listener_hooks {
	/* @time is when the event's sample was captured. */
	void (*on_event)(const struct kws_event *event, uint64_t sequence, uint64_t time,
			 void *userdata);
	void (*on_change)(enum status_change change, void *userdata);
	/* Settings that a reload could not try have failed, and the old ones are back. */
	void (*on_late_refusal)(const struct kws_error *error, void *userdata);
};

/* It takes @config, even if it fails, and loads its models. It opens no source yet. */
struct listener *listener_new(sd_event *loop, struct kws_config *config,
			      const struct listener_hooks *hooks, void *userdata,
			      struct kws_error *error);
void listener_free(struct listener *listener);

/* Open the source. Settings that it refuses are an error, unless @patient asks to wait. */
int listener_start(struct listener *listener, bool patient, struct kws_error *error);
/* Close the source, and forget all of its audio. */
void listener_pause(struct listener *listener);

/* It takes @config. If this fails, the running settings stay. */
int listener_reconfigure(struct listener *listener, struct kws_config *config,
			 struct kws_error *error);
int listener_set_threshold(struct listener *listener, const char *keyword, double threshold,
			   struct kws_error *error);

/* As client_phrases_add(), client_phrases_remove() and client_phrases_drop(). */
const char *listener_add_keyword(struct listener *listener, const char *client, const char *phrase,
				 struct kws_error *error);
int listener_remove_keyword(struct listener *listener, const char *client, const char *phrase,
			    struct kws_error *error);
void listener_drop_client(struct listener *listener, const char *client);

/* As client_sentences_set(). NULL removes them, and so does dropping the client. */
int listener_set_sentences(struct listener *listener, const char *client,
			   struct kws_sentences *sentences, const char *const *after,
			   struct kws_error *error);
/* The client whose sentences @event answers, or "". */
const char *listener_get_owner(const struct listener *listener, const struct kws_event *event);

/* Deal with the audio that has been read, so that what follows comes after its events. */
void listener_catch_up(struct listener *listener);

/* As tap_open(). Further errors are EAGAIN during a pause, and ENOTSUP with apu-listen. */
int listener_open_audio(struct listener *listener, const char *client, uint64_t sequence,
			unsigned int lead_ms, uint64_t *start, struct kws_error *error);

const struct recent *listener_get_recent(const struct listener *listener);
void listener_get_status(const struct listener *listener, struct status *status);

#endif
