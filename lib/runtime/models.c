// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "runtime/models.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "detector/detector.h"
#include "model/open-wake-word.h"
#include "model/shipped.h"
#include "util/error.h"

#define DEFAULT_MODEL "commands"
#define FIRMWARE "retrosoc/apu-kws.apum"

struct kws_shared_model {
	struct kws_model *model;
	unsigned int references;
};

/* A model of this @name and, unless @loaded is NULL, with the bytes of that one. */
static struct kws_shared_model *find_shared(const struct kws_model_set *set, const char *name,
					    const struct kws_model *loaded)
{
	for (unsigned int i = 0; set && i < set->shared_count; i++) {
		const struct kws_model *model = set->shared[i]->model;

		if (loaded ? kws_model_is_same(model, loaded) : strcmp(model->name, name) == 0)
			return set->shared[i];
	}
	return NULL;
}

static bool is_shipped(const char *name)
{
	struct kws_model_source shipped;

	return kws_shipped_find(name, &shipped) && strcmp(name, shipped.name) == 0;
}

const struct kws_model *kws_model_set_take(struct kws_model_set *set, const char *name,
					   const struct kws_model_set *running,
					   struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *loaded = NULL;
	struct kws_shared_model *shared;

	/* A model that ships is part of the library, so it need not be read again. */
	if (!is_shipped(name) ||
	    (!find_shared(set, name, NULL) && !find_shared(running, name, NULL))) {
		loaded = kws_model_open(name, error);
		if (!loaded)
			return NULL;
	}
	shared = find_shared(set, name, loaded);
	if (shared)
		return shared->model;

	shared = find_shared(running, name, loaded);
	if (!shared) {
		shared = kws_alloc(1, sizeof(*shared), error);
		if (!shared)
			return NULL;
		for (unsigned int i = 0; loaded && i < set->shared_count; i++)
			kws_model_share_embedding(loaded, set->shared[i]->model);
		shared->model = TAKE(loaded);
	}
	assert(set->shared_count < ARRAY_SIZE(set->shared));
	set->shared[set->shared_count++] = shared;
	shared->references++;
	return shared->model;
}

void kws_model_set_clear(struct kws_model_set *set)
{
	while (set->shared_count) {
		struct kws_shared_model *shared = set->shared[--set->shared_count];

		if (--shared->references)
			continue;
		kws_model_free(shared->model);
		free(shared);
	}
}

/* Look where the kernel's firmware loader does, in its order. */
static bool find_firmware(char path[PATH_MAX])
{
	const char *base = secure_getenv("KWSD_FIRMWARE_DIR") ?: "/lib/firmware";
	struct utsname system;

	uname(&system);
	for (int place = 0; place < 4; place++) {
		bool updates = place < 2, release = place % 2 == 0;

		snprintf(path, PATH_MAX, "%s/%s%s%s" FIRMWARE, base, updates ? "updates/" : "",
			 release ? system.release : "", release ? "/" : "");
		if (access(path, F_OK) == 0)
			return true;
	}
	return false;
}

static bool add_model(struct kws_model_set *set, const char *name,
		      const struct kws_model_set *running, struct kws_error *error)
{
	set->models[set->count] = kws_model_set_take(set, name, running, error);
	return set->models[set->count++];
}

/* The APU model hears worse than the built-in one, so it is used only to spare the CPU. */
static bool add_first_model(struct kws_model_set *set, const struct kws_config *config,
			    const struct kws_model_set *running, struct kws_error *error)
{
	const char *model = config->models[0], *verifier = config->verifier;
	char firmware[PATH_MAX];

	if (!model)
		model = find_firmware(firmware) ? firmware : DEFAULT_MODEL;
	if (model == firmware && !config->no_verifier) {
		verifier = verifier ?: DEFAULT_MODEL;
		set->gates_only_on_apu = true;
	}

	if (!add_model(set, model, running, error))
		return false;
	if (verifier)
		set->verifier = kws_model_set_take(set, verifier, running, error);
	return !verifier || set->verifier;
}

unsigned int kws_model_set_find_phoneme_model(const struct kws_model_set *set)
{
	unsigned int index = 0;

	while (index < set->count && !set->models[index]->card.rarity)
		index++;
	return index;
}

static int add_phrase_models(struct kws_model_set *set, const struct kws_config *config,
			     const struct kws_model_set *running, struct kws_error *error)
{
	unsigned int index = kws_model_set_find_phoneme_model(set);

	if (index == KWS_MAX_MODELS)
		return kws_fail(
			error, E2BIG,
			"phrases and taught words need a model too, and the limit is %d models",
			KWS_MAX_MODELS);
	if (index == set->count && !add_model(set, KWS_PHONEME_MODEL, running, error))
		return -EINVAL;

	for (size_t i = 0; i < config->phrase_count && !set->word_model; i++) {
		if (!kws_is_too_short_to_search(set->models[index], config->phrases[i]))
			continue;
		set->word_model = kws_model_set_take(set, KWS_WORD_MODEL, running, error);
		if (!set->word_model)
			return -EINVAL;
	}
	return 0;
}

static bool has_taught_word(const struct kws_model_set *set)
{
	for (unsigned int i = 0; i < set->count; i++) {
		if (set->models[i]->taught)
			return true;
	}
	return false;
}

/* They have no lanes, so the other models then have the numbers that a detector gives them. */
static void put_taught_words_last(struct kws_model_set *set)
{
	for (unsigned int i = 0, kept = 0; i < set->count; i++) {
		const struct kws_model *model = set->models[i];

		if (model->taught)
			continue;
		memmove(set->models + kept + 1, set->models + kept, (i - kept) * sizeof(void *));
		set->models[kept++] = model;
	}
}

int kws_model_set_open(struct kws_model_set *set, const struct kws_config *config,
		       const struct kws_model_set *running, struct kws_error *error)
{
	bool only_phrases = kws_config_has_text(config) && !config->model_count;
	int r = 0;

	if (only_phrases && config->verifier)
		return kws_fail(
			error, EINVAL,
			"verifier %s: only phrases listen, so there is no model to verify; phrases take a confirmer",
			config->verifier);
	if (!only_phrases && !add_first_model(set, config, running, error))
		return -EINVAL;
	for (size_t i = 1; i < config->model_count; i++) {
		if (!add_model(set, config->models[i], running, error))
			return -EINVAL;
	}
	if (set->verifier && set->models[0]->taught)
		return kws_fail(error, EINVAL, "verifier %s: the taught word %s cannot be its gate",
				set->verifier->name, set->models[0]->name);
	if (kws_config_has_text(config) || has_taught_word(set))
		r = add_phrase_models(set, config, running, error);
	put_taught_words_last(set);
	return r;
}

bool kws_model_set_is_same(const struct kws_model_set *a, const struct kws_model_set *b)
{
	return a->gates_only_on_apu == b->gates_only_on_apu && a->verifier == b->verifier &&
	       memcmp(a->models, b->models, sizeof(a->models)) == 0;
}
