// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/selection.h"

#include <string.h>

#include "daemon/kwsd/log.h"
#include "phrase/alike.h"
#include "util/error.h"

/* What the other services listen for when they know none of the names. */
#define USUAL_WAKE_WORD "okay nabu"

struct selection {
	const struct catalog *catalog;
	bool all;
	struct kws_part part;
	json_t *resolving; /* the name whose sources are being added */
	struct {
		/* Home Assistant drops a detection whose name is not the one that it sent. */
		json_t *name;
		/* Of its latest detection. The model is a copy, or NULL if it has had none. */
		char *model;
		uint64_t sample;
	} offers[];
};

static void add_source(unsigned int offer, const struct kws_keyword *source, void *userdata)
{
	struct selection *selection = userdata;

	kws_runtime_add_to_part(catalog_get_runtime(selection->catalog), source, &selection->part);
	if (!selection->offers[offer].name)
		selection->offers[offer].name = selection->resolving ?
							json_incref(selection->resolving) :
							json_string(source->name);
}

static bool add_name(struct selection *selection, json_t *name)
{
	struct kws_error cause;

	selection->resolving = name;
	if (catalog_resolve(selection->catalog, json_string_value(name), add_source, selection))
		return true;
	catalog_explain_absence(selection->catalog, json_string_value(name), &cause);
	log_limited(LOG_WARNING, "a client asks for a wake word, but %s", cause.message);
	return false;
}

/* An error would make a satellite start again at once, for ever. */
static void add_stand_in(struct selection *selection)
{
	const struct catalog *catalog = selection->catalog;
	const char *name = USUAL_WAKE_WORD;

	if (!catalog_get_count(catalog))
		return;
	selection->resolving = NULL;
	if (!catalog_resolve(catalog, name, add_source, selection)) {
		name = catalog_get_name(catalog, 0);
		catalog_resolve(catalog, name, add_source, selection);
	}
	log_limited(LOG_WARNING, "listening for '%s' in its place", name);
}

struct selection *selection_new(const struct catalog *catalog, const json_t *names,
				struct kws_error *error)
{
	bool is_list = !names || json_is_null(names) || json_is_array(names), knows_one = false;
	struct selection *selection;

	for (size_t i = 0; i < json_array_size(names); i++)
		is_list &= json_is_string(json_array_get(names, i));
	if (!is_list) {
		kws_error_set(error, EINVAL, "names must be a list of strings");
		return NULL;
	}
	selection = kws_alloc(
		1, sizeof(*selection) + catalog_get_count(catalog) * sizeof(selection->offers[0]),
		error);
	if (!selection)
		return NULL;
	selection->catalog = catalog;
	selection->all = !json_array_size(names);
	if (selection->all)
		memset(&selection->part, 0xff, sizeof(selection->part));

	for (size_t i = 0; i < json_array_size(names); i++)
		knows_one |= add_name(selection, json_array_get(names, i));
	if (!selection->all && !knows_one)
		add_stand_in(selection);
	return selection;
}

void selection_free(struct selection *selection)
{
	if (!selection)
		return;
	selection_rewind(selection);
	for (unsigned int i = 0; i < catalog_get_count(selection->catalog); i++)
		json_decref(selection->offers[i].name);
	free(selection);
}

static bool is_selected(const struct selection *selection, int offer)
{
	return offer >= 0 && (selection->all || selection->offers[offer].name);
}

struct kws_detector *selection_new_detector(const struct selection *selection,
					    kws_event_fn on_event, void *userdata,
					    struct kws_error *error)
{
	const struct catalog *catalog = selection->catalog;
	struct kws_detector *detector = kws_runtime_new_partial_detector(
		catalog_get_runtime(catalog), &selection->part, on_event, userdata, error);
	const struct kws_keywords *keywords;

	if (!detector || selection->all)
		return detector;
	/* A model's other words would keep the confirmer busy. */
	keywords = kws_runtime_get_keywords(detector);
	for (unsigned int i = 0; i < keywords->count; i++) {
		const char *name = keywords->entries[i]->name;

		if (!is_selected(selection, catalog_find(catalog, name)))
			kws_detector_set_threshold(detector, name, 1, NULL);
	}
	return detector;
}

/* Whether another model, or another spelling, has reported the utterance of @event. */
static bool is_reported(const struct selection *selection, unsigned int offer,
			const struct kws_event *event)
{
	for (unsigned int i = 0; i < catalog_get_count(selection->catalog); i++) {
		const char *model = selection->offers[i].model;
		int64_t apart = event->sample - selection->offers[i].sample;

		if (!model ||
		    llabs(apart) >= (int64_t)KWS_SAME_UTTERANCE_SECONDS * KWS_SAMPLE_RATE ||
		    (i == offer && strcmp(model, event->model) == 0))
			continue;
		if (kws_texts_are_alike(catalog_get_name(selection->catalog, i), event->keyword))
			return true;
	}
	return false;
}

static void remember(struct selection *selection, unsigned int offer, const char *model,
		     uint64_t sample)
{
	free(selection->offers[offer].model);
	selection->offers[offer].model = strdup(model);
	selection->offers[offer].sample = sample;
}

const char *selection_admit(struct selection *selection, const struct kws_event *event,
			    uint64_t refractory)
{
	int offer = catalog_find(selection->catalog, event->keyword);

	if (!is_selected(selection, offer) || is_reported(selection, offer, event))
		return NULL;
	if (refractory && selection->offers[offer].model &&
	    event->sample < selection->offers[offer].sample + refractory)
		return NULL;
	remember(selection, offer, event->model, event->sample);
	return selection->all ? catalog_get_name(selection->catalog, offer) :
				json_string_value(selection->offers[offer].name);
}

void selection_rewind(struct selection *selection)
{
	for (unsigned int i = 0; i < catalog_get_count(selection->catalog); i++)
		free(TAKE(selection->offers[i].model));
}

void selection_inherit(struct selection *selection, const struct selection *earlier)
{
	for (unsigned int i = 0; i < catalog_get_count(earlier->catalog); i++) {
		const char *model = earlier->offers[i].model;
		int offer = model ? catalog_find(selection->catalog,
						 catalog_get_name(earlier->catalog, i)) :
				    -1;

		if (offer >= 0)
			remember(selection, offer, model, earlier->offers[i].sample);
	}
}
