// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* While the thread runs, it owns @result and @error, and reads the first job's text. */
#include "jobs.h"

#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>

#include "loop.h"
#include "util/error.h"

struct jobs {
	const struct job_kind *kind;
	void *userdata;

	pthread_t thread;
	bool has_thread;
	sd_event_source *done;
	int done_fd;
	void *result;
	struct kws_error error;

	unsigned int count;
	struct job list[];
};

const char *job_get_client(const struct job *job)
{
	return (job->call ? sd_bus_message_get_sender(job->call) : NULL) ?: "";
}

static void *work(void *userdata)
{
	struct jobs *self = userdata;

	self->result = self->kind->work(self->list[0].text, self->userdata, &self->error);
	eventfd_write(self->done_fd, 1);
	return NULL;
}

static void remove_first(struct jobs *self)
{
	if (self->result)
		self->kind->discard(TAKE(self->result));
	sd_bus_message_unref(self->list[0].call);
	memmove(self->list, self->list + 1, --self->count * sizeof(*self->list));
}

/* Start the thread for the first job that is still wanted. If there is none to be had, that fails.
 */
static void start_next(struct jobs *self)
{
	int r;

	while (self->count && self->list[0].is_dropped)
		remove_first(self);
	if (!self->count)
		return;
	r = pthread_create(&self->thread, NULL, work, self);
	self->has_thread = r == 0;
	if (!self->has_thread) {
		kws_fail(&self->error, r, "cannot start a thread: %m");
		eventfd_write(self->done_fd, 1);
	}
}

static void join(struct jobs *self)
{
	if (self->has_thread)
		pthread_join(self->thread, NULL);
	self->has_thread = false;
}

static int on_done(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
	struct jobs *self = userdata;
	eventfd_t value;

	if (eventfd_read(fd, &value) < 0)
		return 0;
	join(self);
	if (!self->list[0].is_dropped)
		self->kind->finish(self->list, TAKE(self->result), &self->error, self->userdata);
	remove_first(self);
	start_next(self);
	return 0;
}

int jobs_add(struct jobs *self, sd_bus_message *call, const char *text, sd_bus_error *refusal)
{
	const struct job job = { call, text, false };
	unsigned int own = 0;

	for (unsigned int i = 0; i < self->count; i++)
		own += strcmp(job_get_client(&self->list[i]), job_get_client(&job)) == 0;
	if (self->count == self->kind->most || own == self->kind->most_of_a_client)
		return sd_bus_error_setf(refusal, SD_BUS_ERROR_LIMITS_EXCEEDED,
					 "the limit is %u unanswered calls, and %u for a client",
					 self->kind->most, self->kind->most_of_a_client);
	sd_bus_message_ref(call);
	self->list[self->count++] = job;
	if (self->count == 1)
		start_next(self);
	return 1; /* with 0, sd-bus would say that there is no such method */
}

void jobs_drop(struct jobs *self, const char *client)
{
	for (struct job *job = self->list; job < self->list + self->count; job++)
		job->is_dropped |= !client || strcmp(job_get_client(job), client) == 0;
}

unsigned int jobs_count(const struct jobs *self)
{
	return self->count;
}

struct jobs *jobs_new(sd_event *loop, const struct job_kind *kind, void *userdata,
		      struct kws_error *error)
{
	CLEANUP(free) struct jobs *self = NULL;
	int r;

	self = kws_alloc(1, sizeof(*self) + kind->most * sizeof(struct job), error);
	if (!self)
		return NULL;
	self->kind = kind;
	self->userdata = userdata;
	self->done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	r = self->done_fd < 0 ?
		    -errno :
		    watch_and_own(loop, &self->done, self->done_fd, EPOLLIN, on_done, self);
	if (r >= 0)
		return TAKE(self);
	kws_fail(error, -r, "cannot wait for a thread: %m");
	return NULL;
}

void jobs_free(struct jobs *self)
{
	if (!self)
		return;
	join(self);
	while (self->count)
		remove_first(self);
	sd_event_source_disable_unref(self->done);
	free(self);
}
