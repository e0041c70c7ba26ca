// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "setup.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "detector/detector.h"
#include "models.h"
#include "source/apu-listen.h"
#include "util/error.h"
#include "util/text.h"

struct setup {
	struct config *config;
	struct source_settings source;
	struct kws_keywords *keywords; /* the detector's, or @apu_keywords */
	unsigned int configured_count; /* the first keywords; clients added the rest */

	/* NULL with apu-listen. */
	struct model_set *models;
	struct kws_detector *detector;
	struct offload *offload;

	struct kws_keywords apu_keywords;
};

static int prepare_capture(struct setup *setup, const struct setup_owner *owner,
			   struct kws_error *error)
{
	const struct config *config = setup->config;

	/* The confirmer starts only with the first phrase, but a wrong path should show now. */
	if (config->confirmer && config->confirmer[0] == '/' &&
	    access(config->confirmer, F_OK) < 0 && errno != EACCES)
		return kws_fail(error, errno, "confirmer %s: %m", config->confirmer);

	setup->source = (struct source_settings){ .kind = &source_capture, .audio = config->audio };
	setup->models = model_set_open(config, error);
	if (setup->models)
		setup->detector = model_set_new_detector(setup->models, config, owner->on_event,
							 owner->userdata, error);
	if (!setup->detector)
		return -error->code;
	setup->keywords = kws_detector_get_keywords(setup->detector);
	setup->offload = offload_new(owner->loop, setup->models, setup->detector, config->backend,
				     owner->on_backend, owner->userdata, error);
	return setup->offload ? 0 : -error->code;
}

static int prepare_apu_listen(struct setup *setup, struct kws_error *error)
{
	setup->source.kind = &source_apu_listen;
	setup->keywords = &setup->apu_keywords;
	return apu_listen_prepare(setup->config, setup->keywords, &setup->source.apu, error);
}

struct setup *setup_new(struct config *config, const struct setup_owner *owner,
			struct kws_error *error)
{
	CLEANUP(setup_free) struct setup *setup = kws_alloc(1, sizeof(*setup), error);
	int r;

	if (!setup) {
		config_free(config);
		return NULL;
	}
	setup->config = config;
	r = config->backend == KWS_BACKEND_APU_LISTEN ? prepare_apu_listen(setup, error) :
							prepare_capture(setup, owner, error);
	if (r < 0)
		return NULL;
	setup->configured_count = setup->keywords->count;
	return TAKE(setup);
}

void setup_free(struct setup *setup)
{
	if (!setup)
		return;
	offload_free(setup->offload);
	kws_detector_free(setup->detector);
	model_set_free(setup->models);
	kws_keywords_truncate(&setup->apu_keywords, 0);
	config_free(setup->config);
	free(setup);
}

const struct config *setup_get_config(const struct setup *setup)
{
	return setup->config;
}

struct kws_detector *setup_get_detector(const struct setup *setup)
{
	return setup->detector;
}

struct source_settings *setup_get_source(struct setup *setup)
{
	return &setup->source;
}

void setup_dispatch(struct setup *setup)
{
	offload_dispatch(setup->offload);
}

void setup_meet_claims(struct setup *setup, struct claims *claims)
{
	claims_attach(claims, setup->detector, setup->keywords, setup->configured_count,
		      setup->config->threshold);
}

bool setup_has_same_source(const struct setup *a, const struct setup *b)
{
	return a->source.kind == b->source.kind &&
	       audio_config_equal(&a->source.audio, &b->source.audio) &&
	       memcmp(&a->source.apu, &b->source.apu, sizeof(a->source.apu)) == 0;
}

/* The entry of @keywords for the same phrase as @keyword, by its number; or their count. */
static unsigned int find_phrase(const struct kws_keywords *keywords,
				const struct kws_keyword *keyword)
{
	unsigned int index = 0;

	while (index < keywords->count &&
	       !(keywords->entries[index]->is_typed &&
		 kws_text_same_name(keywords->entries[index]->name, keyword->name)))
		index++;
	return index;
}

static bool is_unchanged(const struct kws_keyword *a, const struct kws_keyword *b)
{
	if (strcmp(a->name, b->name) != 0 || !a->phrase != !b->phrase)
		return false;
	return !a->phrase || kws_phrase_sounds_like(a->phrase, b->phrase);
}

/* Those that clients added stay, unless @wanted has another phrase of that name. */
static void remove_old_phrases(struct setup *setup, const struct kws_keywords *wanted)
{
	for (unsigned int i = setup->keywords->count; i--;) {
		const struct kws_keyword *keyword = setup->keywords->entries[i];
		unsigned int twin = find_phrase(wanted, keyword);
		bool is_configured = i < setup->configured_count;
		bool stays = twin < wanted->count ? is_unchanged(keyword, wanted->entries[twin]) :
						    !is_configured;

		if (!keyword->is_typed || stays)
			continue;
		kws_detector_remove_phrase(setup->detector, keyword->name, NULL);
		setup->configured_count -= is_configured;
	}
}

