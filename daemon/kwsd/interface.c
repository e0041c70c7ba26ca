// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "interface.h"

#include <math.h>
#include <string.h>

#include "bus-names.h"
#include "phrase-methods.h"
#include "properties.h"
#include "recent-methods.h"
#include "util/error.h"
#include "util/text.h"

DEFINE_CLEANUP(sd_bus_message *, sd_bus_message_unref)

static int on_pause(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	spotter_pause(userdata);
	return sd_bus_reply_method_return(call, "");
}

static int on_resume(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	struct kws_error error;

	if (spotter_resume(userdata, &error) < 0)
		return sd_bus_error_set(refusal, SD_BUS_ERROR_FAILED, error.message);
	return sd_bus_reply_method_return(call, "");
}

static int on_set_threshold(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	struct kws_error error;
	const char *keyword;
	double threshold;
	int r = sd_bus_message_read(call, "sd", &keyword, &threshold);

	if (r < 0)
		return r;
	if (listener_set_threshold(spotter_get_listener(userdata), keyword[0] ? keyword : NULL,
				   threshold, &error) < 0)
		return sd_bus_error_set(refusal, SD_BUS_ERROR_INVALID_ARGS, error.message);
	return sd_bus_reply_method_return(call, "");
}

static const char *name_audio_error(int code)
{
	switch (code) {
	case EINVAL:
		return SD_BUS_ERROR_INVALID_ARGS;
	case ESTALE:
		return KWSD_ERROR_EXPIRED;
	case EAGAIN:
		return KWSD_ERROR_PAUSED;
	case ENOTSUP:
		return SD_BUS_ERROR_NOT_SUPPORTED;
	case EDQUOT:
		return SD_BUS_ERROR_LIMITS_EXCEEDED;
	default:
		return SD_BUS_ERROR_FAILED;
	}
}

static int on_open_audio(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	CLEANUP(close) int fd = -1;
	uint64_t sequence, start;
	struct kws_error error;
	uint32_t lead_ms;
	int r = sd_bus_message_read(call, "tu", &sequence, &lead_ms);

	if (r < 0)
		return r;
	fd = listener_open_audio(spotter_get_listener(userdata),
				 sd_bus_message_get_sender(call) ?: "", sequence, lead_ms, &start,
				 &error);
	if (fd < 0)
		return sd_bus_error_set(refusal, name_audio_error(error.code), error.message);
	return sd_bus_reply_method_return(call, "ht", fd, start);
}

static int reply_with_counters(sd_bus_message *call, const struct status *status)
{
	const struct audio_counters *audio = &status->audio;
	const struct {
		const char *name;
		uint64_t value;
	} counters[] = {
		{ "events", status->events },
		{ "samples", audio->samples },
		{ "lost_samples", audio->lost_samples },
		{ "clipped_samples", audio->clipped_samples },
		{ "peak", audio->peak },
		{ "channel", audio->channel },
		{ "reference_channel", status->reference_channel },
		{ "overruns", audio->overruns },
		{ "reopens", audio->reopens },
		{ "windows", status->windows[KWS_COUNTER_WINDOWS] },
		{ "skipped_windows", status->windows[KWS_COUNTER_SKIPPED] },
		{ "cpu_windows", status->windows[KWS_COUNTER_CPU] },
		{ "apu_windows", status->windows[KWS_COUNTER_APU] },
		{ "verified_windows", status->windows[KWS_COUNTER_VERIFIED] },
		{ "scored_matches", status->confirmer->scored },
		{ "unscored_matches", status->confirmer->unscored },
		{ "apu_failures", status->apu_failures },
		{ "slow_readers", status->slow_readers },
		{ "audio_readers", status->audio_readers },
		{ "recent_samples", audio->recent.samples },
		{ "recent_peak", audio->recent.peak },
		{ "recent_audible_samples", audio->recent.audible_samples },
		{ "recent_clipped_samples", audio->recent.clipped_samples },
		{ "recent_overdriven_samples", audio->recent.overdriven_samples },
		{ "recent_lost_samples", audio->recent.lost_samples },
		{ "stated_rate", audio->stated_rate },
		{ "measured_rate", audio->measured_rate },
	};
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	int r = sd_bus_message_new_method_return(call, &reply);

	if (r >= 0)
		r = sd_bus_message_open_container(reply, 'a', "{st}");
	for (size_t i = 0; i < ARRAY_SIZE(counters) && r >= 0; i++)
		r = sd_bus_message_append(reply, "{st}", counters[i].name, counters[i].value);
	if (r >= 0 && !isnan(status->echo_reduction))
		r = sd_bus_message_append(reply, "{st}", "echo_reduction",
					  (uint64_t)MAX(status->echo_reduction, 0));
	if (r >= 0)
		r = sd_bus_message_close_container(reply);
	return r < 0 ? r : sd_bus_send(NULL, reply, NULL);
}

/* A method and not a property, so that the policy can guard it: these show when people talk. */
static int on_get_counters(sd_bus_message *call, void *userdata, sd_bus_error *refusal)
{
	struct status status;

	spotter_get_status(userdata, &status);
	return reply_with_counters(call, &status);
}

