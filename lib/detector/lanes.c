// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A detector's models. Each gets a lane in every stream, and its keywords get the settings of its
 * card. A model never leaves, so its number stays valid.
 */
#include <string.h>

#include "detector/detector.h"
#include "detector/state.h"
#include "scorer/windowed.h"
#include "util/error.h"

int kws_detector_find_phoneme_model(const struct kws_detector *self)
{
	for (unsigned int i = 0; i < self->setup.model_count; i++) {
		if (self->setup.pairs[i].model->card.decoder == KWS_DECODER_SEARCH)
			return i;
	}
	return -1;
}

bool kws_is_too_short_to_search(const struct kws_model *model, const struct kws_phrase *phrase)
{
	return kws_phrase_get_clear_rarity(phrase, model->card.rarity) < 0;
}

void kws_detector_rate_phrase(const struct kws_detector *self, struct kws_keyword *keyword)
{
	const struct kws_model *model = self->setup.pairs[keyword->model].model;

	keyword->is_too_short = kws_is_too_short_to_search(model, keyword->phrase);
	keyword->threshold = keyword->is_too_short ? 1 : KWS_USUAL_THRESHOLD;
}

/* The model whose card gives the keywords and their settings. */
static const struct kws_model *get_judge(const struct kws_setup *setup, unsigned int model)
{
	return setup->pairs[model].verifier ?: setup->pairs[model].model;
}

void kws_detector_take_card_settings(const struct kws_detector *self, struct kws_keyword *keyword)
{
	const struct kws_model *judge = get_judge(&self->setup, keyword->model);

	if (keyword->phrase)
		kws_detector_rate_phrase(self, keyword);
	else if (keyword->templates)
		keyword->threshold = KWS_USUAL_THRESHOLD;
	else
		keyword->threshold = kws_model_get_threshold(judge, keyword->class);
	keyword->debounce = kws_model_get_debounce(judge);
	keyword->release = kws_model_get_release(judge);
}

static int add_keywords(struct kws_detector *self, unsigned int model, struct kws_error *error)
{
	struct kws_setup *setup = &self->setup;
	const struct kws_model *judge = get_judge(setup, model);

	for (unsigned int i = 0; i < kws_model_get_class_count(judge); i++) {
		struct kws_keyword keyword = {
			.name = kws_model_get_label(judge, i),
			.model = model,
			.class = i,
			.ceiling = kws_model_get_ceiling(judge),
		};

		kws_detector_take_card_settings(self, &keyword);
		if (kws_model_is_keyword(judge, i) &&
		    (kws_detector_prepare_keyword(self, &keyword, error) < 0 ||
		     !kws_keywords_add(&setup->keywords, &keyword, error)))
			return -ENOMEM;
	}
	return 0;
}

static int check_room(const struct kws_detector *self, const struct kws_model *model,
		      struct kws_error *error)
{
	if (self->setup.model_count == KWS_MAX_MODELS)
		return kws_fail(error, E2BIG, "%s: more models than the limit of %d", model->name,
				KWS_MAX_MODELS);
	return 0;
}

int kws_detector_add_word_lane(struct kws_detector *self, const struct kws_model *model,
			       struct kws_error *error)
{
	int r = check_room(self, model, error);

	if (r < 0)
		return r;
	self->setup.pairs[self->setup.model_count] =
		(struct kws_pair){ .model = model, .starts_after_phrases = true };
	r = kws_array_add_lane(self->array, error);
	return r < 0 ? r : (int)self->setup.model_count++;
}

int kws_detector_add_lane(struct kws_detector *self, const struct kws_model *model,
			  const struct kws_model *verifier, struct kws_error *error)
{
	struct kws_setup *setup = &self->setup;
	unsigned int index = setup->model_count, keyword_count = setup->keywords.count;
	int r;

	r = check_room(self, model, error);
	if (r < 0)
		return r;
	if (model->card.rarity && kws_detector_find_phoneme_model(self) >= 0)
		return kws_fail(error, EEXIST, "%s: the detector has a phoneme model already",
				model->name);
	r = verifier ? kws_windowed_check_pair(model, verifier, error) : 0;
	if (r < 0)
		return r;

	setup->pairs[index] = (struct kws_pair){
		.model = model,
		.verifier = verifier,
		.starts_after_phrases = !verifier && strcmp(model->name, KWS_WORD_MODEL) == 0,
	};
	r = add_keywords(self, index, error);
	if (r == 0)
		r = kws_array_add_lane(self->array, error);
	if (r < 0) {
		kws_keywords_truncate(&setup->keywords, keyword_count);
		return r;
	}
	setup->model_count++;
	if (!self->apu_schedule && kws_model_fits_apu(model))
		self->apu_schedule = kws_windowed_get_schedule(
			kws_stream_get_scorer(kws_array_get_first_stream(self->array), index));
	return 0;
}
