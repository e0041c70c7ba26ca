// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A detector's typed phrases: they join and leave while it runs. */
#include "detector/detector.h"
#include "detector/state.h"
#include "util/error.h"
#include "util/text.h"

int kws_detector_find_phoneme_model(const struct kws_detector *self)
{
	for (unsigned int i = 0; i < self->setup.model_count; i++) {
		if (self->setup.pairs[i].model->card.decoder == KWS_DECODER_SEARCH)
			return i;
	}
	return -1;
}

/* Returns its number. */
static int need_phoneme_model(struct kws_detector *self, struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *model = NULL;
	struct kws_error failure;
	int r = kws_detector_find_phoneme_model(self);

	if (r >= 0)
		return r;
	model = kws_model_open(KWS_PHONEME_MODEL, &failure);
	if (!model)
		return kws_fail(error, failure.code, "%s", failure.message);
	r = kws_detector_add_model(self, model, NULL, error);
	if (r < 0)
		return r;
	self->own_phoneme_model = TAKE(model);
	return self->setup.model_count - 1;
}

static struct kws_keyword *find_phrase(const struct kws_detector *self, const char *name)
{
	for (unsigned int i = 0; i < self->setup.keywords.count; i++) {
		struct kws_keyword *keyword = self->setup.keywords.entries[i];

		if (keyword->phrase && kws_text_same_name(keyword->name, name))
			return keyword;
	}
	return NULL;
}

static int add_new(struct kws_detector *self, const struct kws_phrase *phrase,
		   struct kws_error *error)
{
	struct kws_keyword entry = { .name = phrase->name, .ceiling = 1, .phrase = phrase },
			   *keyword;
	int r = kws_detector_prepare_keyword(self, &entry, error);

	r = r ?: need_phoneme_model(self, error);
	if (r < 0)
		return r;
	entry.model = r;
	entry.threshold =
		kws_rarity_get_threshold(self->setup.pairs[r].model->card.rarity, &phrase->sounds);

	keyword = kws_keywords_add(&self->setup.keywords, &entry, error);
	if (!keyword)
		return -ENOMEM;
	r = kws_array_add_keyword(self->array, keyword, error);
	if (r < 0)
		kws_keywords_remove(&self->setup.keywords, keyword);
	else
		self->phrase_count++;
	return r;
}

int kws_detector_add_phrase(struct kws_detector *self, const char *text, struct kws_error *error)
{
	const struct kws_keyword *known;
	struct kws_phrase phrase;
	int r = kws_phrase_parse(&phrase, text, error);

	if (r < 0)
		return r;
	known = find_phrase(self, phrase.name);
	if (known && kws_phrase_sounds_like(known->phrase, &phrase))
		return 0;
	if (known)
		return kws_fail(
			error, EEXIST,
			"the phrase '%s' is there already with other sounds; give them all after one '=', with '|' between",
			phrase.name);
	if (self->phrase_count == KWS_MAX_PHRASES)
		return kws_fail(error, E2BIG, "the phrase '%s' passes the limit of %d phrases",
				phrase.name, KWS_MAX_PHRASES);
	return add_new(self, &phrase, error);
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
	kws_confirmation_drop(&self->confirmation, keyword->name);
	kws_keywords_remove(&self->setup.keywords, keyword);
	self->phrase_count--;
	return 0;
}
