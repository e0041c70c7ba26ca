// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The detector asks only while a process is there to answer. At other times its search is strict,
 * so that it gives the very events that it would with no confirmer at all.
 */
#include "confirming.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include "daemon/confirmer/client.h"
#include "detector/detector.h"
#include "log.h"
#include "loop.h"
#include "util/error.h"

#define LOOK_EVERY (5 * SECOND)
#define REAP_EVERY (50 * MILLISECOND)

struct confirming {
	sd_event *loop;
	struct kws_detector *detector; /* NULL while there is nothing to confirm */
	char model[PATH_MAX];

	struct confirmer *confirmer; /* NULL without a detector, or after @failure */
	sd_event_source *answers;
	struct kws_error failure, logged;
	bool asking;
	uint64_t next_look;
};

static const char *get_state(const struct confirming *self)
{
	if (self->confirmer)
		return confirmer_get_state(self->confirmer);
	return self->detector ? "failed" : "idle";
}

static const char *get_detail(const struct confirming *self)
{
	if (self->confirmer)
		return confirmer_get_detail(self->confirmer);
	return self->detector ? self->failure.message : "";
}

static bool is(const struct confirming *self, const char *state)
{
	return strcmp(get_state(self), state) == 0;
}

static bool has_process(const struct confirming *self)
{
	return is(self, "starting") || is(self, "ready") || is(self, "slow");
}

static bool ask(const struct kws_candidate *candidate, void *userdata)
{
	struct confirming *self = userdata;

	return confirmer_submit(self->confirmer, self, candidate);
}

static void take_answer(void *owner, uint64_t id, double score)
{
	struct confirming *self = owner;

	kws_detector_confirm(self->detector, id, score);
}

static bool is_needed(void *owner, uint64_t id)
{
	struct confirming *self = owner;

	return kws_detector_needs_score(self->detector, id);
}

/* Either way, the candidates that wait are decided without their answers. */
static void set_asking(struct confirming *self, bool asking)
{
	if (self->confirmer)
		confirmer_forget(self->confirmer, self);
	if (self->detector &&
	    kws_detector_set_confirmer(self->detector, asking ? ask : NULL, self, NULL) == 0)
		self->asking = asking;
}

/* The state "slow" is not logged, since it would tell when someone spoke. */
static void log_state(struct confirming *self)
{
	bool news = is(self, "ready") || is(self, "absent") || is(self, "failed");

	if (!news || strcmp(self->logged.message, get_detail(self)) == 0)
		return;
	kws_error_set(&self->logged, 0, "%s", get_detail(self));
	log_limited(is(self, "failed") ? LOG_ERR : LOG_INFO, "confirmer %s: %s", get_state(self),
		    get_detail(self));
}

static void follow_state(struct confirming *self)
{
	if (self->asking != has_process(self))
		set_asking(self, has_process(self));
	log_state(self);
}

static int on_answers(sd_event_source *source, int fd, uint32_t ready, void *userdata)
{
	struct confirming *self = userdata;

	if (confirmer_dispatch(self->confirmer))
		follow_state(self);
	return 0;
}

static int reap(sd_event_source *timer, uint64_t now, void *pid)
{
	if (waitpid((intptr_t)pid, NULL, WNOHANG) == 0)
		timer_start(timer, REAP_EVERY);
	else
		sd_event_source_set_floating(timer, false);
	return 0;
}

/* A killed process may take seconds to end, if it was reading its model from a slow card. */
static void stop(struct confirming *self)
{
	void *userdata;
	intptr_t pid;

	self->answers = sd_event_source_disable_unref(self->answers);
	pid = confirmer_abandon(TAKE(self->confirmer));
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never used as a pointer. */
	userdata = (void *)pid;
	if (pid && sd_event_add_time(self->loop, NULL, CLOCK_MONOTONIC, 0, 0, reap, userdata) < 0)
		waitpid(pid, NULL, 0);
}

static void start(struct confirming *self)
{
	const struct confirmer_settings settings = {
		.model = self->model,
		.timeout_ms = CONFIRMER_LIVE_TIMEOUT_MS,
		.on_answer = take_answer,
		.is_needed = is_needed,
	};
	int r = 0;

	stop(self);
	self->confirmer = confirmer_new(&settings, &self->failure);
	if (self->confirmer)
		r = sd_event_add_io(self->loop, &self->answers, confirmer_get_fd(self->confirmer),
				    EPOLLIN, on_answers, self);
	if (r < 0) {
		kws_error_set(&self->failure, -r, "cannot watch kwsd-confirmer: %m");
		stop(self);
	}
}

void confirming_serve(struct confirming *self, struct kws_detector *detector, const char *model)
{
	bool same_model = strcmp(self->model, model ?: "default") == 0;

	if (detector && !kws_detector_has_use_for_confirmer(detector))
		detector = NULL;
	if (detector != self->detector || !same_model)
		set_asking(self, false);
	self->detector = detector;
	snprintf(self->model, sizeof(self->model), "%s", model ?: "default");

	if (!detector)
		stop(self);
	else if (!same_model || !has_process(self))
		start(self);
	follow_state(self);
}

void confirming_settle(struct confirming *self)
{
	set_asking(self, self->asking);
}

void confirming_look_for_model(struct confirming *self)
{
	if (!is(self, "absent") || now_usec() < self->next_look)
		return;
	self->next_look = now_usec() + LOOK_EVERY;
	if (confirmer_look(self->confirmer))
		follow_state(self);
}

void confirming_describe(const struct confirming *self, struct status *status)
{
	status->confirmer = get_state(self);
	status->confirmer_detail = get_detail(self);
}

struct confirming *confirming_new(sd_event *loop, struct kws_error *error)
{
	struct confirming *self = kws_alloc(1, sizeof(*self), error);

	if (self)
		self->loop = loop;
	return self;
}

void confirming_free(struct confirming *self)
{
	if (!self)
		return;
	sd_event_source_disable_unref(self->answers);
	confirmer_free(self->confirmer);
	free(self);
}
