/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Requests that are too slow for the event loop. espeak-ng needs seconds for thousands of words,
 * and a device keeps one second of audio. A thread does their work, one at a time and in order.
 */
#ifndef KWSD_JOBS_H
#define KWSD_JOBS_H

#include <systemd/sd-bus.h>

#include "kws.h"

struct job {
	sd_bus_message *call; /* or NULL */
	const char *text;     /* inside @call, or NULL */
	bool is_dropped;
};

struct job_kind {
	unsigned int most, most_of_a_client; /* unanswered ones */
	/* In the thread. It returns NULL if it fails. */
	void *(*work)(const char *text, void *userdata, struct kws_error *error);
	/* In the loop, unless the job was dropped. It takes @result. */
	void (*finish)(const struct job *job, void *result, struct kws_error *error,
		       void *userdata);
	void (*discard)(void *result);
};

struct jobs;

struct jobs *jobs_new(sd_event *loop, const struct job_kind *kind, void *userdata,
		      struct kws_error *error);
/* It waits for the thread. */
void jobs_free(struct jobs *jobs);

/* Returns what the handler of @call should. That may be NULL, and so may @refusal. */
int jobs_add(struct jobs *jobs, sd_bus_message *call, const char *text, sd_bus_error *refusal);
/* The unanswered calls of @client, or with NULL all, will have no effect. */
void jobs_drop(struct jobs *jobs, const char *client);
/* One that is being finished still counts. */
unsigned int jobs_count(const struct jobs *jobs);

const char *job_get_client(const struct job *job);

#endif
