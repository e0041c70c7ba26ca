// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "recent-methods.h"

#include <inttypes.h>

#include "bus-names.h"
#include "phrase-methods.h"
#include "recent.h"
#include "spotter.h"

DEFINE_CLEANUP(sd_bus_message *, sd_bus_message_unref)

static const char *get_outcome(const struct recent_match *match)
{
	if (match->is_sentence)
		return "sentence";
	return match->fired ? "fired" : "near miss";
}

static int append_match(sd_bus_message *reply, const struct recent_match *match)
{
	return sd_bus_message_append(
		reply, "a{sv}", 9, "id", "t", match->id, "outcome", "s", get_outcome(match),
		"keyword", "s", match->keyword, "confidence", "d", match->confidence,
		"realtime_usec", "t", match->realtime_usec, "channel", "u", match->channel, "start",
		"t", match->start, "sample", "t", match->end, "first_sample", "t", match->first);
}

static int on_get_recent(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	const struct recent *recent = listener_get_recent(spotter_get_listener(userdata));
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	int r;

	if (!recent->limit)
		return sd_bus_error_set(
			refusal, SD_BUS_ERROR_NOT_SUPPORTED,
			"kwsd keeps no events; set keep-recent in kwsd.conf, and reload");
	r = sd_bus_message_new_method_return(call, &reply);
	if (r >= 0)
		r = sd_bus_message_open_container(reply, 'a', "a{sv}");
	for (unsigned int i = 0; i < recent->count && r >= 0; i++)
		r = append_match(reply, recent->matches[i]);
	if (r >= 0)
		r = sd_bus_message_close_container(reply);
	return r < 0 ? r : sd_bus_send(NULL, reply, NULL);
}

static int on_get_recent_audio(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	const struct recent_match *match;
	uint64_t id;
	int r = sd_bus_message_read(call, "t", &id);

	if (r < 0)
		return r;
	match = recent_find(listener_get_recent(spotter_get_listener(userdata)), id);
	if (!match)
		return sd_bus_error_setf(refusal, KWSD_ERROR_EXPIRED,
					 "kwsd keeps no match with the number %" PRIu64, id);
	r = sd_bus_message_new_method_return(call, &reply);
	if (r >= 0)
		r = sd_bus_message_append_array(reply, 'n', match->samples,
						match->count * sizeof(int16_t));
	return r < 0 ? r : sd_bus_send(NULL, reply, NULL);
}

const sd_bus_vtable spotter_recent_methods[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_METHOD_WITH_ARGS("GetRecent", SD_BUS_NO_ARGS, SD_BUS_RESULT("aa{sv}", matches),
				on_get_recent, BY_POLICY),
	SD_BUS_METHOD_WITH_ARGS("GetRecentAudio", SD_BUS_ARGS("t", id),
				SD_BUS_RESULT("an", samples), on_get_recent_audio, BY_POLICY),
	SD_BUS_VTABLE_END,
};
