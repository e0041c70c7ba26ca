// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A stream runs from audio-start, or from a first audio-chunk since some clients send no start, to
 * audio-stop. Its detector exists only while it runs. What detect asks for holds until the next.
 */
#include "daemon/wyoming/session.h"

#include <string.h>

#include "daemon/kwsd/log.h"
#include "util/error.h"
#include "daemon/wyoming/framing.h"
#include "daemon/wyoming/audio-input.h"
#include "daemon/wyoming/selection.h"

/* A live client sends no more while a match waits, even with some jitter. */
#define MOST_AHEAD ((KWS_LIVE_TIMEOUT_MS + 500) * KWS_SAMPLE_RATE / 1000)

struct session {
	const struct service *service;
	struct outbox *outbox;

	struct framing *framing;
	struct piece held;
	uint64_t progress;
	bool payload_is_audio;

	struct selection *selection;
	/* Of the latest detect, or NULL. They are text, which is far smaller than parsed JSON can
	 * be. */
	char *names, *context;

	struct audio_input *audio;
	struct kws_detector *detector;
	uint64_t position;
	uint64_t settled_at;   /* the last position at which no match waited */
	unsigned int channels; /* that the detector takes */
	bool detected, stopped;
};

DEFINE_CLEANUP(struct kws_detector *, kws_detector_free)

static void send_with_context(struct session *session, const char *type, json_t *data)
{
	if (session->context)
		json_object_set_new(data, "context", json_loads(session->context, 0, NULL));
	outbox_add(session->outbox, type, data);
}

static void on_event(const struct kws_event *event, void *userdata)
{
	struct session *session = userdata;
	const struct service_settings *settings = &session->service->settings;
	const char *name = selection_admit(session->selection, event,
					   settings->refractory_seconds * KWS_SAMPLE_RATE);
	json_int_t timestamp = audio_input_get_timestamp(session->audio, event->sample);

	if (!name)
		return;
	if (settings->debug)
		log_message(LOG_DEBUG, "'%s' at %lld ms, with confidence %.2f", name, timestamp,
			    event->confidence);
	session->detected = true;
	send_with_context(session, "detection",
			  json_pack("{s:s, s:I}", "name", name, "timestamp", timestamp));
}

static bool has_candidates(const struct session *session)
{
	return session->detector && kws_detector_is_waiting(session->detector);
}

static void on_audio(const int16_t *samples, size_t count, void *userdata)
{
	struct session *session = userdata;

	session->position += count;
	if (!has_candidates(session))
		session->settled_at = session->position;
	kws_detector_feed(session->detector, samples, count);
}

static int match_channels(struct session *session, struct kws_error *error)
{
	if (session->channels == audio_input_get_channels(session->audio))
		return 0;
	session->channels = audio_input_get_channels(session->audio);
	return kws_detector_set_channels(session->detector, session->channels, 0, error);
}

/* It takes @detector, which is NULL if making it has failed. */
static int use_detector(struct session *session, struct kws_detector *detector,
			struct kws_error *error)
{
	kws_detector_free(session->detector);
	session->detector = detector;
	if (!detector)
		return -error->code;
	session->channels = 1;
	if (match_channels(session, error) < 0)
		return -error->code;
	kws_detector_restart(session->detector, session->position);
	return 0;
}

static void drop_stream(struct session *session)
{
	kws_detector_free(TAKE(session->detector));
	audio_input_free(TAKE(session->audio));
	session->position = session->settled_at = 0;
	session->detected = session->stopped = false;
}

static void conclude_if_stopped(struct session *session)
{
	if (!session->stopped || has_candidates(session))
		return;
	if (!session->detected)
		send_with_context(session, "not-detected", json_object());
	drop_stream(session);
}

void session_take_answers(struct session *session)
{
	conclude_if_stopped(session);
}

bool session_is_waiting(const struct session *session)
{
	return has_candidates(session) && (session->stopped || session_holds_event(session) ||
					   session->position - session->settled_at > MOST_AHEAD);
}

bool session_holds_event(const struct session *session)
{
	return session->held.type;
}

static int handle_chunk(struct session *session, json_t *data, struct kws_error *error)
{
	if (!session->audio) {
		selection_rewind(session->selection);
		session->audio = audio_input_new(on_audio, session, error);
		if (!session->audio)
			return -ENOMEM;
	}
	if (!session->detector &&
	    use_detector(session,
			 selection_new_detector(session->selection, on_event, session, error),
			 error) < 0)
		return -error->code;
	session->payload_is_audio = true;
	if (audio_input_describe(session->audio, data, error) < 0)
		return -error->code;
	return match_channels(session, error);
}

static int handle_start(struct session *session, json_t *data, struct kws_error *error)
{
	drop_stream(session);
	return handle_chunk(session, data, error);
}

static int handle_stop(struct session *session, json_t *data, struct kws_error *error)
{
	if (session->detector) {
		audio_input_flush(session->audio);
		kws_detector_finish(session->detector);
	}
	session->stopped = true;
	conclude_if_stopped(session);
	return 0;
}

