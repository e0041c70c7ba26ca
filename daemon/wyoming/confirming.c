// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/confirming.h"

#include <string.h>
#include <systemd/sd-daemon.h>

#include "daemon/kwsd/log.h"
#include "util/error.h"
#include "daemon/wyoming/session.h"

/* More candidates than the confirmer could answer before they time out. */
#define QUEUE_LENGTH 64

static void report_state(const struct confirmer *confirmer)
{
	const char *state = confirmer_get_state(confirmer),
		   *detail = confirmer_get_detail(confirmer);
	bool trouble = strcmp(state, "slow") == 0 || strcmp(state, "failed") == 0;

	log_limited(trouble ? LOG_WARNING : LOG_INFO, "confirmer %s%s%s", state,
		    *detail ? ": " : "", detail);
	sd_notifyf(false, "STATUS=Confirmer %s", state);
}

static int on_ready(sd_event_source *source, int fd, uint32_t events, void *confirmer)
{
	if (confirmer_dispatch(confirmer))
		report_state(confirmer);
	return 0;
}

struct confirmer *confirming_start(sd_event *loop, const char *model, bool must_work,
				   struct kws_error *error)
{
	const struct confirmer_settings settings = {
		.model = model,
		.timeout_ms = CONFIRMER_LIVE_TIMEOUT_MS,
		.queue_length = QUEUE_LENGTH,
		.on_answer = session_take_answer,
		.is_needed = session_needs_answer,
	};
	CLEANUP(confirmer_free) struct confirmer *confirmer = confirmer_new(&settings, error);
	int r;

	if (!confirmer || (confirmer_wait(confirmer, error) < 0 && must_work))
		return NULL;
	r = sd_event_add_io(loop, NULL, confirmer_get_fd(confirmer), EPOLLIN, on_ready, confirmer);
	if (r < 0) {
		kws_error_set(error, -r, "cannot watch the confirmer: %m");
		return NULL;
	}
	report_state(confirmer);
	return TAKE(confirmer);
}

void confirming_report_failure(const struct kws_error *error)
{
	log_message(LOG_WARNING, "confirmer failed: %s", error->message);
	sd_notify(false, "STATUS=Confirmer failed");
}
