// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "supervision.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <systemd/sd-daemon.h>

#include "log.h"
#include "loop.h"

static void notify_status(const struct status *status)
{
	const char *state = state_get_name(status->source.state);

	if (status->source.problem[0])
		sd_notifyf(false, "STATUS=%s: %s", state, status->source.problem);
	else
		sd_notifyf(false, "STATUS=%s, on %s", state, kws_backend_get_name(status->backend));
}

static void log_state(const struct source_status *source)
{
	bool well = source->state == STATE_LISTENING || source->state == STATE_PAUSED;

	if (source->problem[0])
		log_limited(well ? LOG_INFO : LOG_WARNING, "%s: %s. %s",
			    state_get_name(source->state), source->problem, source->advice);
	else
		log_limited(LOG_INFO, "listening to %s: %s", source->device, source->format);
}

static void log_models(const struct status *status)
{
	char list[1024] = "";

	for (size_t i = 0; status->models[i]; i++) {
		bool verified = i == 0 && status->verifier[0];
		size_t used = strlen(list);

		snprintf(list + used, sizeof(list) - used, "model %s%s%s, ", status->models[i],
			 verified ? " verified by " : "", verified ? status->verifier : "");
	}
	log_limited(LOG_INFO, "%sbackend %s%s%s", list, kws_backend_get_name(status->backend),
		    status->backend_reason[0] ? ": " : "", status->backend_reason);
}

void supervision_note_change(const struct spotter *spotter, enum status_change change)
{
	struct status status;

	spotter_get_status(spotter, &status);
	if (change == CHANGED_STATE)
		log_state(&status.source);
	else if (change == CHANGED_BACKEND || change == CHANGED_SETTINGS)
		log_models(&status);
	else
		return;
	if (change == CHANGED_SETTINGS && status.short_phrases[0])
		log_limited(LOG_WARNING, "%s", status.short_phrases);
	notify_status(&status);
}

void supervision_begin_reload(void)
{
	sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%" PRIu64, now_usec());
}

void supervision_end_reload(void)
{
	sd_notify(false, "READY=1");
}

int supervision_fail(const struct kws_error *error)
{
	log_message(LOG_ERR, "%s", error->message);
	/* The service manager keeps this after the exit, and 'kwsctl status' shows it. */
	sd_notifyf(false, "STATUS=%s", error->message);
	return EXIT_FAILURE;
}