/* A running detector stays if it would listen the same, so that a word in progress is not lost. */
static int select_names(struct session *session, const json_t *names, struct kws_error *error)
{
	const struct catalog *catalog = session->service->catalog;
	CLEANUP(selection_free) struct selection *selection = selection_new(catalog, names, error);
	CLEANUP(kws_detector_free) struct kws_detector *fresh = NULL;

	if (!selection)
		return -error->code;
	if (session->detector) {
		fresh = selection_new_detector(selection, on_event, session, error);
		if (!fresh)
			return -error->code;
		if (!kws_runtime_keep(catalog_get_runtime(catalog), session->detector, fresh)) {
			kws_detector_stop_waiting(session->detector);
			if (use_detector(session, TAKE(fresh), error) < 0)
				return -error->code;
		}
	}
	selection_inherit(selection, session->selection);
	selection_free(session->selection);
	session->selection = TAKE(selection);
	return 0;
}

static int handle_detect(struct session *session, json_t *data, struct kws_error *error)
{
	const json_t *names = json_object_get(data, "names"),
		     *context = json_object_get(data, "context");

	if (select_names(session, names, error) < 0)
		return -error->code;
	free(session->names);
	free(session->context);
	session->names = json_is_array(names) ? json_dumps(names, JSON_COMPACT) : NULL;
	session->context = json_is_object(context) ? json_dumps(context, JSON_COMPACT) : NULL;
	return json_is_array(names) && !session->names ? kws_fail(error, ENOMEM, "%m") : 0;
}

int session_reload(struct session *session, struct kws_error *error)
{
	json_t *names = session->names ? json_loads(session->names, 0, NULL) : NULL;
	int r = session->names && !names ? kws_fail(error, ENOMEM, "%m") :
					   select_names(session, names, error);

	json_decref(names);
	return r;
}

static int handle_describe(struct session *session, json_t *data, struct kws_error *error)
{
	outbox_add(session->outbox, "info", catalog_describe(session->service->catalog));
	return 0;
}

static int handle_ping(struct session *session, json_t *data, struct kws_error *error)
{
	const char *text = json_string_value(json_object_get(data, "text"));

	outbox_add(session->outbox, "pong", json_pack("{s:s?}", "text", text));
	return 0;
}

/* The protocol has a server drop the events that it does not know. */
static int handle_event(struct session *session, const char *type, json_t *data,
			struct kws_error *error)
{
	static const struct {
		const char *type;
		int (*handle)(struct session *session, json_t *data, struct kws_error *error);
	} handlers[] = {
		{ "audio-chunk", handle_chunk }, { "audio-start", handle_start },
		{ "audio-stop", handle_stop },	 { "describe", handle_describe },
		{ "detect", handle_detect },	 { "ping", handle_ping },
	};
	int r = 0;

	session->payload_is_audio = false;
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++) {
		if (strcmp(type, handlers[i].type) == 0)
			r = handlers[i].handle(session, data, error);
	}
	if (r < 0)
		kws_error_prefix(error, "%s", type);
	return r;
}

static bool must_be_held(const struct session *session, const struct piece *piece)
{
	return piece->type && has_candidates(session) &&
	       strcmp(json_string_value(piece->type), "audio-chunk") != 0;
}

ssize_t session_take(struct session *session, const uint8_t *input, size_t size,
		     struct kws_error *error)
{
	struct piece piece = session->held;
	ssize_t taken = 0;
	int r = 0;

	session->held = (struct piece){};
	if (session->payload_is_audio && framing_is_in_payload(session->framing))
		size = MIN(size, audio_input_get_portion(session->audio));
	if (!piece.type)
		taken = framing_take(session->framing, input, size, &piece, error);
	if (must_be_held(session, &piece)) {
		session->held = piece;
		return taken;
	}

	if (piece.type)
		r = handle_event(session, json_string_value(piece.type), piece.data, error);
	else if (piece.payload && session->payload_is_audio)
		audio_input_feed(session->audio, piece.payload, piece.payload_size);
	if (piece.type || piece.payload)
		session->progress++;
	piece_release(&piece);
	return r < 0 ? r : taken;
}

uint64_t session_get_progress(const struct session *session)
{
	return session->progress;
}

bool session_is_at_rest(const struct session *session)
{
	return session->progress && framing_is_between_events(session->framing);
}

struct session *session_new(const struct service *service, struct outbox *outbox,
			    struct kws_error *error)
{
	struct session *session = kws_alloc(1, sizeof(*session), error);

	if (!session)
		return NULL;
	session->service = service;
	session->outbox = outbox;
	session->framing = framing_new(error);
	session->selection = selection_new(service->catalog, NULL, error);
	if (session->framing && session->selection)
		return session;
	session_free(session);
	return NULL;
}

void session_free(struct session *session)
{
	if (!session)
		return;
	piece_release(&session->held);
	drop_stream(session);
	selection_free(session->selection);
	framing_free(session->framing);
	free(session->names);
	free(session->context);
	free(session);
}
