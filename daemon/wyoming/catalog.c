// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/catalog.h"

#include <string.h>

#include "daemon/kwsd/log.h"
#include "daemon/wyoming/names.h"
#include "model/model.h"
#include "model/stem.h"
#include "util/error.h"
#include "util/text.h"

/* The ways to name a source, in the order in which they count. */
enum reading {
	BY_KEYWORD,
	BY_FILE,
	LOOSELY_BY_KEYWORD,
	LOOSELY_BY_FILE,
	READINGS
};

struct source {
	const struct kws_keyword *keyword;
	const struct kws_model *model; /* whose card has the keyword; NULL for a phrase */
	unsigned int offer;
	char *keys[READINGS]; /* a phrase has no file */
};

struct catalog {
	struct kws_runtime *runtime;
	/* This detector gets no audio. It holds the keywords, and keeps the confirmer running. */
	struct kws_detector *whole;
	const char **offers;
	struct source *sources;
	unsigned int count, source_count;
};

static void make_key(char key[NAME_SIZE], const char *name, enum reading reading)
{
	(reading < LOOSELY_BY_KEYWORD ? name_make_key : name_make_loose_key)(key, name);
}

static int set_key(struct source *source, enum reading reading, const char *name,
		   struct kws_error *error)
{
	char key[NAME_SIZE];

	make_key(key, name, reading);
	source->keys[reading] = strdup(key);
	return source->keys[reading] ? 0 : kws_fail(error, ENOMEM, "%m");
}

static int add_source(struct catalog *catalog, const struct kws_keyword *keyword,
		      struct kws_error *error)
{
	struct source *source = &catalog->sources[catalog->source_count++];
	int offer = catalog_find(catalog, keyword->name);
	char stem[KWS_STEM_SIZE];

	if (offer < 0) {
		offer = catalog->count++;
		catalog->offers[offer] = keyword->name;
	}
	*source = (struct source){ .keyword = keyword, .offer = offer };
	if (set_key(source, BY_KEYWORD, keyword->name, error) < 0 ||
	    set_key(source, LOOSELY_BY_KEYWORD, keyword->name, error) < 0)
		return -ENOMEM;
	if (keyword->is_typed)
		return 0;

	source->model = keyword->taught_model;
	if (!source->model && keyword->model == 0)
		source->model = kws_runtime_get_verifier(catalog->runtime);
	if (!source->model)
		source->model = kws_runtime_get_model(catalog->runtime, keyword->model);
	kws_path_get_stem(stem, source->model->path);
	if (set_key(source, BY_FILE, stem, error) < 0)
		return -ENOMEM;
	return set_key(source, LOOSELY_BY_FILE, stem, error);
}

static int list_offers(struct catalog *catalog, struct kws_error *error)
{
	const struct kws_keywords *keywords = kws_runtime_get_keywords(catalog->whole);
	struct kws_error cause;

	catalog->offers = kws_alloc(keywords->count, sizeof(*catalog->offers), error);
	catalog->sources = kws_alloc(keywords->count, sizeof(*catalog->sources), error);
	if (!catalog->offers || !catalog->sources)
		return -ENOMEM;
	for (unsigned int i = 0; i < keywords->count; i++) {
		if (kws_keyword_can_fire(keywords->entries[i]) &&
		    add_source(catalog, keywords->entries[i], error) < 0)
			return -ENOMEM;
	}

	if (kws_detector_check_keyword(catalog->whole, NULL, &cause) < 0)
		log_message(LOG_WARNING, KWS_SHORT_PHRASES_WARNING, cause.message);
	else if (!catalog->count)
		return kws_fail(
			error, EINVAL,
			"no keyword can fire: every threshold is higher than its model can give");
	return 0;
}

static void ignore_event(const struct kws_event *event, void *userdata)
{
}

struct catalog *catalog_new(struct kws_runtime *runtime, struct kws_error *error)
{
	CLEANUP(catalog_free) struct catalog *catalog = kws_alloc(1, sizeof(*catalog), error);

