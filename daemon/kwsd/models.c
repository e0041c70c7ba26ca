// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "models.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "detector/detector.h"
#include "model-pool.h"
#include "model/model.h"
#include "util/error.h"

#define ALL_MODELS UINT64_MAX
#define BUILT_IN "commands"
#define FIRMWARE "retrosoc/apu-kws.apum"

struct model_set {
	struct kws_model *models[KWS_MAX_MODELS], *verifier;
	unsigned int count;
	bool gates_only_on_apu;
};

DEFINE_CLEANUP(struct kws_detector *, kws_detector_free)

/* Look where the kernel's firmware loader does, in its order. */
static bool find_firmware(char path[PATH_MAX])
{
	const char *base = getenv("KWSD_FIRMWARE_DIR") ?: "/lib/firmware";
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

static int add_model(struct model_set *set, const char *name, struct kws_error *error)
{
	set->models[set->count] = model_pool_take(name, error);
	return set->models[set->count++] ? 0 : -error->code;
}

/* The APU model hears worse than the built-in one, so it is used only to spare the CPU. */
static int add_first_model(struct model_set *set, const struct config *config,
			   struct kws_error *error)
{
	const char *model = config->models[0], *verifier = config->verifier;
	char firmware[PATH_MAX];

	if (!model)
		model = find_firmware(firmware) ? firmware : BUILT_IN;
	if (model == firmware && !config->no_verifier) {
		verifier = verifier ?: BUILT_IN;
		set->gates_only_on_apu = true;
	}

	if (add_model(set, model, error) < 0)
		return -error->code;
	if (verifier)
		set->verifier = model_pool_take(verifier, error);
	return verifier && !set->verifier ? -error->code : 0;
}

/* Its number, or the count of models if there is none. */
static unsigned int find_phoneme_model(const struct model_set *set)
{
	unsigned int index = 0;

	while (index < set->count && set->models[index]->card.decoder != KWS_DECODER_SEARCH)
		index++;
	return index;
}

static int add_phoneme_model(struct model_set *set, struct kws_error *error)
{
	if (find_phoneme_model(set) < set->count)
		return 0;
	if (set->count == KWS_MAX_MODELS)
		return kws_fail(error, E2BIG,
				"phrases need a model too, and the limit is %d models",
				KWS_MAX_MODELS);
	return add_model(set, KWS_PHONEME_MODEL, error);
}

struct model_set *model_set_open(const struct config *config, struct kws_error *error)
{
	CLEANUP(model_set_free) struct model_set *set = kws_alloc(1, sizeof(*set), error);
	bool only_phrases = config->phrase_count && !config->model_count;

	if (only_phrases && config->verifier) {
		kws_error_set(error, EINVAL,
			      "verifier %s: only phrases listen, so there is no model to verify",
			      config->verifier);
		return NULL;
	}
	if (!set || (!only_phrases && add_first_model(set, config, error) < 0))
		return NULL;
	for (size_t i = 1; i < config->model_count; i++) {
		if (add_model(set, config->models[i], error) < 0)
			return NULL;
	}
	return config->phrase_count && add_phoneme_model(set, error) < 0 ? NULL : TAKE(set);
}

void model_set_free(struct model_set *set)
{
	if (!set)
		return;
	for (unsigned int i = 0; i < set->count; i++)
		model_pool_give_back(set->models[i]);
	model_pool_give_back(set->verifier);
	free(set);
}

const struct kws_model *model_set_get(const struct model_set *set, unsigned int index)
{
	return index < set->count ? set->models[index] : NULL;
}

const struct kws_model *model_set_get_verifier(const struct model_set *set)
{
	return set->verifier;
}

bool model_set_gates_only_on_apu(const struct model_set *set)
{
	return set->gates_only_on_apu;
}

bool model_set_is_same(const struct model_set *a, const struct model_set *b)
{
	return a->gates_only_on_apu == b->gates_only_on_apu && a->verifier == b->verifier &&
	       memcmp(a->models, b->models, sizeof(a->models)) == 0;
}

static int set_thresholds(const struct config *config, struct kws_keywords *keywords, bool partial,
			  struct kws_error *error)
{
	int r = 0;

	if (config->threshold != CONFIG_THRESHOLD_UNSET)
		r = kws_keywords_set_threshold(keywords, NULL, config->threshold, error);

	for (size_t i = 0; r >= 0 && i < config->keyword_count; i++) {
		const struct keyword_config *entry = &config->keywords[i];

		if (partial && !kws_keywords_find(keywords, entry->keyword))
			continue;
		r = kws_keywords_set_threshold(keywords, entry->keyword, entry->threshold, error);
		if (r < 0)
			kws_error_prefix(error, "%s:%u", config->file, entry->line);
	}
	return r;
}

static int tune(const struct config *config, struct kws_detector *detector, bool partial,
		struct kws_error *error)
{
	int r = 0;

	kws_detector_reset_settings(detector);
	kws_detector_set_skip(detector, config->skip_quiet);
	if (config->debounce)
		r = kws_detector_set_debounce(detector, config->debounce, error);
	if (r >= 0 && config->release)
		r = kws_detector_set_release(detector, config->release, error);
	return r < 0 ? r :
		       set_thresholds(config, kws_detector_get_keywords(detector), partial, error);
}

uint64_t model_set_get_bit(const struct model_set *set, const struct kws_keyword *keyword)
{
	return UINT64_C(1) << (keyword->is_typed ? find_phoneme_model(set) : keyword->model);
}

struct kws_detector *model_set_new_partial_detector(const struct model_set *set,
						    const struct config *config, uint64_t models,
						    const struct kws_detector *whole,
						    kws_event_fn on_event, void *userdata,
						    struct kws_error *error)
{
	CLEANUP(kws_detector_free) struct kws_detector *detector = NULL;

	detector = kws_detector_new(NULL, NULL, on_event, userdata, error);
	if (!detector)
		return NULL;
	if (whole)
		kws_detector_borrow_word_model(detector, whole);
	for (unsigned int i = 0; i < set->count; i++) {
		if ((models >> i & 1) &&
		    kws_detector_add_model(detector, set->models[i], i ? NULL : set->verifier,
					   error) < 0)
			return NULL;
	}
	for (size_t i = 0; i < config->phrase_count && (models >> find_phoneme_model(set) & 1);
	     i++) {
		if (kws_detector_add_phrase(detector, config->phrases[i], error) < 0)
			return NULL;
	}
	kws_detector_set_cpu_gate(detector, !set->gates_only_on_apu);
	return tune(config, detector, models != ALL_MODELS, error) < 0 ? NULL : TAKE(detector);
}

struct kws_detector *model_set_new_detector(const struct model_set *set,
					    const struct config *config, kws_event_fn on_event,
					    void *userdata, struct kws_error *error)
{
	CLEANUP(kws_detector_free) struct kws_detector *detector = NULL;

	detector = model_set_new_partial_detector(set, config, ALL_MODELS, NULL, on_event, userdata,
						  error);
	if (detector && config->phrases_from_flags &&
	    kws_detector_check_keyword(detector, NULL, error) < 0) {
		kws_error_prefix(error, "--keyword");
		return NULL;
	}
	return TAKE(detector);
}

int config_tune_detector(const struct config *config, struct kws_detector *detector,
			 struct kws_error *error)
{
	return tune(config, detector, false, error);
}

int config_set_thresholds(const struct config *config, struct kws_keywords *keywords,
			  struct kws_error *error)
{
	return set_thresholds(config, keywords, false, error);
}
