// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Nothing here may tell what was said, or when, or what a client listens for. */
#include "properties.h"

#include <string.h>

#include "spotter.h"
#include "util/text.h"

/* The body of a getter sees a fresh snapshot, and the reply to fill in. */
#define GETTER(name)                                                                 \
	static int name##_from(const struct status *status, sd_bus_message *reply);  \
	static int name(sd_bus *bus, const char *path, const char *interface,        \
			const char *property, sd_bus_message *reply, void *userdata, \
			sd_bus_error *error)                                         \
	{                                                                            \
		struct status status;                                                \
                                                                                     \
		spotter_get_status(userdata, &status);                               \
		return name##_from(&status, reply);                                  \
	}                                                                            \
	static int name##_from(const struct status *status, sd_bus_message *reply)

#define TEXT_GETTER(name, text)                  \
	GETTER(name)                             \
	{                                        \
		return append_text(reply, text); \
	}

static int append_text(sd_bus_message *reply, const char *text)
{
	char escaped[PATH_MAX];

	return sd_bus_message_append(reply, "s", kws_text_escape(escaped, sizeof(escaped), text));
}

static int append_texts(sd_bus_message *reply, const char *const *texts)
{
	int r = sd_bus_message_open_container(reply, 'a', "s");

	for (; r >= 0 && *texts; texts++)
		r = append_text(reply, *texts);
	return r < 0 ? r : sd_bus_message_close_container(reply);
}

TEXT_GETTER(get_state, state_get_name(status->source.state))
TEXT_GETTER(get_problem, status->source.problem)
TEXT_GETTER(get_advice, status->source.advice)
TEXT_GETTER(get_device, status->source.device)
TEXT_GETTER(get_format, status->source.format)
TEXT_GETTER(get_backend, kws_backend_get_name(status->backend))
TEXT_GETTER(get_backend_reason, status->backend_reason)
TEXT_GETTER(get_model, status->models[0] ?: "")
TEXT_GETTER(get_verifier, status->verifier)

GETTER(get_models)
{
	return append_texts(reply, status->models);
}

GETTER(get_warnings)
{
	return append_texts(reply, status->warnings);
}

GETTER(get_keywords)
{
	int r = sd_bus_message_open_container(reply, 'a', "s");
	const char *keyword;

	for (unsigned int i = 0; r >= 0 && (keyword = kws_keywords_get_live(&status->keywords, i));
	     i++)
		r = sd_bus_message_append(reply, "s", keyword);
	return r < 0 ? r : sd_bus_message_close_container(reply);
}

GETTER(get_thresholds)
{
	int r = sd_bus_message_open_container(reply, 'a', "{sd}");

	for (unsigned int i = 0; i < status->keywords.count && r >= 0; i++) {
		const struct kws_keyword *keyword = status->keywords.entries[i];

		if (kws_keywords_find(&status->keywords, keyword->name) == keyword)
			r = sd_bus_message_append(reply, "{sd}", keyword->name, keyword->threshold);
	}
	return r < 0 ? r : sd_bus_message_close_container(reply);
}

bool properties_are_public(sd_bus *connection)
{
	const char *scope;

	return sd_bus_get_scope(connection, &scope) < 0 || strcmp(scope, "user") != 0;
}

GETTER(get_readers)
{
	bool is_public = properties_are_public(sd_bus_message_get_bus(reply));

	return sd_bus_message_append(
		reply, "u", status->audio_readers - (is_public ? status->event_readers : 0));
}

#define PROPERTY(name, type, getter) \
	SD_BUS_PROPERTY(name, type, getter, 0, SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE)

const sd_bus_vtable spotter_properties[] = {
	SD_BUS_VTABLE_START(0),
	PROPERTY("State", "s", get_state),
	PROPERTY("Problem", "s", get_problem),
	PROPERTY("Advice", "s", get_advice),
	PROPERTY("Warnings", "as", get_warnings),
	PROPERTY("Device", "s", get_device),
	PROPERTY("Format", "s", get_format),
	PROPERTY("Backend", "s", get_backend),
	PROPERTY("BackendReason", "s", get_backend_reason),
	PROPERTY("Model", "s", get_model),
	PROPERTY("Models", "as", get_models),
	PROPERTY("Verifier", "s", get_verifier),
	PROPERTY("Keywords", "as", get_keywords),
	PROPERTY("Thresholds", "a{sd}", get_thresholds),
	PROPERTY("AudioReaders", "u", get_readers),
	SD_BUS_VTABLE_END,
};