	if (!catalog) {
		kws_runtime_free(runtime);
		return NULL;
	}
	catalog->runtime = runtime;
	catalog->whole = kws_runtime_new_detector(runtime, ignore_event, NULL, error);
	return catalog->whole && list_offers(catalog, error) == 0 ? TAKE(catalog) : NULL;
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	for (unsigned int i = 0; i < catalog->source_count; i++) {
		for (int reading = 0; reading < READINGS; reading++)
			free(catalog->sources[i].keys[reading]);
	}
	free(catalog->sources);
	free(catalog->offers);
	kws_detector_free(catalog->whole);
	kws_runtime_free(catalog->runtime);
	free(catalog);
}

struct kws_runtime *catalog_get_runtime(const struct catalog *catalog)
{
	return catalog->runtime;
}

unsigned int catalog_get_count(const struct catalog *catalog)
{
	return catalog->count;
}

const char *catalog_get_name(const struct catalog *catalog, unsigned int offer)
{
	return catalog->offers[offer];
}

int catalog_find(const struct catalog *catalog, const char *keyword)
{
	for (unsigned int i = 0; i < catalog->count; i++) {
		if (kws_text_same_name(catalog->offers[i], keyword))
			return i;
	}
	return -1;
}

bool catalog_resolve(const struct catalog *catalog, const char *name, catalog_source_fn on_source,
		     void *userdata)
{
	bool found = false;
	char key[NAME_SIZE];

	for (int reading = 0; reading < READINGS && !found; reading++) {
		make_key(key, name, reading);
		for (unsigned int i = 0; *key && i < catalog->source_count; i++) {
			const struct source *source = &catalog->sources[i];

			if (source->keys[reading] && strcmp(source->keys[reading], key) == 0) {
				on_source(source->offer, source->keyword, userdata);
				found = true;
			}
		}
	}
	return found;
}

void catalog_explain_absence(const struct catalog *catalog, const char *name,
			     struct kws_error *error)
{
	if (kws_detector_check_keyword(catalog->whole, name, error) != -ERANGE)
		kws_error_set(error, ENOENT, "there is no keyword '%.64s'", name);
}

/*
 * Of the satellites that hear a wake word, Home Assistant lets only one answer, but only if their
 * phrases are the same to the letter. So a model's is written as the other services write it.
 */
static void spell(char phrase[NAME_SIZE], const struct source *source)
{
	const struct kws_model *model = source->model;

	if (model && *model->card.spelling)
		memccpy(phrase, model->card.spelling, '\0', NAME_SIZE);
	else if (model && model->head)
		name_capitalise(phrase, source->keyword->name);
}

static void add_languages(json_t *languages, const struct source *source)
{
	const struct kws_phrase *phrase = source->keyword->phrase;
	const char *list = source->model ? source->model->card.languages :
					   (phrase ? phrase->language : kws_english)->code;

	for (size_t length; *list; list += length + (list[length] == ',')) {
		json_t *language;
		bool is_new = true;

		length = strcspn(list, ",");
		language = json_stringn(list, length);
		for (size_t i = 0; i < json_array_size(languages); i++)
			is_new &= !json_equal(language, json_array_get(languages, i));
		if (is_new)
			json_array_append(languages, language);
		json_decref(language);
	}
}

/* The protocol wants these of the program and of each model. A menu shows the description. */
static json_t *describe(const char *name, const char *description, const char *key, json_t *value)
{
	return json_pack("{s:s, s:s, s:{s:s, s:s}, s:b, s:s, s:o}", "name", name, "description",
			 description, "attribution", "name", "", "url", "", "installed", true,
			 "version", KWSD_VERSION, key, value);
}

static json_t *describe_offer(const struct catalog *catalog, unsigned int offer)
{
	const char *name = catalog->offers[offer];
	json_t *languages = json_array(), *model;
	char phrase[NAME_SIZE] = "";

	for (unsigned int i = 0; i < catalog->source_count; i++) {
		if (catalog->sources[i].offer != offer)
			continue;
		add_languages(languages, &catalog->sources[i]);
		if (!*phrase)
			spell(phrase, &catalog->sources[i]);
	}
	model = describe(name, *phrase ? phrase : name, "phrase",
			 json_string(*phrase ? phrase : name));
	json_object_set_new(model, "languages", languages);
	return model;
}

json_t *catalog_describe(const struct catalog *catalog)
{
	json_t *models = json_array();

	for (unsigned int i = 0; i < catalog->count; i++)
		json_array_append_new(models, describe_offer(catalog, i));
	return json_pack("{s:[o]}", "wake", describe("kwsd", "Keyword spotting", "models", models));
}
