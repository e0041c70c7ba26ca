// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A detector's typed phrases, which join and leave while it runs, and its taught words.
 *
 * The search listens for a phrase, unless that is too short for it. Then the model "commands"
 * listens if it has the word, in a lane that has only the words that were asked for. Any other
 * short phrase is off until it gets a threshold.
 */
#include <string.h>

#include "detector/detector.h"
#include "detector/state.h"
#include "phrase/alike.h"
#include "phrase/words.h"
#include "taught/templates.h"
#include "util/error.h"
#include "util/text.h"

int kws_detector_need_phoneme_model(struct kws_detector *self, struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *model = NULL;
	struct kws_error failure;
	int r = kws_detector_find_phoneme_model(self);

	if (r >= 0)
		return r;
	model = kws_model_open(KWS_PHONEME_MODEL, &failure);
	if (!model)
		return kws_fail(error, failure.code, "%s", failure.message);
	r = kws_detector_add_lane(self, model, NULL, error);
	if (r < 0)
		return r;
	self->own_phoneme_model = TAKE(model);
	return self->setup.model_count - 1;
}

static struct kws_keyword *find_phrase(const struct kws_detector *self, const char *name)
{
	for (unsigned int i = 0; i < self->setup.keywords.count; i++) {
		struct kws_keyword *keyword = self->setup.keywords.entries[i];

		if (keyword->is_typed && kws_text_same_name(keyword->name, name))
			return keyword;
	}
	return NULL;
}

void kws_detector_lend_word_model(struct kws_detector *self, const struct kws_model *model)
{
	if (!self->word_lanes && !self->own_word_model)
		self->word_model = model;
}

static bool is_said_as(const struct kws_phrase *phrase, const char *text)
{
	struct kws_phrase usual;

	return kws_phrase_parse(&usual, text, NULL) == 0 && kws_phrases_are_alike(&usual, phrase);
}

/* With other sounds, as in "no=N AO", it is another word. */
static bool is_word(const struct kws_phrase *phrase, const char *word)
{
	CLEANUP(free) char *words = kws_words_split(phrase->name, NULL);

	return words && kws_text_same_name(words, word) && is_said_as(phrase, word);
}

/* The class of the word model that stands for @phrase, or -1. */
static int find_class(const struct kws_model *model, const struct kws_phrase *phrase)
{
	for (unsigned int i = 0; i < kws_model_get_class_count(model); i++) {
		if (kws_model_is_keyword(model, i) &&
		    is_word(phrase, kws_model_get_label(model, i)))
			return i;
	}
	return -1;
}

/*
 * The number of a lane of the word model that has no keyword for @class. A second spelling of a
 * word needs a lane of its own, since it has its own threshold and is owed its own events.
 */
static int need_word_lane(struct kws_detector *self, unsigned int class, struct kws_error *error)
{
	uint64_t free_lanes = self->word_lanes;
	int r;

	for (unsigned int i = 0; i < self->setup.keywords.count; i++) {
		const struct kws_keyword *keyword = self->setup.keywords.entries[i];

		if (keyword->class == class)
			free_lanes &= ~(UINT64_C(1) << keyword->model);
	}
	if (free_lanes)
		return __builtin_ctzll(free_lanes);
	r = kws_detector_add_word_lane(self, self->word_model, error);
	if (r >= 0)
		self->word_lanes |= UINT64_C(1) << r;
	return r;
}

/* Make @entry a word of the word model, if that has its phrase. */
static int try_word_model(struct kws_detector *self, struct kws_keyword *entry,
			  struct kws_error *error)
{
	struct kws_error failure;
	int class, lane;

	if (!self->word_model)
		self->word_model = self->own_word_model = kws_model_open(KWS_WORD_MODEL, &failure);
	if (!self->word_model)
		return kws_fail(error, failure.code, "%s", failure.message);
	class = find_class(self->word_model, entry->phrase);
	if (class < 0)
		return 0;
	lane = need_word_lane(self, class, error);
	if (lane < 0)
		return lane;

	*entry = (struct kws_keyword){
		.name = entry->name,
		.model = lane,
		.class = class,
		.ceiling = kws_model_get_ceiling(self->word_model),
		.is_typed = true,
	};
	kws_detector_take_card_settings(self, entry);
	entry->debounce = self->setup.scoring.debounce ?: entry->debounce;
	entry->release = self->release ?: entry->release;
	return 0;
}

