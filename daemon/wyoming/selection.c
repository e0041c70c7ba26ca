// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/selection.h"

#include <string.h>

#include "daemon/kwsd/log.h"
#include "phrase/alike.h"
#include "util/error.h"

struct selection {
	const struct catalog *catalog;
	uint64_t models;
	bool all;
	struct {
		/* Home Assistant drops a detection whose name is not the one that it sent. */
		json_t *name;
		uint64_t quiet_until;
		/* Of its latest detection. The model is NULL if it has had none. */
		const char *model;
		uint64_t sample;
	} keywords[];
};

DEFINE_CLEANUP(struct selection *, selection_free)

struct selection *selection_new(const struct catalog *catalog, const json_t *names,
				struct kws_error *error)
{
	CLEANUP(selection_free) struct selection *selection = NULL;
	unsigned int count = catalog_get_count(catalog);
	bool is_list = !names || json_is_null(names) || json_is_array(names);

	for (size_t i = 0; i < json_array_size(names); i++)
		is_list &= json_is_string(json_array_get(names, i));
	if (!is_list) {
		kws_error_set(error, EINVAL, "names must be a list of strings");
		return NULL;
	}
	selection =
		kws_alloc(1, sizeof(*selection) + count * sizeof(selection->keywords[0]), error);
	if (!selection)
		return NULL;
	selection->catalog = catalog;
	selection->all = !json_array_size(names);

	for (size_t i = 0; i < json_array_size(names); i++) {
		json_t *name = json_array_get(names, i);
		int keyword = catalog_find(catalog, json_string_value(name));

		if (keyword < 0)
			log_limited(LOG_WARNING, "a client asks for '%.64s', which is no keyword",
				    json_string_value(name));
		else if (!selection->keywords[keyword].name)
			selection->keywords[keyword].name = json_incref(name);
	}
	for (unsigned int i = 0; i < count; i++) {
		if (selection->all || selection->keywords[i].name)
			selection->models |= catalog_get_models(catalog, i);
	}
	return TAKE(selection);
}

void selection_free(struct selection *selection)
{
	for (unsigned int i = 0; selection && i < catalog_get_count(selection->catalog); i++)
		json_decref(selection->keywords[i].name);
	free(selection);
}

uint64_t selection_get_models(const struct selection *selection)
{
	return selection->models;
}

/* Whether another model, or another spelling, has reported the utterance of @event. */
static bool is_reported(const struct selection *selection, unsigned int keyword,
			const struct kws_event *event)
{
	for (unsigned int i = 0; i < catalog_get_count(selection->catalog); i++) {
		const char *model = selection->keywords[i].model;
		int64_t apart = event->sample - selection->keywords[i].sample;

		if (!model ||
		    llabs(apart) >= (int64_t)KWS_SAME_UTTERANCE_SECONDS * KWS_SAMPLE_RATE ||
		    (i == keyword && strcmp(model, event->model) == 0))
			continue;
		if (kws_texts_are_alike(catalog_get_name(selection->catalog, i), event->keyword))
			return true;
	}
	return false;
}

const char *selection_admit(struct selection *selection, const struct kws_event *event,
			    uint64_t refractory)
{
	int keyword = catalog_find(selection->catalog, event->keyword);

	if (keyword < 0 || (refractory && event->sample < selection->keywords[keyword].quiet_until))
		return NULL;
	if ((!selection->all && !selection->keywords[keyword].name) ||
	    is_reported(selection, keyword, event))
		return NULL;
	selection->keywords[keyword].quiet_until = event->sample + refractory;
	selection->keywords[keyword].model = event->model;
	selection->keywords[keyword].sample = event->sample;
	return selection->all ? catalog_get_name(selection->catalog, keyword) :
				json_string_value(selection->keywords[keyword].name);
}

void selection_rewind(struct selection *selection)
{
	for (unsigned int i = 0; i < catalog_get_count(selection->catalog); i++) {
		selection->keywords[i].quiet_until = 0;
		selection->keywords[i].model = NULL;
	}
}
