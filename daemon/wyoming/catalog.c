// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/catalog.h"

#include <string.h>

#include "daemon/kwsd/log.h"
#include "util/error.h"
#include "util/text.h"

#define NAME_SIZE 512

struct offer {
	const char *name;
	uint64_t models;
};

struct catalog {
	struct kws_runtime *runtime;
	/* This detector gets no audio. It holds the keywords, and keeps the confirmer running. */
	struct kws_detector *whole;
	struct offer *offers;
	unsigned int count;
};

static int find_exactly(const struct catalog *catalog, const char *name)
{
	for (unsigned int i = 0; i < catalog->count; i++) {
		if (kws_text_same_name(catalog->offers[i].name, name))
			return i;
	}
	return -1;
}

static int list_offers(struct catalog *catalog, struct kws_error *error)
{
	const struct kws_keywords *keywords = kws_runtime_get_keywords(catalog->whole);
	struct kws_error cause;
	const char *name;

	catalog->offers = kws_alloc(keywords->count, sizeof(*catalog->offers), error);
	if (!catalog->offers)
		return -ENOMEM;
	while ((name = kws_detector_get_keyword(catalog->whole, catalog->count)))
		catalog->offers[catalog->count++].name = name;
	if (kws_detector_check_keyword(catalog->whole, NULL, &cause) < 0)
		log_message(LOG_WARNING, KWS_SHORT_PHRASES_WARNING, cause.message);
	else if (!catalog->count)
		return kws_fail(
			error, EINVAL,
			"no keyword can fire: every threshold is higher than its model can give");

	for (unsigned int i = 0; i < keywords->count; i++) {
		int offer = find_exactly(catalog, keywords->entries[i]->name);

		if (offer >= 0)
			catalog->offers[offer].models |=
				kws_runtime_get_model_bit(catalog->runtime, keywords->entries[i]);
	}
	return 0;
}

static void ignore_event(const struct kws_event *event, void *userdata)
{
}

struct catalog *catalog_new(struct kws_runtime *runtime, struct kws_error *error)
{
	CLEANUP(catalog_free) struct catalog *catalog = kws_alloc(1, sizeof(*catalog), error);

	if (!catalog)
		return NULL;
	catalog->runtime = runtime;
	catalog->whole = kws_runtime_new_detector(runtime, ignore_event, NULL, error);
	return catalog->whole && list_offers(catalog, error) == 0 ? TAKE(catalog) : NULL;
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	free(catalog->offers);
	kws_detector_free(catalog->whole);
	free(catalog);
}

unsigned int catalog_get_count(const struct catalog *catalog)
{
	return catalog->count;
}

const char *catalog_get_name(const struct catalog *catalog, unsigned int keyword)
{
	return catalog->offers[keyword].name;
}

int catalog_find(const struct catalog *catalog, const char *name)
{
	int found = find_exactly(catalog, name);
	char spaced[NAME_SIZE];

	if (found >= 0 || !memccpy(spaced, name, '\0', sizeof(spaced)))
		return found;
	for (char *at = spaced; (at = strchr(at, '_'));)
		*at = ' ';
	return find_exactly(catalog, spaced);
}

void catalog_explain_absence(const struct catalog *catalog, const char *name,
			     struct kws_error *error)
{
	if (kws_detector_check_keyword(catalog->whole, name, error) != -ERANGE)
		kws_error_set(error, ENOENT, "there is no keyword '%.64s'; describe lists them",
			      name);
	error->code = ENOENT;
}

/* The protocol wants these of the program and of each model, though Home Assistant shows none. */
static json_t *describe(const char *name, const char *description, const char *key, json_t *value)
{
	return json_pack("{s:s, s:s, s:{s:s, s:s}, s:b, s:s, s:o}", "name", name, "description",
			 description, "attribution", "name", "", "url", "", "installed", true,
			 "version", KWSD_VERSION, key, value);
}

json_t *catalog_describe(const struct catalog *catalog)
{
	json_t *models = json_array();

	for (unsigned int i = 0; i < catalog->count; i++) {
		const char *name = catalog->offers[i].name;
		json_t *model = describe(name, name, "phrase", json_string(name));

		json_object_set_new(model, "languages", json_pack("[s]", "en"));
		json_array_append_new(models, model);
	}
	return json_pack("{s:[o]}", "wake", describe("kwsd", "Keyword spotting", "models", models));
}

uint64_t catalog_get_models(const struct catalog *catalog, unsigned int keyword)
{
	return catalog->offers[keyword].models;
}
