// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "kept.h"

#include <stdio.h>
#include <string.h>

json_t *kept_list(sd_bus *bus, struct kws_error *error)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	json_t *list;

	if (client_call(bus, "GetRecent", &reply, error, "") < 0)
		return NULL;
	list = message_read_json(reply);
	if (!list)
		kws_error_set(error, EBADMSG, "cannot read kwsd's list of events");
	return list;
}

static bool is_called(const json_t *fields, const char *name)
{
	char number[32];

	if (strcmp(name, "last") == 0)
		return strcmp(json_member_text(fields, "outcome"), "fired") == 0;
	snprintf(number, sizeof(number), "%.0f", json_member_number(fields, "id"));
	return strcmp(number, name) == 0;
}

int kept_fetch(sd_bus *bus, const char *name, struct kept_match *match, struct kws_error *error)
{
	CLEANUP(json_decref) json_t *list = kept_list(bus, error);
	const void *samples;
	size_t size;
	int r;

	if (!list)
		return -EIO;
	for (size_t i = json_array_size(list); i-- && !match->fields;) {
		if (is_called(json_array_get(list, i), name))
			match->fields = json_incref(json_array_get(list, i));
	}
	if (!match->fields)
		return kws_fail(error, ENOENT, "kwsd keeps no event '%s'; see 'kwsctl recent'",
				name);

	r = client_call(bus, "GetRecentAudio", &match->reply, error, "t",
			(uint64_t)json_member_number(match->fields, "id"));
	if (r < 0)
		return r;
	r = sd_bus_message_read_array(match->reply, 'n', &samples, &size);
	if (r < 0)
		return kws_fail(error, -r, "cannot read kwsd's audio: %m");
	match->samples = samples;
	match->count = size / sizeof(int16_t);
	return 0;
}

int kept_fetch_keyword(sd_bus *bus, const char *name, struct kept_match *match,
		       struct kws_error *error)
{
	int r = kept_fetch(bus, name, match, error);

	if (r == 0 && strcmp(json_member_text(match->fields, "outcome"), "sentence") == 0)
		return kws_fail(error, EINVAL,
				"%s is a sentence; it can be saved, but not explained or taught",
				name);
	return r;
}

void kept_match_clear(struct kept_match *match)
{
	json_decref(TAKE(match->fields));
	sd_bus_message_unref(TAKE(match->reply));
}