/* Fails if the phrases of clients leave no room. Phrases that both have are not disturbed. */
static bool adopt_phrases(struct setup *setup, const struct setup *other)
{
	const struct kws_keywords *wanted = other->keywords;
	struct kws_keywords *keywords = setup->keywords;

	remove_old_phrases(setup, wanted);
	for (size_t i = 0; i < other->config->phrase_count; i++) {
		if (kws_detector_add_phrase(setup->detector, other->config->phrases[i], NULL) < 0)
			return false;
	}

	/* The models' words lead both tables. The configured phrases must come next. */
	for (unsigned int i = 0; i < wanted->count; i++) {
		struct kws_keyword *displaced;
		unsigned int from;

		if (!wanted->entries[i]->is_typed)
			continue;
		from = find_phrase(keywords, wanted->entries[i]);
		if (from == keywords->count)
			return false;
		displaced = keywords->entries[i];
		keywords->entries[i] = keywords->entries[from];
		keywords->entries[from] = displaced;
	}
	setup->configured_count = wanted->count;
	return true;
}

bool setup_adopt_settings(struct setup *setup, struct setup *other)
{
	struct config *config = other->config;

	if (!setup->detector || !other->detector || setup->config->backend != config->backend ||
	    offload_get_backend(setup->offload) != offload_get_backend(other->offload) ||
	    !model_set_is_same(setup->models, other->models) || !adopt_phrases(setup, other))
		return false;

	/* This cannot fail, since the other detector took the same values. */
	config_tune_detector(config, setup->detector, NULL);
	other->config = setup->config;
	setup->config = config;
	return true;
}

int setup_set_threshold(struct setup *setup, const char *keyword, double threshold,
			struct kws_error *error)
{
	double lowest = setup->source.apu.threshold / 256.0;

	if (threshold >= 0 && threshold <= lowest - 1.0 / 256)
		return kws_fail(
			error, EINVAL,
			"the APU listens for confidences from %g; a lower one needs a reload",
			lowest);
	return kws_keywords_set_threshold(setup->keywords, keyword, threshold, error);
}

/* With apu-listen the model is locked in the device, and need not be installed as a file. */
static const char *name_listening_model(const struct setup *setup)
{
	return setup->config->models[0] ?: "apu-kws.apum";
}

bool setup_take_hit(const struct setup *setup, unsigned int index, double confidence,
		    uint64_t sample, struct kws_event *event)
{
	const struct kws_keywords *keywords = setup->keywords;

	if (index >= keywords->count || confidence < keywords->entries[index]->threshold)
		return false;
	*event = (struct kws_event){
		.keyword = keywords->entries[index]->name,
		.confidence = confidence,
		.sample = sample,
		.level = NAN,
		.backend = KWS_BACKEND_APU_LISTEN,
		.model = name_listening_model(setup),
		.start = sample - MIN(sample, KWS_WINDOW_SAMPLES),
	};
	return true;
}

/* While the gate is off, clients see the verifier as the first model. */
static bool gate_is_off(const struct setup *setup)
{
	return setup->models && model_set_gates_only_on_apu(setup->models) &&
	       offload_get_backend(setup->offload) != KWS_BACKEND_APU;
}

const char *setup_name_model(const struct setup *setup, const struct kws_event *event)
{
	if (gate_is_off(setup) &&
	    strcmp(event->model, kws_model_get_name(model_set_get(setup->models, 0))) == 0)
		return kws_model_get_name(model_set_get_verifier(setup->models));
	return event->model;
}

static void describe_detector(const struct setup *setup, struct status *status)
{
	const struct kws_model *verifier = model_set_get_verifier(setup->models), *model;

	status->backend = offload_get_backend(setup->offload);
	status->backend_reason = offload_get_reason(setup->offload);
	if (offload_get_warning(setup->offload))
		status_warn(status, offload_get_warning(setup->offload));
	for (unsigned int i = 0; (model = model_set_get(setup->models, i)); i++)
		status->models[i] = kws_model_get_name(model);
	if (gate_is_off(setup))
		status->models[0] = kws_model_get_name(verifier);
	else if (verifier)
		status->verifier = kws_model_get_name(verifier);

	for (size_t i = 0; i < ARRAY_SIZE(status->windows); i++)
		status->windows[i] += kws_detector_get_counter(setup->detector, i);
}

static void warn_of_keywords(struct status *status)
{
	struct kws_error cause;

	if (kws_keywords_check(&status->keywords, NULL, &cause) < 0) {
		snprintf(status->short_phrases, sizeof(status->short_phrases),
			 CONFIG_SHORT_PHRASES_WARNING, cause.message);
		status_warn(status, status->short_phrases);
	} else if (status->keywords.count && !kws_keywords_get_live(&status->keywords, 0)) {
		status_warn(
			status,
			"No keyword can fire: every threshold is higher than its model can give.");
	}
}

void setup_describe(const struct setup *setup, struct status *status)
{
	struct kws_keyword **entries = setup->keywords->entries;
	unsigned int count = setup->configured_count;

	status->keywords = (struct kws_keywords){ entries, count };
	status->claimed_keywords =
		(struct kws_keywords){ entries + count, setup->keywords->count - count };
	status->verifier = status->backend_reason = "";
	if (setup->detector) {
		describe_detector(setup, status);
	} else {
		status->backend = KWS_BACKEND_APU_LISTEN;
		status->models[0] = name_listening_model(setup);
	}
	warn_of_keywords(status);
}
