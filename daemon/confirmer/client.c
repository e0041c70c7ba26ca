// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The process holds one request at a time, so sending never blocks, and a candidate that is late
 * or forgotten while it waits here costs nothing. One timer serves the oldest candidate's timeout,
 * the watch on the process and its restart; an epoll joins it with the socket.
 */
#include "daemon/confirmer/client.h"

#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <time.h>

#include "daemon/confirmer/child.h"
#include "daemon/confirmer/place.h"
#include "daemon/confirmer/protocol.h"
#include "util/error.h"

#define DEFAULT_QUEUE_LENGTH 16
#define FIRST_BACKOFF_MS 1000
#define LAST_BACKOFF_MS 60000
/* Enough to read the model from a slow card. A process that is silent for longer is killed. */
#define PATIENCE_MS 120000
#define NEVER UINT64_MAX

enum state {
	OFF,
	ABSENT,
	STARTING,
	READY,
	SLOW,
	FAILED,
};

struct candidate {
	void *owner;
	uint64_t id, deadline;
	bool forgotten;
	size_t size; /* of the request */
	struct confirmer_request request;
};

struct confirmer {
	confirmer_answer_fn on_answer;
	confirmer_need_fn is_needed;
	unsigned int timeout_ms;
	char *program;
	char folder[PATH_MAX];
	bool by_default;

	enum state state, reported;
	struct kws_error detail;
	struct confirmer_reply greeting;

	struct confirmer_child child;
	int epoll, timer;
	uint64_t due; /* when the process must have replied or, if it is down, is started again */
	unsigned int backoff_ms;

	/* Whether the process has a request, and whether that is still the first of the queue. */
	bool busy, first_is_sent;
	struct candidate *queue;
	unsigned int first, count, length;
};

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000) + now.tv_nsec / 1000000;
}

static bool is_running(const struct confirmer *confirmer)
{
	return confirmer->child.fd >= 0;
}

static void set_running_state(struct confirmer *confirmer, enum state state)
{
	confirmer->state = state;
	kws_error_set(&confirmer->detail, 0, "%s%s in %s",
		      state == SLOW ? "answers come too late from " : "",
		      state == STARTING ? "loading the model" : confirmer->greeting.text,
		      confirmer->folder);
}

/* The detail says why. Waiting candidates are answered by the next dispatch. */
static void fail(struct confirmer *confirmer)
{
	if (is_running(confirmer))
		epoll_ctl(confirmer->epoll, EPOLL_CTL_DEL, confirmer->child.fd, NULL);
	confirmer_child_stop(&confirmer->child, false);
	confirmer->busy = confirmer->first_is_sent = false;
	confirmer->state = FAILED;
	confirmer->due = now_ms() + confirmer->backoff_ms;
	confirmer->backoff_ms = MIN(2 * confirmer->backoff_ms, LAST_BACKOFF_MS);
}

static void fail_because(struct confirmer *confirmer, int code, const char *cause)
{
	kws_error_set(&confirmer->detail, code, "kwsd-confirmer %s", cause);
	fail(confirmer);
}

static void start(struct confirmer *confirmer)
{
	struct epoll_event input = { .events = EPOLLIN };
	int r;

	if (confirmer->by_default && !confirmer_find_model(confirmer->folder))
		r = kws_fail(&confirmer->detail, ENOENT, CONFIRMER_NO_MODEL);
	else
		r = confirmer_child_start(&confirmer->child, confirmer->program, confirmer->folder,
					  &confirmer->detail);
	if (r == 0 && epoll_ctl(confirmer->epoll, EPOLL_CTL_ADD, confirmer->child.fd, &input) < 0)
		r = kws_fail(&confirmer->detail, errno, "cannot watch kwsd-confirmer: %m");

	if (r == -ENOENT && confirmer->by_default) {
		confirmer->state = ABSENT;
		confirmer->due = NEVER;
	} else if (r < 0) {
		fail(confirmer);
	} else {
		set_running_state(confirmer, STARTING);
		confirmer->busy = true;
		confirmer->due = now_ms() + PATIENCE_MS;
	}
}

static void answer_first(struct confirmer *confirmer, double score)
{
	const struct candidate *candidate = &confirmer->queue[confirmer->first];

	confirmer->first_is_sent = false;
	confirmer->count--;
	confirmer->first = confirmer->count ? (confirmer->first + 1) % confirmer->length : 0;
	if (!candidate->forgotten)
		confirmer->on_answer(candidate->owner, candidate->id, score);
}

static void skip_needless(struct confirmer *confirmer)
{
	while (confirmer->is_needed && confirmer->count && !confirmer->busy) {
		const struct candidate *candidate = &confirmer->queue[confirmer->first];

		if (!candidate->forgotten && confirmer->is_needed(candidate->owner, candidate->id))
			return;
		answer_first(confirmer, NAN);
	}
}

