// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A reader holds one piece of news at a time. The thread owns it until it sets @full, and the event
 * loop from then until it clears @full. So audio queues in the device alone, which bounds the lag.
 *
 * A thread that hangs cannot be ended, only left behind. Its successor waits for it, and can be
 * ended while it waits, so no more than one thread ever hangs on a device.
 *
 * @lock guards the list and each reader's flags, and is never held during a call on a device.
 */
#include "source/reader.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "audio/samples.h"
#include "loop.h"
#include "source/feed.h"
#include "source/pcm.h"
#include "util/error.h"

/* A read takes microseconds. One that has taken this long is not waited for. */
#define LONGEST_READ (200 * MILLISECOND)

struct reader {
	struct reader *older;
	struct kws_audio_config config;
	int news_fd, stop_fd;

	bool full, stopped, finished, has_server;
	uint64_t reading_since; /* 0 between reads */
	struct news news;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct reader *newest; /* of those whose thread runs */

DEFINE_CLEANUP(pthread_mutex_t *, pthread_mutex_unlock)
#define LOCK_SCOPE()                  \
	CLEANUP(pthread_mutex_unlock) \
	__attribute__((unused)) pthread_mutex_t *held = (pthread_mutex_lock(&lock), &lock)

static bool wait_for_change(uint64_t deadline)
{
	const struct timespec until = { deadline / SECOND, deadline % SECOND * 1000 };

	return now_usec() < deadline &&
	       pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &until) == 0;
}

static bool is_in_use(const struct reader *list, const char *device)
{
	while (list && device && strcmp(list->config.device, device) != 0)
		list = list->older;
	return list;
}

static void destroy(struct reader *reader)
{
	close_at(&reader->news_fd);
	close_at(&reader->stop_fd);
	free(reader->news.audio.frames);
	free(reader);
}

/* Wait until the news and the device are the thread's. Returns false if it is to stop. */
static bool take_turn(struct reader *reader, bool to_read)
{
	LOCK_SCOPE();

	while (!reader->stopped &&
	       (reader->full || is_in_use(reader->older, reader->config.device)))
		pthread_cond_wait(&changed, &lock);
	reader->reading_since = to_read ? now_usec() : 0;
	return !reader->stopped;
}

static void end_turn(struct reader *reader, bool has_news)
{
	pthread_mutex_lock(&lock);
	reader->reading_since = 0;
	reader->full = has_news;
	pthread_mutex_unlock(&lock);

	pthread_cond_broadcast(&changed);
	if (has_news)
		eventfd_write(reader->news_fd, 1);
}

static void announce(struct reader *reader, enum news_kind kind)
{
	reader->news.kind = kind;
	end_turn(reader, true);
}

static void announce_failure(struct reader *reader, const struct route *route)
{
	struct news *news = &reader->news;

	diagnose(news->error.code, route, &news->diagnosis);
	kws_error_prefix(&news->error, "device %s", news->form.name);
	announce(reader, NEWS_FAILED);
}

static void read_until_failure(struct reader *reader, const struct route *route,
			       const struct device_kind *kind, void *device)
{
	static const enum news_kind kinds[] = {
		[DEVICE_AUDIO] = NEWS_AUDIO,
		[DEVICE_OVERRUN] = NEWS_OVERRUN,
		[DEVICE_END] = NEWS_END,
	};
	struct news *news = &reader->news;

	for (;;) {
		int r;

		kind->wait(device, reader->stop_fd);
		if (!take_turn(reader, true))
			return;
		r = kind->read(device, &news->audio, &news->error);
		if (r < 0)
			break;
		if (r == DEVICE_NOTHING)
			end_turn(reader, false);
		else
			announce(reader, kinds[r]);
	}
	announce_failure(reader, route);
}

static void *open_device(struct reader *reader, struct route *route)
{
	struct news *news = &reader->news;

	memcpy(news->form.name, reader->config.device, sizeof(news->form.name));
	if (route_find(route, reader->config.device, &news->error) < 0)
		return NULL;

	pthread_mutex_lock(&lock);
	reader->has_server = route->end == ROUTE_SERVER;
	pthread_mutex_unlock(&lock);
	if (route->end == ROUTE_FILE)
		return feed_open(route, &reader->config, &news->form, &news->error);
	return pcm_open(route, &reader->config, &news->form, &news->error);
}

static void use_device(struct reader *reader)
{
	struct news *news = &reader->news;
	struct route route;
	void *device = open_device(reader, &route);
	const struct device_kind *kind = route.end == ROUTE_FILE ? &feed_kind : &pcm_kind;

	/* Give back the memory that parsing ALSA's configuration took. */
	route_clear(&route);
	malloc_trim(0);

	if (device)
		news->audio.frames = kws_alloc(news->form.capacity * news->form.channels,
					       kws_sample_bytes(news->form.format), &news->error);
	if (news->audio.frames) {
		announce(reader, NEWS_OPENED);
		read_until_failure(reader, &route, kind, device);
	} else {
		announce_failure(reader, &route);
	}
	if (device)
		kind->close(device);
}

static void finish(struct reader *reader)
{
	LOCK_SCOPE();
	struct reader **link = &newest;

	while (*link != reader)
		link = &(*link)->older;
	*link = reader->older;
	reader->finished = true;
	if (reader->stopped)
		destroy(reader);
	pthread_cond_broadcast(&changed);
}

static void *run(void *reader)
{
	if (take_turn(reader, false))
		use_device(reader);
	finish(reader);
	return NULL;
}

static int start(struct reader *reader)
{
	LOCK_SCOPE();
	pthread_t thread;
	int r = pthread_create(&thread, NULL, run, reader);

	if (r)
		return -r;
	pthread_detach(thread);
	reader->older = newest;
	newest = reader;
	return 0;
}

struct reader *reader_new(const struct kws_audio_config *config, struct kws_error *error)
{
	struct reader *reader = kws_alloc(1, sizeof(*reader), error);
	int r;

	if (!reader)
		return NULL;
	reader->config = *config;
	reader->news_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	reader->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	r = reader->news_fd < 0 || reader->stop_fd < 0 ? -errno : start(reader);
	if (r >= 0)
		return reader;
	kws_error_set(error, -r, "cannot start a thread for the device: %m");
	destroy(reader);
	return NULL;
}

void reader_free(struct reader *reader)
{
	LOCK_SCOPE();

	if (!reader)
		return;
	reader->stopped = true;
	eventfd_write(reader->stop_fd, 1);
	if (reader->finished)
		destroy(reader);
	pthread_cond_broadcast(&changed);
}

int reader_get_fd(const struct reader *reader)
{
	return reader->news_fd;
}

bool reader_has_server(const struct reader *reader)
{
	LOCK_SCOPE();

	return reader->has_server;
}

const struct news *reader_take_news(struct reader *reader, uint64_t deadline)
{
	LOCK_SCOPE();
	eventfd_t unused;

	eventfd_read(reader->news_fd, &unused);
	while (!reader->full && wait_for_change(deadline))
		continue;
	while (reader->reading_since && wait_for_change(reader->reading_since + LONGEST_READ))
		continue;
	return reader->full ? &reader->news : NULL;
}

void reader_go_on(struct reader *reader)
{
	pthread_mutex_lock(&lock);
	reader->full = false;
	pthread_mutex_unlock(&lock);
	pthread_cond_broadcast(&changed);
}

bool readers_wait(const char *device, uint64_t deadline)
{
	LOCK_SCOPE();

	while (is_in_use(newest, device) && wait_for_change(deadline))
		continue;
	return !is_in_use(newest, device);
}
