// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The process holds one request at a time, so sending never blocks, and a candidate that is passed
 * over or forgotten while it waits here costs nothing. One timer serves the candidates' deadlines,
 * the watch on the process, its restart and its reaping. An epoll joins it with the socket.
 */
#include "confirmer/client.h"

#include <assert.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <time.h>

#include "confirmer/child.h"
#include "confirmer/place.h"
#include "confirmer/protocol.h"
#include "phrase/language.h"
#include "util/error.h"

#define FIRST_BACKOFF_MS 1000
#define LAST_BACKOFF_MS 60000
#define LOOK_EVERY_MS 5000
#define REAP_EVERY_MS 50
/* Enough to read the model from a slow card. A process that is silent for longer is killed. */
#define PATIENCE_MS 120000

struct request {
	size_t size;
	struct confirmer_request message;
};

struct kws_confirmer {
	unsigned int references;
	char *program;
	char model[PATH_MAX]; /* as it was set; empty for the downloaded one */
	char folder[PATH_MAX];

	struct kws_confirmer_status status;
	struct kws_error detail;
	struct confirmer_reply greeting;
	bool has_news; /* for the caller, who learns of it through the descriptor */

	struct kws_child child;
	int epoll, timer;
	bool is_busy; /* the process owes a reply */
	uint64_t busy_since;
	uint64_t retry_at; /* while it is absent or has failed */
	unsigned int backoff_ms;

	struct kws_questions questions;
	/* One for each place. Their memory is touched only as far as the queue fills. */
	struct request *requests;
};

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000) + now.tv_nsec / 1000000;
}

bool kws_confirmer_has_process(const struct kws_confirmer *self)
{
	return self->child.fd >= 0;
}

static void set_state(struct kws_confirmer *self, enum kws_confirmer_state state)
{
	static const char *const names[] = {
		[KWS_CONFIRMER_IDLE] = "idle",	   [KWS_CONFIRMER_OFF] = "off",
		[KWS_CONFIRMER_ABSENT] = "absent", [KWS_CONFIRMER_STARTING] = "starting",
		[KWS_CONFIRMER_READY] = "ready",   [KWS_CONFIRMER_SLOW] = "slow",
		[KWS_CONFIRMER_FAILED] = "failed",
	};

	self->has_news |= state != self->status.state;
	self->status.state = state;
	self->status.state_name = names[state];
	if (state == KWS_CONFIRMER_IDLE || state == KWS_CONFIRMER_OFF)
		self->detail.message[0] = '\0';
	else if (kws_confirmer_has_process(self))
		kws_error_set(&self->detail, 0, "%s%s in %s",
			      state == KWS_CONFIRMER_SLOW ? "answers come too late from " : "",
			      state == KWS_CONFIRMER_STARTING ? "loading the model" :
								self->greeting.text,
			      self->folder);
}

static void end_process(struct kws_confirmer *self)
{
	if (kws_confirmer_has_process(self))
		epoll_ctl(self->epoll, EPOLL_CTL_DEL, self->child.fd, NULL);
	kws_child_stop(&self->child);
	self->is_busy = false;
	KWS_FOR_EACH_QUESTION(question, &self->questions) {
		question->deadline = KWS_PASSED_OVER;
		question->is_sent = false;
	}
}

/* The detail says why. */
static void fail(struct kws_confirmer *self)
{
	end_process(self);
	set_state(self, KWS_CONFIRMER_FAILED);
	self->retry_at = now_ms() + self->backoff_ms;
	self->backoff_ms = MIN(2 * self->backoff_ms, LAST_BACKOFF_MS);
}

static void fail_because(struct kws_confirmer *self, int code, const char *cause)
{
	kws_error_set(&self->detail, code, "kwsd-confirmer %s", cause);
	fail(self);
}