static void send_first(struct confirmer *confirmer)
{
	const struct candidate *candidate;

	if (!is_running(confirmer) || confirmer->busy)
		return;
	while (confirmer->count && confirmer->queue[confirmer->first].forgotten)
		answer_first(confirmer, NAN);
	if (!confirmer->count)
		return;

	candidate = &confirmer->queue[confirmer->first];
	if (send(confirmer->child.fd, &candidate->request, candidate->size, MSG_NOSIGNAL) < 0) {
		fail_because(confirmer, errno,
			     "takes no request: it has ended, or memory is short");
		return;
	}
	confirmer->busy = confirmer->first_is_sent = true;
	confirmer->due = now_ms() + PATIENCE_MS;
}

static void take_greeting(struct confirmer *confirmer, const struct confirmer_reply *reply)
{
	if (reply->code) {
		kws_error_set(&confirmer->detail, reply->code, "%s", reply->text);
		fail(confirmer);
		return;
	}
	confirmer->greeting = *reply;
	set_running_state(confirmer, READY);
}

static void receive(struct confirmer *confirmer)
{
	struct confirmer_reply reply;
	ssize_t size = recv(confirmer->child.fd, &reply, sizeof(reply), 0);

	if (size < 0 && errno == EAGAIN)
		return;
	if (size <= 0) {
		fail_because(confirmer, EPIPE, "has ended unexpectedly");
		return;
	}
	if (size != sizeof(reply) || reply.version != CONFIRMER_PROTOCOL || !confirmer->busy) {
		fail_because(confirmer, EPROTO,
			     "speaks another protocol; install the same release");
		return;
	}

	reply.text[sizeof(reply.text) - 1] = '\0';
	confirmer->busy = false;
	confirmer->due = NEVER;
	if (confirmer->state == STARTING) {
		take_greeting(confirmer, &reply);
	} else if (confirmer->first_is_sent) {
		confirmer->backoff_ms = FIRST_BACKOFF_MS;
		set_running_state(confirmer, READY);
		answer_first(confirmer, reply.code ? NAN : reply.score);
	}
}

static uint64_t first_deadline(const struct confirmer *confirmer)
{
	if (!confirmer->count)
		return NEVER;
	return is_running(confirmer) ? confirmer->queue[confirmer->first].deadline : 0;
}