static int join(struct kws_detector *self, struct kws_keyword *entry, struct kws_error *error)
{
	struct kws_keyword *keyword;
	int r = kws_detector_prepare_keyword(self, entry, error);

	if (r < 0)
		return r;
	keyword = kws_keywords_add(&self->setup.keywords, entry, error);
	if (!keyword)
		return -ENOMEM;
	r = kws_array_add_keyword(self->array, keyword, error);
	if (r < 0)
		kws_keywords_remove(&self->setup.keywords, keyword);
	else
		self->phrase_count++;
	return r;
}

static int add_new(struct kws_detector *self, const struct kws_phrase *phrase,
		   struct kws_error *error)
{
	struct kws_keyword entry = {
		.name = phrase->name, .ceiling = 1, .phrase = phrase, .is_typed = true
	};
	int r = kws_detector_need_phoneme_model(self, error);

	if (r < 0)
		return r;
	entry.model = r;
	kws_detector_rate_phrase(self, &entry);
	if (!entry.is_too_short)
		return join(self, &entry, error);

	/* A model of the caller's has that word. */
	if (kws_keywords_find(&self->setup.keywords, phrase->name))
		return 0;
	r = try_word_model(self, &entry, error);
	return r < 0 ? r : join(self, &entry, error);
}

int kws_detector_add_taught(struct kws_detector *self, const struct kws_model *model,
			    struct kws_error *error)
{
	const struct kws_taught *taught = model->taught;
	struct kws_keyword entry = {
		.name = taught->name,
		.taught_model = model,
		.threshold = KWS_USUAL_THRESHOLD,
		/* One that has only rivals is there to silence its namesake. */
		.ceiling = kws_taught_has_voice(taught),
	};
	int r;

	if (self->phrase_count == KWS_MAX_PHRASES)
		return kws_fail(error, E2BIG, "%s passes the limit of %d phrases and taught words",
				model->name, KWS_MAX_PHRASES);
	r = kws_detector_need_phoneme_model(self, error);
	if (r < 0)
		return r;
	entry.model = r;
	entry.templates = kws_model_get_templates(model, self->setup.pairs[r].model, error);
	return entry.templates ? join(self, &entry, error) : -EINVAL;
}

static bool is_same_phrase(const struct kws_keyword *known, const struct kws_phrase *phrase)
{
	if (!known->phrase)
		return is_said_as(phrase, known->name);
	/* Capitals add readings, and "call IT" is still the phrase "call it". */
	if (strcmp(known->name, phrase->name) != 0)
		return kws_phrases_are_alike(known->phrase, phrase);
	return kws_phrase_sounds_like(known->phrase, phrase);
}

int kws_detector_add_parsed_phrase(struct kws_detector *self, const struct kws_phrase *phrase,
				   struct kws_error *error)
{
	const struct kws_keyword *known = find_phrase(self, phrase->name);

	if (known && is_same_phrase(known, phrase))
		return 0;
	if (known)
		return kws_fail(
			error, EEXIST,
			"the phrase '%s' is there already with other sounds; give them all after one '=', with '|' between",
			phrase->name);
	if (self->phrase_count == KWS_MAX_PHRASES)
		return kws_fail(error, E2BIG, "the phrase '%s' passes the limit of %d phrases",
				phrase->name, KWS_MAX_PHRASES);
	return add_new(self, phrase, error);
}

int kws_detector_add_phrase(struct kws_detector *self, const char *text, struct kws_error *error)
{
	struct kws_phrase phrase;
	int r = kws_phrase_parse(&phrase, text, error);

	return r < 0 ? r : kws_detector_add_parsed_phrase(self, &phrase, error);
}

int kws_detector_remove_phrase(struct kws_detector *self, const char *text, struct kws_error *error)
{
	char name[KWS_MAX_PHRASE_BYTES + 1];
	struct kws_keyword *keyword;
	int r = kws_phrase_parse_name(name, text, error);

	if (r < 0)
		return r;
	keyword = find_phrase(self, name);
	if (!keyword)
		return kws_fail(error, ENOENT, "there is no phrase '%s'", name);

	kws_array_remove_keyword(self->array, keyword);
	kws_confirmation_drop(&self->confirmation, keyword);
	kws_keywords_remove(&self->setup.keywords, keyword);
	self->phrase_count--;
	return 0;
}
