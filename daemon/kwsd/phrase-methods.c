// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * None of this is a property, so that the policy can guard it. A client's phrases are its own
 * business, and a confirmer turns slow only when someone has spoken.
 */
#include "phrase-methods.h"

#include <errno.h>
#include <string.h>

#include "client-phrases.h"
#include "spotter.h"
#include "util/text.h"

DEFINE_CLEANUP(sd_bus_message *, sd_bus_message_unref)

int phrase_methods_refuse(sd_bus_error *refusal, const struct kws_error *error)
{
	const char *name = SD_BUS_ERROR_INVALID_ARGS;

	if (error->code == EDQUOT)
		name = SD_BUS_ERROR_LIMITS_EXCEEDED;
	else if (error->code == ENOTSUP)
		name = SD_BUS_ERROR_NOT_SUPPORTED;
	else if (error->code == ENOMEM)
		name = SD_BUS_ERROR_NO_MEMORY;
	return sd_bus_error_set(refusal, name, error->message);
}

static int on_add_keyword(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	const char *phrase, *keyword;
	struct kws_error error;
	int r = sd_bus_message_read(call, "s", &phrase);

	if (r < 0)
		return r;
	keyword = listener_add_keyword(spotter_get_listener(userdata),
				       sd_bus_message_get_sender(call) ?: "", phrase, &error);
	return keyword ? sd_bus_reply_method_return(call, "s", keyword) :
			 phrase_methods_refuse(refusal, &error);
}

static int on_remove_keyword(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	struct kws_error error;
	const char *phrase;
	int r = sd_bus_message_read(call, "s", &phrase);

	if (r < 0)
		return r;
	r = listener_remove_keyword(spotter_get_listener(userdata),
				    sd_bus_message_get_sender(call) ?: "", phrase, &error);
	return r < 0 ? phrase_methods_refuse(refusal, &error) :
		       sd_bus_reply_method_return(call, "");
}

static int append_phrases(sd_bus_message *reply, const struct kws_keywords *keywords,
			  const char *origin)
{
	int r = 0;

	for (unsigned int i = 0; i < keywords->count && r >= 0; i++) {
		const struct kws_keyword *keyword = keywords->entries[i];
		CLEANUP(free) char *text = NULL;

		if (!keyword->is_typed)
			continue;
		if (keyword->phrase) {
			text = phrase_spell_out(keyword->phrase);
			if (!text)
				return -ENOMEM;
		}
		r = sd_bus_message_append(reply, "{sa{sv}}", keyword->name, 3, "phonemes", "s",
					  text ? strchr(text, '=') + 1 : "", "threshold", "d",
					  keyword->threshold, "origin", "s", origin);
	}
	return r;
}

static int on_get_phrases(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	int r = sd_bus_message_new_method_return(call, &reply);
	struct status status;

	spotter_get_status(userdata, &status);
	if (r >= 0)
		r = sd_bus_message_open_container(reply, 'a', "{sa{sv}}");
	if (r >= 0)
		r = append_phrases(reply, &status.keywords, "configuration");
	if (r >= 0)
		r = append_phrases(reply, &status.client_keywords, "client");
	if (r >= 0)
		r = sd_bus_message_close_container(reply);
	return r < 0 ? r : sd_bus_send(NULL, reply, NULL);
}

static int on_get_confirmer(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	char detail[sizeof(struct kws_error)];
	struct status status;

	spotter_get_status(userdata, &status);
	return sd_bus_reply_method_return(
		call, "ss", status.confirmer->state_name,
		kws_text_escape(detail, sizeof(detail), status.confirmer->detail));
}

const sd_bus_vtable spotter_phrase_methods[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_SIGNAL("PhrasesChanged", "", 0),
	SD_BUS_METHOD_WITH_ARGS("AddKeyword", SD_BUS_ARGS("s", phrase), SD_BUS_RESULT("s", keyword),
				on_add_keyword, BY_POLICY),
	SD_BUS_METHOD_WITH_ARGS("RemoveKeyword", SD_BUS_ARGS("s", phrase), SD_BUS_NO_RESULT,
				on_remove_keyword, BY_POLICY),
	SD_BUS_METHOD_WITH_ARGS("GetPhrases", SD_BUS_NO_ARGS, SD_BUS_RESULT("a{sa{sv}}", phrases),
				on_get_phrases, BY_POLICY),
	SD_BUS_METHOD_WITH_ARGS("GetConfirmer", SD_BUS_NO_ARGS,
				SD_BUS_RESULT("s", state, "s", detail), on_get_confirmer,
				BY_POLICY),
	SD_BUS_VTABLE_END,
};