static int start_process(struct kws_confirmer *self, struct kws_error *error)
{
	struct epoll_event input = { .events = EPOLLIN };
	int r;

	memcpy(self->folder, self->model, sizeof(self->folder));
	if (!self->model[0] && !kws_confirmer_find_model(self->folder))
		return kws_fail(error, ENOENT, CONFIRMER_NO_MODEL);
	if (access(self->folder, F_OK) < 0)
		return kws_fail(error, errno, "%s: %m", self->folder);

	if (!self->requests)
		self->requests =
			kws_alloc(KWS_CONFIRMER_QUEUE_LENGTH, sizeof(*self->requests), error);
	if (!self->requests)
		return -ENOMEM;
	r = kws_child_start(&self->child, self->program, self->folder, error);
	if (r == 0 && epoll_ctl(self->epoll, EPOLL_CTL_ADD, self->child.fd, &input) < 0)
		return kws_fail(error, errno, "cannot watch kwsd-confirmer: %m");
	return r;
}

static void start(struct kws_confirmer *self)
{
	int r = start_process(self, &self->detail);

	if (r == -ENOENT && !self->model[0]) {
		set_state(self, KWS_CONFIRMER_ABSENT);
		self->retry_at = now_ms() + LOOK_EVERY_MS;
	} else if (r < 0) {
		fail(self);
	} else {
		set_state(self, KWS_CONFIRMER_STARTING);
		self->is_busy = true;
		self->busy_since = now_ms();
	}
}

static void start_if_due(struct kws_confirmer *self)
{
	bool is_down = self->status.state == KWS_CONFIRMER_ABSENT ||
		       self->status.state == KWS_CONFIRMER_FAILED;

	if (is_down && now_ms() >= self->retry_at)
		start(self);
}

/* Setting the timer also clears it. An absent model costs no wake-up. */
static void set_timer(struct kws_confirmer *self)
{
	uint64_t next = self->has_news ? 0 : kws_questions_get_deadline(&self->questions);
	struct itimerspec when = {};

	if (self->is_busy)
		next = MIN(next, self->busy_since + PATIENCE_MS);
	if (self->status.state == KWS_CONFIRMER_FAILED)
		next = MIN(next, self->retry_at);
	if (self->child.killed_count)
		next = MIN(next, now_ms() + REAP_EVERY_MS);
	if (next != KWS_NEVER)
		when.it_value = (struct timespec){ next / 1000, next % 1000 * 1000000 + 1 };
	timerfd_settime(self->timer, TFD_TIMER_ABSTIME, &when, NULL);
}

static struct request *get_request(struct kws_confirmer *self, const struct kws_question *question)
{
	return &self->requests[question - self->questions.places];
}

static void answer(struct kws_question *question, double score)
{
	struct kws_asker *asker = TAKE(question->asker);

	asker->on_answer(asker, question->id, score);
}

static void answer_choice(struct kws_question *question, const struct confirmer_likelihoods *choice)
{
	struct kws_asker *asker = TAKE(question->asker);

	asker->on_choice(asker, question->id, choice->of_readings,
			 MIN(choice->count, CONFIRMER_MAX_CHOICES));
}

static void send_question(struct kws_confirmer *self, struct kws_question *question)
{
	const struct request *request = get_request(self, question);

	assert(kws_confirmer_has_process(self) && !self->is_busy);
	if (send(self->child.fd, &request->message, request->size, MSG_NOSIGNAL) < 0) {
		fail_because(self, errno, "takes no request: it has ended, or memory is short");
		return;
	}
	self->is_busy = question->is_sent = true;
	self->busy_since = now_ms();
}

/* The question is gone if it was late, forgotten or no longer needed. */
static void take_score(struct kws_confirmer *self, const struct confirmer_reply *reply)
{
	kws_questions_note_cost(&self->questions, now_ms() - self->busy_since);
	KWS_FOR_EACH_QUESTION(question, &self->questions) {
		if (!question->is_sent)
			continue;
		self->backoff_ms = FIRST_BACKOFF_MS;
		set_state(self, KWS_CONFIRMER_READY);
		if (reply->code)
			self->status.unscored++;
		else
			self->status.scored++;
		if (!reply->code && get_request(self, question)->message.is_choice)
			answer_choice(question, &reply->likelihoods);
		else
			answer(question, reply->code ? NAN : reply->score);
	}
}

