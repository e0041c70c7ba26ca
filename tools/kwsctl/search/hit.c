// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "hit.h"

#include <math.h>

#include "common/output.h"
#include "util/error.h"

static void add_meaning(json_t *fields, const struct kws_event *event)
{
	json_t *slots = json_object();

	for (unsigned int i = 0; i < event->slot_count; i++) {
		const struct kws_slot *slot = &event->slots[i];

		if (slot->type == KWS_SLOT_TEXT)
			json_object_set_new(slots, slot->name, json_string(slot->text));
		else
			json_object_set_new(slots, slot->name,
					    json_loads(slot->text, JSON_DECODE_ANY, NULL));
	}
	json_object_set_new(fields, "intent",
			    event->intent ? json_string(event->intent) : json_null());
	json_object_set_new(fields, "slots", slots);
}

struct hit *hit_new(const struct kws_event *event, const char *path, struct kws_error *error)
{
	CLEANUP(hit_free) struct hit *hit = kws_alloc(1, sizeof(*hit), error);

	if (!hit)
		return NULL;
	hit->path = path;
	hit->start = event->start;
	hit->end = event->sample;
	hit->channel = event->channel;
	hit->fields = json_pack("{ss sf sf sI sf ss so so sf si}", "keyword", event->keyword,
				"confidence", event->confidence, "time",
				(double)event->sample / KWS_SAMPLE_RATE, "sample",
				(json_int_t)event->sample, "level", round(event->level * 10) / 10,
				"backend", kws_backend_get_name(event->backend), "file",
				json_text(path), "model", json_text(event->model), "start",
				(double)event->start / KWS_SAMPLE_RATE, "channel", event->channel);
	if (!hit->fields) {
		kws_error_set(error, ENOMEM, "cannot make a JSON object");
		return NULL;
	}
	if (event->sentences)
		add_meaning(hit->fields, event);
	return TAKE(hit);
}

void hit_free(struct hit *hit)
{
	if (!hit)
		return;
	json_decref(hit->fields);
	free(hit->clip);
	free(hit);
}

struct hit *hits_take(struct hits *hits)
{
	struct hit *hit = STAILQ_FIRST(hits);

	if (hit)
		STAILQ_REMOVE_HEAD(hits, link);
	return hit;
}

const char *hit_get_text(const struct hit *hit, const char *key)
{
	return json_string_value(json_object_get(hit->fields, key)) ?: "";
}

double hit_get_number(const struct hit *hit, const char *key)
{
	return json_number_value(json_object_get(hit->fields, key));
}