/* Setting the timer also clears it. A change that the caller has not seen makes it ring at once. */
static void set_timer(struct confirmer *confirmer)
{
	uint64_t next = MIN(confirmer->due, first_deadline(confirmer));
	struct itimerspec when = {};

	if (confirmer->state != confirmer->reported)
		next = 0;
	if (next != NEVER)
		when.it_value = (struct timespec){ next / 1000, next % 1000 * 1000000 + 1 };
	timerfd_settime(confirmer->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

bool confirmer_dispatch(struct confirmer *confirmer)
{
	enum state before = confirmer->reported;

	if (is_running(confirmer))
		receive(confirmer);
	if (is_running(confirmer) && now_ms() >= confirmer->due)
		fail_because(confirmer, ETIMEDOUT, "has stopped answering");

	while (now_ms() >= first_deadline(confirmer)) {
		if (confirmer->state == READY)
			set_running_state(confirmer, SLOW);
		answer_first(confirmer, NAN);
	}
	if (confirmer->state == FAILED && now_ms() >= confirmer->due)
		start(confirmer);
	skip_needless(confirmer);
	send_first(confirmer);

	confirmer->reported = confirmer->state;
	set_timer(confirmer);
	return confirmer->state != before;
}

bool confirmer_look(struct confirmer *confirmer)
{
	if (confirmer->state == ABSENT) {
		start(confirmer);
		set_timer(confirmer);
	}
	return confirmer->state != OFF && confirmer->state != ABSENT;
}

bool confirmer_submit(struct confirmer *confirmer, void *owner, const struct kws_candidate *asked)
{
	size_t kept = MIN(asked->count, CONFIRMER_MAX_SAMPLES);
	struct candidate *candidate;

	if (!confirmer_look(confirmer) || !is_running(confirmer) ||
	    confirmer->count == confirmer->length)
		return false;

	candidate = &confirmer->queue[(confirmer->first + confirmer->count++) % confirmer->length];
	candidate->owner = owner;
	candidate->id = asked->id;
	candidate->forgotten = false;
	candidate->deadline = confirmer->timeout_ms ? now_ms() + confirmer->timeout_ms : NEVER;
	candidate->size = offsetof(struct confirmer_request, samples) + kept * sizeof(int16_t);
	strncpy(candidate->request.readings, asked->readings, KWS_MAX_READINGS_SIZE - 1);
	candidate->request.follows_pause = asked->follows_pause;
	memcpy(candidate->request.samples, asked->samples + asked->count - kept,
	       kept * sizeof(int16_t));

	send_first(confirmer);
	set_timer(confirmer);
	return true;
}

void confirmer_forget(struct confirmer *confirmer, const void *owner)
{
	for (unsigned int i = 0; i < confirmer->count; i++) {
		struct candidate *candidate =
			&confirmer->queue[(confirmer->first + i) % confirmer->length];

		candidate->forgotten |= candidate->owner == owner;
	}
}

int confirmer_wait(struct confirmer *confirmer, struct kws_error *error)
{
	struct pollfd input = { .fd = confirmer->epoll, .events = POLLIN };

	while (confirmer->count || confirmer->state == STARTING) {
		if (poll(&input, 1, -1) < 0 && errno != EINTR)
			return kws_fail(error, errno, "cannot wait for kwsd-confirmer: %m");
		confirmer_dispatch(confirmer);
	}
	if (confirmer->state == FAILED)
		return kws_fail(error, confirmer->detail.code, "%s", confirmer->detail.message);
	return 0;
}

static int open_descriptors(struct confirmer *confirmer, struct kws_error *error)
{
	struct epoll_event input = { .events = EPOLLIN };

	confirmer->epoll = epoll_create1(EPOLL_CLOEXEC);
	confirmer->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (confirmer->epoll < 0 || confirmer->timer < 0 ||
	    epoll_ctl(confirmer->epoll, EPOLL_CTL_ADD, confirmer->timer, &input) < 0)
		return kws_fail(error, errno, "cannot watch kwsd-confirmer: %m");
	return 0;
}

struct confirmer *confirmer_new(const struct confirmer_settings *settings, struct kws_error *error)
{
	CLEANUP(confirmer_free)
	struct confirmer *confirmer = kws_alloc(1, sizeof(*confirmer), error);
	const char *model = settings->model ?: "default";

	if (!confirmer)
		return NULL;
	confirmer->child.fd = -1;
	confirmer->due = NEVER;
	confirmer->backoff_ms = FIRST_BACKOFF_MS;
	confirmer->on_answer = settings->on_answer;
	confirmer->is_needed = settings->is_needed;
	confirmer->timeout_ms = settings->timeout_ms;
	confirmer->length = settings->queue_length ?: DEFAULT_QUEUE_LENGTH;
	confirmer->by_default = strcmp(model, "default") == 0;
	if (open_descriptors(confirmer, error) < 0)
		return NULL;
	if (strcmp(model, "none") == 0)
		return TAKE(confirmer);

	if (!confirmer->by_default && access(model, F_OK) < 0) {
		kws_error_set(error, errno, "%s: %m", model);
		return NULL;
	}
	memccpy(confirmer->folder, model, '\0', sizeof(confirmer->folder) - 1);
	confirmer->program = settings->program ? strdup(settings->program) : NULL;
	confirmer->queue = calloc(confirmer->length, sizeof(*confirmer->queue));
	if (!confirmer->queue || (settings->program && !confirmer->program)) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}

	start(confirmer);
	confirmer->reported = confirmer->state;
	set_timer(confirmer);
	if (confirmer->state == FAILED && !confirmer->by_default) {
		kws_error_set(error, confirmer->detail.code, "%s", confirmer->detail.message);
		return NULL;
	}
	return TAKE(confirmer);
}

void confirmer_free(struct confirmer *confirmer)
{
	if (!confirmer)
		return;
	confirmer_child_stop(&confirmer->child, true);
	close_at(&confirmer->timer);
	close_at(&confirmer->epoll);
	free(confirmer->queue);
	free(confirmer->program);
	free(confirmer);
}

pid_t confirmer_abandon(struct confirmer *confirmer)
{
	pid_t pid;

	if (!confirmer)
		return 0;
	confirmer_child_stop(&confirmer->child, false);
	pid = confirmer->child.pid;
	confirmer->child.pid = 0;
	confirmer_free(confirmer);
	return pid;
}

int confirmer_get_fd(const struct confirmer *confirmer)
{
	return confirmer->epoll;
}

const char *confirmer_get_state(const struct confirmer *confirmer)
{
	static const char *const names[] = {
		[OFF] = "off",	   [ABSENT] = "absent", [STARTING] = "starting",
		[READY] = "ready", [SLOW] = "slow",	[FAILED] = "failed",
	};

	return names[confirmer->state];
}

const char *confirmer_get_detail(const struct confirmer *confirmer)
{
	return confirmer->detail.message;
}
