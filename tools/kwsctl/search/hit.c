// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "hit.h"

#include "common/output.h"
#include "util/error.h"

struct hit *hit_new(const struct kws_event *event, const char *path, struct kws_error *error)
{
	CLEANUP(hit_free) struct hit *hit = kws_alloc(1, sizeof(*hit), error);

	if (!hit)
		return NULL;
	hit->path = path;
	hit->start = event->start;
	hit->end = event->sample;
	hit->channel = event->channel;
	hit->fields = json_event(event, path);
	if (!hit->fields) {
		kws_error_set(error, ENOMEM, "cannot make a JSON object");
		return NULL;
	}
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
