// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * espeak-ng needs seconds for thousands of words, and a device keeps one second of audio. So a
 * thread compiles the text of SetSentences, and the call is answered when that is done.
 *
 * The calls are taken one at a time, so a client's last one counts. While the thread runs, it owns
 * @compiled and @error, and reads the first call's text. It touches nothing else.
 */
#include "sentence-methods.h"

#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>

#include "bus-names.h"
#include "loop.h"
#include "phrase-methods.h"
#include "phrase/phrase.h"
#include "sentence/grammar.h"
#include "util/error.h"

#define MOST_CALLS (2 * KWS_MAX_SENTENCES)

struct call {
	sd_bus_message *message; /* read as far as the wake words */
	const char *text;	 /* inside @message */
	bool is_dropped;
};

struct sentence_methods {
	struct spotter *spotter;
	struct call calls[MOST_CALLS];
	unsigned int count;

	pthread_t thread; /* there is one while there is a call */
	sd_event_source *done;
	int done_fd;
	struct kws_sentences *compiled;
	struct kws_error error;
};

DEFINE_CLEANUP(sd_bus_message *, sd_bus_message_unref)

static void free_strings(char **strings)
{
	for (char **string = strings; *string; string++)
		free(*string);
	free(strings);
}
DEFINE_CLEANUP(char **, free_strings)

static const char *get_client(const struct call *call)
{
	return sd_bus_message_get_sender(call->message) ?: "";
}

static void *compile(void *userdata)
{
	struct sentence_methods *self = userdata;
	const char *text = self->calls[0].text;

	if (*text)
		self->compiled = kws_sentences_parse("sentences", text, strlen(text), &self->error);
	eventfd_write(self->done_fd, 1);
	return NULL;
}

static void remove_first(struct sentence_methods *self)
{
	kws_sentences_free(TAKE(self->compiled));
	sd_bus_message_unref(self->calls[0].message);
	memmove(self->calls, self->calls + 1, --self->count * sizeof(*self->calls));
}

/* Start the thread for the first call that is still wanted. */
static void start_next(struct sentence_methods *self)
{
	for (; self->count; remove_first(self)) {
		int r;

		if (self->calls[0].is_dropped)
			continue;
		r = pthread_create(&self->thread, NULL, compile, self);
		if (r == 0)
			return;
		sd_bus_reply_method_errno(self->calls[0].message, r, NULL);
	}
}

static int apply(struct sentence_methods *self, const struct call *call)
{
	CLEANUP(free_strings) char **after = NULL;
	int r;

	if (*call->text && !self->compiled)
		return -self->error.code;
	r = sd_bus_message_read_strv(call->message, &after);
	if (r < 0)
		return kws_fail(&self->error, -r, "%m");
	return listener_set_sentences(spotter_get_listener(self->spotter), get_client(call),
				      TAKE(self->compiled), (const char *const *)after,
				      &self->error);
}

static void answer(struct sentence_methods *self, const struct call *call)
{
	sd_bus_error refusal = SD_BUS_ERROR_NULL;

	/* A reply comes after the events of all the audio that was read before it. */
	listener_catch_up(spotter_get_listener(self->spotter));
	if (apply(self, call) >= 0) {
		sd_bus_reply_method_return(call->message, "");
		return;
	}
	phrase_methods_refuse(&refusal, &self->error);
	sd_bus_reply_method_error(call->message, &refusal);
	sd_bus_error_free(&refusal);
}

static int on_done(sd_event_source *source, int fd, uint32_t events, void *userdata)
{
	struct sentence_methods *self = userdata;
	eventfd_t value;

	if (eventfd_read(fd, &value) < 0)
		return 0;
	pthread_join(self->thread, NULL);
	if (!self->calls[0].is_dropped)
		answer(self, self->calls);
	remove_first(self);
	start_next(self);
	return 0;
}

static int on_set_sentences(sd_bus_message *message, void *userdata, sd_bus_error *refusal)
{
	struct sentence_methods *self = userdata;
	const char *text;
	const int r = sd_bus_message_read(message, "s", &text);

	if (r < 0)
		return r;
	if (self->count == MOST_CALLS)
		return sd_bus_error_setf(refusal, SD_BUS_ERROR_LIMITS_EXCEEDED,
					 "the limit is %d unanswered calls", MOST_CALLS);
	self->calls[self->count++] = (struct call){ sd_bus_message_ref(message), text, false };
	if (self->count == 1)
		start_next(self);
	return 1; /* with 0, sd-bus would say that there is no such method */
}