static void receive(struct kws_confirmer *self)
{
	bool is_greeting = self->status.state == KWS_CONFIRMER_STARTING;
	struct confirmer_reply reply;
	ssize_t size = recv(self->child.fd, &reply, sizeof(reply), 0);

	if (size < 0 && errno == EAGAIN)
		return;
	if (size <= 0) {
		fail_because(self, EPIPE, "has ended unexpectedly");
		return;
	}
	if (size != sizeof(reply) || reply.version != CONFIRMER_PROTOCOL || !self->is_busy) {
		fail_because(self, EPROTO, "speaks another protocol; install the same release");
		return;
	}

	reply.text[sizeof(reply.text) - 1] = '\0';
	self->is_busy = false;
	if (reply.code && is_greeting) {
		kws_error_set(&self->detail, reply.code, "%s", reply.text);
		fail(self);
	} else if (is_greeting) {
		self->greeting = reply;
		set_state(self, KWS_CONFIRMER_READY);
	} else {
		take_score(self, &reply);
	}
}

static void note_lateness(struct kws_confirmer *self)
{
	if (self->status.state == KWS_CONFIRMER_READY)
		set_state(self, KWS_CONFIRMER_SLOW);
}

static void answer_without_scores(struct kws_confirmer *self)
{
	uint64_t now = now_ms();

	KWS_FOR_EACH_QUESTION(question, &self->questions) {
		if (!question->asker->is_needed(question->asker, question->id)) {
			answer(question, NAN);
		} else if (now >= question->deadline) {
			if (question->deadline != KWS_PASSED_OVER)
				note_lateness(self);
			self->status.unscored++;
			answer(question, NAN);
		}
	}
}

void kws_confirmer_dispatch(struct kws_confirmer *self)
{
	if (kws_confirmer_has_process(self))
		receive(self);
	if (self->is_busy && now_ms() >= self->busy_since + PATIENCE_MS)
		fail_because(self, ETIMEDOUT, "has stopped answering");
	answer_without_scores(self);
	kws_child_reap(&self->child, false);
	start_if_due(self);

	if (kws_confirmer_has_process(self) && !self->is_busy) {
		struct kws_question *next = kws_questions_choose(&self->questions, now_ms());

		if (next)
			send_question(self, next);
	}
	self->has_news = false;
	set_timer(self);
}

static void write_request(struct request *request, const struct kws_candidate *candidate)
{
	const struct kws_language *language = kws_language_find(candidate->language ?: "en", NULL);
	size_t kept = MIN(candidate->count, CONFIRMER_MAX_SAMPLES);
	struct confirmer_request *message = &request->message;

	strncpy(message->readings, candidate->readings, sizeof(message->readings) - 1);
	message->language = language ? language->whisper_number : 0;
	message->stands_out = candidate->stands_out;
	message->is_choice = candidate->is_choice;
	message->is_short = candidate->is_short;
	memcpy(message->samples, candidate->samples + candidate->count - kept,
	       kept * sizeof(int16_t));
	request->size = offsetof(struct confirmer_request, samples) + kept * sizeof(int16_t);
}

bool kws_confirmer_submit(struct kws_confirmer *self, struct kws_asker *asker,
			  const struct kws_candidate *candidate)
{
	struct kws_question *question = NULL;
	int64_t busy_for;

	start_if_due(self);
	busy_for = self->is_busy ? (int64_t)(now_ms() - self->busy_since) : -1;
	if (self->questions.timeout && busy_for >= self->questions.timeout)
		note_lateness(self);
	if (kws_confirmer_has_process(self))
		question = kws_questions_admit(&self->questions, asker, candidate->id, now_ms(),
					       busy_for);

	if (!question) {
		self->status.unscored++;
	} else {
		write_request(get_request(self, question), candidate);
		if (!self->is_busy)
			send_question(self, question);
	}
	set_timer(self);
	return question;
}