static const sd_bus_vtable members[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_SIGNAL_WITH_ARGS("Detected",
				SD_BUS_ARGS("s", keyword, "d", confidence, "a{sv}", details), 0),
	SD_BUS_SIGNAL_WITH_ARGS("Understood",
				SD_BUS_ARGS("s", intent, "a{sv}", slots, "s", words, "d",
					    confidence, "a{sv}", details),
				0),
	SD_BUS_SIGNAL("AudioReadersChanged", "", 0),
	SD_BUS_METHOD("Pause", "", "", on_pause, BY_POLICY),
	SD_BUS_METHOD("Resume", "", "", on_resume, BY_POLICY),
	SD_BUS_METHOD_WITH_ARGS("SetThreshold", SD_BUS_ARGS("s", keyword, "d", threshold),
				SD_BUS_NO_RESULT, on_set_threshold, BY_POLICY),
	SD_BUS_METHOD_WITH_ARGS("OpenAudio", SD_BUS_ARGS("t", sequence, "u", lead_ms),
				SD_BUS_RESULT("h", audio, "t", sample), on_open_audio, BY_POLICY),
	SD_BUS_METHOD_WITH_ARGS("GetCounters", SD_BUS_NO_ARGS, SD_BUS_RESULT("a{st}", counters),
				on_get_counters, BY_POLICY),
	SD_BUS_VTABLE_END,
};

int interface_export(sd_bus *connection, struct spotter *spotter)
{
	const sd_bus_vtable *parts[] = { members, spotter_phrase_methods, spotter_recent_methods,
					 spotter_properties };
	int r = 0;

	for (size_t i = 0; i < ARRAY_SIZE(parts) && r >= 0; i++)
		r = sd_bus_add_object_vtable(connection, NULL, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
					     parts[i], spotter);
	return r;
}

static int append_slot(sd_bus_message *signal, const struct kws_slot *slot)
{
	if (slot->type == KWS_SLOT_TEXT)
		return sd_bus_message_append(signal, "{sv}", slot->name, "s", slot->text);
	if (slot->type == KWS_SLOT_BOOLEAN)
		return sd_bus_message_append(signal, "{sv}", slot->name, "b", slot->number != 0);
	if (strpbrk(slot->text, ".eE"))
		return sd_bus_message_append(signal, "{sv}", slot->name, "d", slot->number);
	return sd_bus_message_append(signal, "{sv}", slot->name, "x",
				     (int64_t)strtoll(slot->text, NULL, 10));
}

static int append_meaning(sd_bus_message *signal, const struct kws_event *event)
{
	int r = sd_bus_message_append(signal, "s", event->intent ?: "");

	if (r >= 0)
		r = sd_bus_message_open_container(signal, 'a', "{sv}");
	for (unsigned int i = 0; i < event->slot_count && r >= 0; i++)
		r = append_slot(signal, &event->slots[i]);
	return r < 0 ? r : sd_bus_message_close_container(signal);
}

int interface_emit_event(sd_bus *connection, const struct kws_event *event, uint64_t sequence,
			 uint64_t time, const char *owner)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *signal = NULL;
	/* The last details are left out: the owner of a keyword, and more where there is no audio.
	 */
	const int details = isnan(event->level) ? 6 : 8 + (event->sentences != NULL);
	char model[PATH_MAX];
	int r = sd_bus_message_new_signal(connection, &signal, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
					  event->sentences ? "Understood" : "Detected");

	if (r >= 0 && event->sentences)
		r = append_meaning(signal, event);
	if (r >= 0)
		r = sd_bus_message_append(signal, "sda{sv}", event->keyword, event->confidence,
					  details, "sequence", "t", sequence, "sample", "t",
					  event->sample, "start", "t", event->start,
					  "monotonic_usec", "t", time, "model", "s",
					  kws_text_escape(model, sizeof(model), event->model),
					  "backend", "s", kws_backend_get_name(event->backend),
					  "level", "d", round(event->level * 10) / 10, "channel",
					  "u", event->channel, "owner", "s", owner);
	return r < 0 ? r : sd_bus_send(NULL, signal, NULL);
}

int interface_emit_change(sd_bus *connection, enum status_change change)
{
	static char *groups[][10] = {
		[CHANGED_STATE] = { "State", "Problem", "Advice", "Format", "Device" },
		[CHANGED_BACKEND] = { "Backend", "BackendReason", "Model", "Models", "Verifier",
				      "Warnings" },
		[CHANGED_THRESHOLDS] = { "Keywords", "Thresholds", "Warnings" },
		[CHANGED_SETTINGS] = { "Device", "Backend", "BackendReason", "Model", "Models",
				       "Verifier", "Keywords", "Thresholds", "Warnings" },
		[CHANGED_WARNINGS] = { "Warnings" },
		[CHANGED_READERS] = { "AudioReaders" },
		[CHANGED_EVENT_READERS] = { "AudioReaders" },
	};
	int r = 0;

	if (change == CHANGED_PHRASES || change == CHANGED_THRESHOLDS || change == CHANGED_SETTINGS)
		r = sd_bus_emit_signal(connection, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
				       "PhrasesChanged", "");
	if (change == CHANGED_READERS || change == CHANGED_EVENT_READERS)
		r = sd_bus_emit_signal(connection, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
				       "AudioReadersChanged", "");
	if (r < 0 || change == CHANGED_PHRASES ||
	    (change == CHANGED_EVENT_READERS && properties_are_public(connection)))
		return r;
	return sd_bus_emit_properties_changed_strv(connection, KWSD_BUS_PATH, KWSD_BUS_INTERFACE,
						   groups[change]);
}