static int open_list(sd_bus_message *reply, const char *key)
{
	int r = sd_bus_message_open_container(reply, 'e', "sv");

	if (r >= 0)
		r = sd_bus_message_append(reply, "s", key);
	if (r >= 0)
		r = sd_bus_message_open_container(reply, 'v', "as");
	return r < 0 ? r : sd_bus_message_open_container(reply, 'a', "s");
}

static int close_list(sd_bus_message *reply)
{
	int r = 0;

	for (int depth = 0; depth < 3 && r >= 0; depth++)
		r = sd_bus_message_close_container(reply);
	return r;
}

static int append_intents(sd_bus_message *reply, const struct kws_sentences *sentences)
{
	const char *last = NULL;
	int r = open_list(reply, "intents");

	/* An intent's marks follow each other, and share their text. */
	for (unsigned int i = 0; i < sentences->mark_count && r >= 0; i++) {
		const struct kws_mark *mark = &sentences->marks[i];

		if (mark->kind != KWS_MARK_INTENT || mark->slot.name == last)
			continue;
		last = mark->slot.name;
		r = sd_bus_message_append(reply, "s", last);
	}
	return r < 0 ? r : close_list(reply);
}

static int append_wake_words(sd_bus_message *reply, char *const *after)
{
	int r = open_list(reply, "after");

	for (; *after && r >= 0; after++) {
		char name[KWS_MAX_PHRASE_BYTES + 1];

		r = kws_phrase_parse_name(name, *after, NULL);
		if (r >= 0)
			r = sd_bus_message_append(reply, "s", name);
	}
	return r < 0 ? r : close_list(reply);
}

static int append_set(sd_bus_message *reply, const struct status_sentences *set)
{
	int r = sd_bus_message_open_container(reply, 'a', "{sv}");

	if (r >= 0)
		r = sd_bus_message_append(reply, "{sv}{sv}", "owner", "s", set->owner, "language",
					  "s", set->sentences->language->code);
	if (r >= 0)
		r = append_intents(reply, set->sentences);
	if (r >= 0)
		r = append_wake_words(reply, set->after);
	return r < 0 ? r : sd_bus_message_close_container(reply);
}

static int on_get_sentences(sd_bus_message *message, void *userdata, sd_bus_error *refusal)
{
	const struct sentence_methods *self = userdata;
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	int r = sd_bus_message_new_method_return(message, &reply);
	struct status status;

	spotter_get_status(self->spotter, &status);
	if (r >= 0)
		r = sd_bus_message_open_container(reply, 'a', "a{sv}");
	for (unsigned int i = 0; i < status.sentences_count && r >= 0; i++)
		r = append_set(reply, &status.sentences[i]);
	if (r >= 0)
		r = sd_bus_message_close_container(reply);
	return r < 0 ? r : sd_bus_send(NULL, reply, NULL);
}

static const sd_bus_vtable members[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_METHOD_WITH_ARGS("SetSentences", SD_BUS_ARGS("s", yaml, "as", after),
				SD_BUS_NO_RESULT, on_set_sentences, BY_POLICY),
	SD_BUS_METHOD_WITH_ARGS("GetSentences", SD_BUS_NO_ARGS, SD_BUS_RESULT("aa{sv}", sentences),
				on_get_sentences, BY_POLICY),
	SD_BUS_VTABLE_END,
};

int sentence_methods_export(struct sentence_methods *self, sd_bus *connection)
{
	return sd_bus_add_object_vtable(connection, NULL, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
					members, self);
}

void sentence_methods_drop(struct sentence_methods *self, const char *client)
{
	for (struct call *call = self->calls; call < self->calls + self->count; call++)
		call->is_dropped |= !client || strcmp(get_client(call), client) == 0;
}

struct sentence_methods *sentence_methods_new(sd_event *loop, struct spotter *spotter,
					      struct kws_error *error)
{
	CLEANUP(free) struct sentence_methods *self = kws_alloc(1, sizeof(*self), error);
	int r;

	if (!self)
		return NULL;
	self->spotter = spotter;
	self->done_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	r = self->done_fd < 0 ?
		    -errno :
		    watch_and_own(loop, &self->done, self->done_fd, EPOLLIN, on_done, self);
	if (r >= 0)
		return TAKE(self);
	kws_fail(error, -r, "cannot wait for sentences: %m");
	return NULL;
}

void sentence_methods_free(struct sentence_methods *self)
{
	if (!self)
		return;
	if (self->count)
		pthread_join(self->thread, NULL);
	while (self->count)
		remove_first(self);
	sd_event_source_disable_unref(self->done);
	free(self);
}
