// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The text of SetSentences is compiled as a job, so a client's last call counts. */
#include "sentence-methods.h"

#include <string.h>

#include "bus-names.h"
#include "jobs.h"
#include "phrase-methods.h"
#include "phrase/phrase.h"
#include "sentence/grammar.h"
#include "util/error.h"

#define MOST_CALLS (2 * KWS_MAX_SENTENCES)
#define MOST_CALLS_OF_A_CLIENT 4

struct sentence_methods {
	struct spotter *spotter;
	struct jobs *jobs;
};

DEFINE_CLEANUP(sd_bus_message *, sd_bus_message_unref)

static void free_strings(char **strings)
{
	for (char **string = strings; *string; string++)
		free(*string);
	free(strings);
}
DEFINE_CLEANUP(char **, free_strings)

static void *compile(const char *text, void *userdata, struct kws_error *error)
{
	return *text ? kws_sentences_parse("sentences", text, strlen(text), error) : NULL;
}

static void discard(void *compiled)
{
	kws_sentences_free(compiled);
}

/* The call has been read as far as the wake words. */
static int apply(struct listener *listener, const struct job *job, struct kws_sentences *compiled,
		 struct kws_error *error)
{
	CLEANUP(free_strings) char **after = NULL;
	int r;

	if (*job->text && !compiled)
		return -error->code;
	r = sd_bus_message_read_strv(job->call, &after);
	if (r >= 0)
		return listener_set_sentences(listener, job_get_client(job), compiled,
					      (const char *const *)after, error);
	kws_sentences_free(compiled);
	return kws_fail(error, -r, "%m");
}

static void answer(const struct job *job, void *compiled, struct kws_error *error, void *userdata)
{
	const struct sentence_methods *self = userdata;
	struct listener *listener = spotter_get_listener(self->spotter);
	sd_bus_error refusal = SD_BUS_ERROR_NULL;

	/* A reply comes after the events of all the audio that was read before it. */
	listener_catch_up(listener);
	if (apply(listener, job, compiled, error) >= 0) {
		sd_bus_reply_method_return(job->call, "");
		return;
	}
	phrase_methods_refuse(&refusal, error);
	sd_bus_reply_method_error(job->call, &refusal);
	sd_bus_error_free(&refusal);
}

static int on_set_sentences(sd_bus_message *message, void *userdata, sd_bus_error *refusal)
{
	struct sentence_methods *self = userdata;
	const char *text;
	const int r = sd_bus_message_read(message, "s", &text);

	return r < 0 ? r : jobs_add(self->jobs, message, text, refusal);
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
	jobs_drop(self->jobs, client);
}

struct sentence_methods *sentence_methods_new(sd_event *loop, struct spotter *spotter,
					      struct kws_error *error)
{
	static const struct job_kind kind = { MOST_CALLS, MOST_CALLS_OF_A_CLIENT, compile, answer,
					      discard };
	CLEANUP(free) struct sentence_methods *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->spotter = spotter;
	self->jobs = jobs_new(loop, &kind, self, error);
	return self->jobs ? TAKE(self) : NULL;
}

void sentence_methods_free(struct sentence_methods *self)
{
	if (self)
		jobs_free(self->jobs);
	free(self);
}
