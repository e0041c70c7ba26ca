// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The one path from settings to detectors, for every program. A runtime holds a configuration, the
 * models that it names, and the link between its detectors and the confirmer.
 */
#include "runtime/runtime.h"

#include <assert.h>
#include <string.h>

#include "detector/detector.h"
#include "model/taught.h"
#include "runtime/confirming.h"
#include "runtime/models.h"
#include "runtime/tuning.h"
#include "util/error.h"
#include "util/text.h"

struct kws_runtime {
	struct kws_config *config;
	struct kws_model_set set;
	struct kws_confirming confirming;
};

DEFINE_CLEANUP(struct kws_detector *, kws_detector_free)
DEFINE_CLEANUP(struct kws_conditioner *, kws_conditioner_free)

const char *kws_get_version(void)
{
	return KWSD_VERSION;
}

/* It has no confirmer yet. */
static struct kws_runtime *load(struct kws_config *config, enum kws_pace pace,
				const struct kws_model_set *running, struct kws_error *error)
{
	CLEANUP(kws_runtime_free) struct kws_runtime *self = kws_alloc(1, sizeof(*self), error);

	if (!self) {
		kws_config_free(config);
		return NULL;
	}
	self->config = config;
	self->confirming.pace = pace;
	if (config->backend != KWS_BACKEND_APU_LISTEN &&
	    kws_model_set_open(&self->set, config, running, error) < 0)
		return NULL;
	return TAKE(self);
}

struct kws_runtime *kws_runtime_new(struct kws_config *config, enum kws_pace pace,
				    struct kws_error *error)
{
	CLEANUP(kws_runtime_free) struct kws_runtime *self = load(config, pace, NULL, error);

	if (!self)
		return NULL;
	self->confirming.confirmer = kws_confirmer_new(
		pace == KWS_PACE_LIVE ? KWS_LIVE_TIMEOUT_MS : 0, config->confirmer_program, error);
	return self->confirming.confirmer ? TAKE(self) : NULL;
}

/* A detector that outlasts the reload holds the old copies, so the new ones would be spare. */
static void share_phrases(struct kws_config *config, const struct kws_config *running)
{
	for (size_t i = 0; i < MIN(config->phrase_count, running->phrase_count); i++) {
		if (kws_phrases_are_equal(config->phrases[i], running->phrases[i])) {
			kws_phrase_release(config->phrases[i]);
			config->phrases[i] = kws_phrase_keep(running->phrases[i]);
		}
	}
}

struct kws_runtime *kws_runtime_renew(struct kws_runtime *running, struct kws_config *config,
				      struct kws_error *error)
{
	struct kws_runtime *self = load(config, running->confirming.pace, &running->set, error);

	if (!self)
		return NULL;
	share_phrases(config, running->config);
	self->confirming.confirmer = kws_confirmer_ref(running->confirming.confirmer);
	/* Whoever reloads may just have repaired its model. */
	kws_confirmer_retry(self->confirming.confirmer, KWS_CONFIRMER_FAILED);
	return self;
}

void kws_runtime_free(struct kws_runtime *self)
{
	if (!self)
		return;
	assert(LIST_EMPTY(&self->confirming.detectors));
	kws_confirmer_free(self->confirming.confirmer);
	kws_model_set_clear(&self->set);
	kws_config_free(self->config);
	free(self);
}

static int add_models(const struct kws_runtime *self, struct kws_detector *detector,
		      const struct kws_part *part, struct kws_error *error)
{
	const struct kws_model_set *set = &self->set;
	uint64_t models = part ? part->models : UINT64_MAX;
	int r = 0;

	kws_detector_lend_word_model(detector, set->word_model);
	for (unsigned int i = 0; r >= 0 && i < set->count; i++) {
		if (models >> i & 1)
			r = kws_detector_add_model(detector, set->models[i],
						   i ? NULL : set->verifier, error);
	}
	if (r < 0)
		return r;
	if (set->gates_only_on_apu && models & 1)
		kws_detector_gate_only_on_apu(detector);
	for (size_t i = 0; r >= 0 && i < self->config->phrase_count; i++) {
		if (!part || part->phrases[i / 64] >> i % 64 & 1)
			r = kws_detector_add_parsed_phrase(detector, self->config->phrases[i],
							   error);
	}
	if (r < 0)
		return r;
	if (!part)
		return kws_tuning_add_sentences(self->config, detector, error);
	r = kws_tuning_add_wake_words(self->config, part->wake_words, detector, error);
	/* A model that the part does not use must not keep it from outliving a reload. */
	kws_detector_lend_word_model(detector, NULL);
	return r;
}

struct kws_detector *kws_runtime_new_partial_detector(struct kws_runtime *self,
						      const struct kws_part *part,
						      kws_event_fn on_event, void *userdata,
						      struct kws_error *error)
{
	CLEANUP(kws_detector_free) struct kws_detector *detector = NULL;
	const struct kws_config *config = self->config;

	if (config->backend == KWS_BACKEND_APU_LISTEN) {
		kws_error_set(
			error, EINVAL,
			"backend apu-listen: the APU then hears its own I2S input, not a recording");
		return NULL;
	}
	detector = kws_detector_new(NULL, NULL, on_event, userdata, error);
	if (!detector || add_models(self, detector, part, error) < 0 ||
	    kws_tuning_apply(config, detector, part != NULL, error) < 0)
		return NULL;

