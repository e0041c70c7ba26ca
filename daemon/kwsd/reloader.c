// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "reloader.h"

#include "bus-names.h"
#include "jobs.h"
#include "phrase-methods.h"
#include "supervision.h"
#include "util/error.h"

/* One that is refused loses nothing, since those that wait have yet to read the file. */
#define MOST_RELOADS 64

struct reloader {
	struct spotter *spotter;
	struct jobs *jobs;
};

static void *load(const char *text, void *userdata, struct kws_error *error)
{
	const struct reloader *self = userdata;

	return spotter_load_config(self->spotter, error);
}

static void finish(const struct job *job, void *config, struct kws_error *error, void *userdata)
{
	struct reloader *self = userdata;
	int r;

	listener_catch_up(spotter_get_listener(self->spotter));
	r = spotter_reload(self->spotter, config, error);
	if (jobs_count(self->jobs) == 1)
		supervision_end_reload();
	if (job->call && r < 0)
		sd_bus_reply_method_errorf(job->call, KWSD_ERROR_BAD_SETTINGS, "%s",
					   error->message);
	else if (job->call)
		sd_bus_reply_method_return(job->call, "");
}

static void discard(void *config)
{
	kws_config_free(config);
}

static int on_reload(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	struct reloader *self = userdata;

	supervision_begin_reload();
	return jobs_add(self->jobs, call, NULL, refusal);
}

void reloader_ask(struct reloader *self)
{
	on_reload(NULL, self, NULL);
}

static const sd_bus_vtable members[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_METHOD("Reload", "", "", on_reload, BY_POLICY),
	SD_BUS_VTABLE_END,
};

int reloader_export(struct reloader *self, sd_bus *connection)
{
	return sd_bus_add_object_vtable(connection, NULL, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
					members, self);
}

struct reloader *reloader_new(sd_event *loop, struct spotter *spotter, struct kws_error *error)
{
	static const struct job_kind kind = { MOST_RELOADS, MOST_RELOADS, load, finish, discard };
	CLEANUP(free) struct reloader *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->spotter = spotter;
	self->jobs = jobs_new(loop, &kind, self, error);
	return self->jobs ? TAKE(self) : NULL;
}

void reloader_free(struct reloader *self)
{
	if (self)
		jobs_free(self->jobs);
	free(self);
}
