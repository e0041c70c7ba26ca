// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* This is where the daemon meets its files: the configuration, and the mark of a pause. */
#include "spotter.h"

#include <malloc.h>
#include <stdio.h>

#include "log.h"
#include "pause-mark.h"
#include "util/error.h"

#define WARNING_SIZE (sizeof(struct kws_error) + 128)

struct spotter {
	const struct options *options;
	struct spotter_observer observer;
	struct listener *listener;
	char reload_warning[WARNING_SIZE], pause_warning[WARNING_SIZE];
};

static void on_event(const struct kws_event *event, uint64_t sequence, uint64_t time,
		     void *userdata)
{
	struct spotter *spotter = userdata;

	spotter->observer.on_event(event, sequence, time, spotter->observer.userdata);
}

static void on_change(enum status_change change, void *userdata)
{
	struct spotter *spotter = userdata;

	spotter->observer.on_change(change, spotter->observer.userdata);
}

static void on_refusal(const struct kws_error *error, void *userdata)
{
	struct spotter *spotter = userdata;

	log_limited(LOG_ERR, "reload failed, the running settings stay: %s", error->message);
	snprintf(spotter->reload_warning, WARNING_SIZE,
		 "The last reload failed, and the running settings stay: %s", error->message);
	on_change(CHANGED_WARNINGS, spotter);
}

struct spotter *spotter_new(sd_event *loop, const struct options *options, struct kws_error *error)
{
	static const struct listener_hooks hooks = { on_event, on_change, on_refusal };
	CLEANUP(spotter_free) struct spotter *spotter = kws_alloc(1, sizeof(*spotter), error);
	struct kws_config *config = spotter ? options_load_config(options, error) : NULL;

	if (!config)
		return NULL;
	spotter->options = options;
	spotter->listener = listener_new(loop, config, &hooks, spotter, error);
	return spotter->listener ? TAKE(spotter) : NULL;
}

void spotter_free(struct spotter *spotter)
{
	if (!spotter)
		return;
	listener_free(spotter->listener);
	free(spotter);
}

int spotter_start(struct spotter *spotter, const struct spotter_observer *observer,
		  struct kws_error *error)
{
	int r = 0;

	spotter->observer = *observer;
	if (pause_mark_is_set(spotter->options->user_bus))
		listener_pause(spotter->listener);
	else
		r = listener_start(spotter->listener, false, error);

	/* Give back the memory that loading the models took. */
	malloc_trim(0);
	if (r >= 0)
		on_change(CHANGED_SETTINGS, spotter);
	return r;
}

struct kws_config *spotter_load_config(const struct spotter *spotter, struct kws_error *error)
{
	return options_load_config(spotter->options, error);
}

int spotter_reload(struct spotter *spotter, struct kws_config *config, struct kws_error *error)
{
	int r = config ? listener_reconfigure(spotter->listener, config, error) : -error->code;

	malloc_trim(0);
	if (r < 0) {
		on_refusal(error, spotter);
		return r;
	}
	spotter->reload_warning[0] = '\0';
	on_change(CHANGED_SETTINGS, spotter);
	return 0;
}

/* The pause or resume goes ahead even if its mark cannot be changed. */
static void remember_pause(struct spotter *spotter, bool paused)
{
	bool warned = spotter->pause_warning[0];
	struct kws_error error;

	spotter->pause_warning[0] = '\0';
	if (pause_mark_set(spotter->options->user_bus, paused, &error) < 0) {
		snprintf(spotter->pause_warning, WARNING_SIZE, "After a restart kwsd will %s: %s",
			 paused ? "listen again, since it cannot store the pause" :
				  "be paused again, since it cannot remove the mark",
			 error.message);
		log_limited(LOG_WARNING, "%s", spotter->pause_warning);
	}
	if (warned || spotter->pause_warning[0])
		on_change(CHANGED_WARNINGS, spotter);
}

void spotter_pause(struct spotter *spotter)
{
	/* The mark comes first, in case closing the device is what crashes kwsd. */
	remember_pause(spotter, true);
	listener_pause(spotter->listener);
}

int spotter_resume(struct spotter *spotter, struct kws_error *error)
{
	int r = listener_start(spotter->listener, true, error);

	if (r >= 0)
		remember_pause(spotter, false);
	return r;
}

struct listener *spotter_get_listener(struct spotter *spotter)
{
	return spotter->listener;
}

void spotter_get_status(const struct spotter *spotter, struct status *status)
{
	listener_get_status(spotter->listener, status);
	if (spotter->reload_warning[0])
		status_warn(status, spotter->reload_warning);
	if (spotter->pause_warning[0])
		status_warn(status, spotter->pause_warning);
}