	/* In a file, a phrase that is too short is only off, so that a stored one still starts. */
	if ((config->phrases_overridden || config->after_overridden) &&
	    kws_detector_check_keyword(detector, NULL, error) < 0)
		return NULL;
	if (kws_confirming_add(&self->confirming, detector, error) < 0)
		return NULL;
	if (self->confirming.pace == KWS_PACE_RECORDED && kws_runtime_wait(self, error) < 0)
		return NULL;
	return TAKE(detector);
}

struct kws_detector *kws_runtime_new_detector(struct kws_runtime *self, kws_event_fn on_event,
					      void *userdata, struct kws_error *error)
{
	return kws_runtime_new_partial_detector(self, NULL, on_event, userdata, error);
}

static void feed_detector(const int16_t *frames, size_t count, void *detector)
{
	kws_detector_feed(detector, frames, count);
}

struct kws_conditioner *kws_runtime_new_conditioner(const struct kws_runtime *self,
						    struct kws_detector *detector,
						    enum kws_sample_format format,
						    unsigned int rate, unsigned int channels,
						    struct kws_error *error)
{
	CLEANUP(kws_conditioner_free) struct kws_conditioner *conditioner = NULL;
	const struct kws_audio_config *audio = &self->config->audio;

	conditioner = kws_audio_config_new_conditioner(audio, format, rate, channels, feed_detector,
						       detector, error);
	if (!conditioner ||
	    kws_detector_set_channels(detector, channels, audio->reference, error) < 0)
		return NULL;
	return TAKE(conditioner);
}

bool kws_runtime_adopt(struct kws_runtime *running, struct kws_detector *detector,
		       unsigned int *configured_count, struct kws_runtime *renewed,
		       struct kws_detector *fresh)
{
	struct kws_config *config = renewed->config;

	if (!kws_model_set_is_same(&running->set, &renewed->set) ||
	    !kws_tuning_change_phrases(config, kws_detector_get_keywords(fresh), detector,
				       configured_count) ||
	    !kws_tuning_change_sentences(config, running->config, detector))
		return false;

	/* This cannot fail, since the fresh detector took the same values. */
	kws_tuning_apply(config, detector, false, NULL);
	renewed->config = running->config;
	running->config = config;
	return true;
}

int kws_runtime_get_fd(const struct kws_runtime *self)
{
	return kws_confirmer_get_fd(self->confirming.confirmer);
}

void kws_runtime_dispatch(struct kws_runtime *self)
{
	kws_confirming_dispatch(&self->confirming, self->config->confirmer);
}

int kws_runtime_wait(struct kws_runtime *self, struct kws_error *error)
{
	return kws_confirming_wait(&self->confirming, self->config->confirmer, error);
}

const struct kws_confirmer_status *kws_runtime_get_confirmer(const struct kws_runtime *self)
{
	return kws_confirmer_get_status(self->confirming.confirmer);
}

const struct kws_config *kws_runtime_get_config(const struct kws_runtime *self)
{
	return self->config;
}

const struct kws_model *kws_runtime_get_model(const struct kws_runtime *self, unsigned int index)
{
	return index < self->set.count ? self->set.models[index] : NULL;
}

const struct kws_model *kws_runtime_get_verifier(const struct kws_runtime *self)
{
	return self->set.verifier;
}

const struct kws_model *kws_runtime_need_phoneme_model(struct kws_runtime *self,
						       struct kws_error *error)
{
	unsigned int index = kws_model_set_find_phoneme_model(&self->set);

	if (index < self->set.count)
		return self->set.models[index];
	return kws_model_set_take(&self->set, KWS_PHONEME_MODEL, NULL, error);
}

const struct kws_keywords *kws_runtime_get_keywords(struct kws_detector *detector)
{
	return kws_detector_get_keywords(detector);
}

void kws_runtime_observe_verdicts(struct kws_detector *detector, kws_verdict_fn on_verdict,
				  void *userdata)
{
	kws_detector_observe_verdicts(detector, on_verdict, userdata);
}

void kws_runtime_seek_near_misses(struct kws_detector *detector, bool seek)
{
	kws_detector_seek_near_misses(detector, seek);
}

bool kws_runtime_is_gate_off(const struct kws_detector *detector)
{
	return kws_detector_is_gate_off(detector);
}

void kws_runtime_add_to_part(const struct kws_runtime *self, const struct kws_keyword *keyword,
			     struct kws_part *part)
{
	unsigned int model =
		keyword->is_typed ? kws_model_set_find_phoneme_model(&self->set) : keyword->model;

	part->models |= UINT64_C(1) << model;
	for (size_t i = 0; keyword->is_typed && i < self->config->phrase_count; i++) {
		if (strcmp(self->config->phrases[i]->name, keyword->name) == 0)
			part->phrases[i / 64] |= UINT64_C(1) << i % 64;
	}
	for (unsigned int i = 0; keyword->is_typed && self->config->after[i]; i++) {
		struct kws_phrase named;

		if (kws_phrase_parse_name(named.name, self->config->after[i], NULL) == 0 &&
		    kws_text_same_name(named.name, keyword->name))
			part->wake_words |= 1U << i;
	}
	/* The taught word itself, and those that mend a phrase. */
	for (unsigned int i = 0; kws_keyword_is_searched(keyword) && i < self->set.count; i++) {
		const struct kws_taught *taught = self->set.models[i]->taught;

		if (taught && kws_text_same_name(taught->name, keyword->name))
			part->models |= UINT64_C(1) << i;
	}
}

bool kws_runtime_keep(struct kws_runtime *self, struct kws_detector *detector,
		      const struct kws_detector *fresh)
{
	if (!kws_detector_listens_like(detector, fresh))
		return false;
	kws_confirming_take_over(&self->confirming, detector);
	return true;
}