void kws_confirmer_forget(struct kws_confirmer *self, const struct kws_asker *asker)
{
	KWS_FOR_EACH_QUESTION(question, &self->questions) {
		if (question->asker == asker)
			question->asker = NULL;
	}
}

static bool has_questions(const struct kws_confirmer *self)
{
	KWS_FOR_EACH_QUESTION(question, &self->questions)
		return true;
	return false;
}

int kws_confirmer_wait(struct kws_confirmer *self, struct kws_error *error)
{
	struct pollfd input = { .fd = self->epoll, .events = POLLIN };

	while (has_questions(self) || self->status.state == KWS_CONFIRMER_STARTING) {
		if (poll(&input, 1, -1) < 0 && errno != EINTR)
			return kws_fail(error, errno, "cannot wait for kwsd-confirmer: %m");
		kws_confirmer_dispatch(self);
	}
	if (self->status.state == KWS_CONFIRMER_FAILED)
		return kws_fail(error, self->detail.code, "%s", self->detail.message);
	return 0;
}

void kws_confirmer_stop(struct kws_confirmer *self)
{
	if (self->status.state == KWS_CONFIRMER_IDLE)
		return;
	end_process(self);
	set_state(self, KWS_CONFIRMER_IDLE);
	set_timer(self);
}

void kws_confirmer_run(struct kws_confirmer *self, const char *model)
{
	model = model ?: "";
	if (self->status.state != KWS_CONFIRMER_IDLE && strcmp(self->model, model) == 0)
		return;
	end_process(self);
	snprintf(self->model, sizeof(self->model), "%s", model);
	self->backoff_ms = FIRST_BACKOFF_MS;
	self->questions.cost = 0;
	if (strcmp(model, "none") == 0)
		set_state(self, KWS_CONFIRMER_OFF);
	else
		start(self);
	set_timer(self);
}

void kws_confirmer_retry(struct kws_confirmer *self, enum kws_confirmer_state state)
{
	assert(state == KWS_CONFIRMER_ABSENT || state == KWS_CONFIRMER_FAILED);
	if (self->status.state != state)
		return;
	start(self);
	set_timer(self);
}

void kws_confirmer_wake(struct kws_confirmer *self)
{
	self->has_news = true;
	set_timer(self);
}

struct kws_confirmer *kws_confirmer_new(unsigned int timeout_ms, const char *program,
					struct kws_error *error)
{
	CLEANUP(kws_confirmer_free) struct kws_confirmer *self = kws_alloc(1, sizeof(*self), error);
	struct epoll_event input = { .events = EPOLLIN };

	if (!self)
		return NULL;
	self->references = 1;
	self->child.fd = -1;
	self->questions.timeout = timeout_ms;
	self->status.detail = self->detail.message;
	set_state(self, KWS_CONFIRMER_IDLE);

	self->epoll = epoll_create1(EPOLL_CLOEXEC);
	self->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	self->program = program ? strdup(program) : NULL;
	if (self->epoll < 0 || self->timer < 0 || (program && !self->program) ||
	    epoll_ctl(self->epoll, EPOLL_CTL_ADD, self->timer, &input) < 0) {
		kws_error_set(error, errno, "cannot watch kwsd-confirmer: %m");
		return NULL;
	}
	return TAKE(self);
}

struct kws_confirmer *kws_confirmer_ref(struct kws_confirmer *self)
{
	self->references++;
	return self;
}

void kws_confirmer_free(struct kws_confirmer *self)
{
	if (!self || --self->references)
		return;
	kws_child_stop(&self->child);
	kws_child_reap(&self->child, true);
	close_at(&self->timer);
	close_at(&self->epoll);
	free(self->requests);
	free(self->program);
	free(self);
}

int kws_confirmer_get_fd(const struct kws_confirmer *self)
{
	return self->epoll;
}

const struct kws_confirmer_status *kws_confirmer_get_status(const struct kws_confirmer *self)
{
	return &self->status;
}
