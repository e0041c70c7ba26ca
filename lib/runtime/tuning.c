// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "runtime/tuning.h"

#include <string.h>

#include "detector/detector.h"
#include "sentence/grammar.h"
#include "util/error.h"
#include "util/text.h"

int kws_tuning_add_wake_words(const struct kws_config *config, unsigned int chosen,
			      struct kws_detector *detector, struct kws_error *error)
{
	int r = 0;

	for (char *const *text = config->after; r >= 0 && *text; text++) {
		struct kws_phrase phrase;

		if (!(chosen >> (text - config->after) & 1))
			continue;
		r = kws_phrase_parse_name(phrase.name, *text, error);
		if (r < 0 || kws_keywords_find(kws_detector_get_keywords(detector), phrase.name))
			continue;
		r = kws_phrase_parse_in(&phrase, *text, config->sentences->language, error);
		if (r >= 0)
			r = kws_detector_add_parsed_phrase(detector, &phrase, error);
	}
	return r;
}

int kws_tuning_add_sentences(const struct kws_config *config, struct kws_detector *detector,
			     struct kws_error *error)
{
	int r;

	if (!config->sentences && config->after[0])
		return kws_fail(error, EINVAL, "after %s: there are no sentences to follow it",
				config->after[0]);
	if (!config->sentences)
		return 0;
	r = kws_tuning_add_wake_words(config, UINT_MAX, detector, error);
	if (r < 0)
		return r;
	return kws_detector_add_sentences(detector, config->sentences,
					  (const char *const *)config->after, error);
}

int kws_tuning_add_phrases(const struct kws_config *config, struct kws_detector *detector,
			   struct kws_error *error)
{
	int r = 0;

	for (size_t i = 0; r >= 0 && i < config->phrase_count; i++)
		r = kws_detector_add_parsed_phrase(detector, config->phrases[i], error);
	return r;
}

int kws_tuning_set_thresholds(const struct kws_config *config, struct kws_keywords *keywords,
			      bool partial, struct kws_error *error)
{
	int r = 0;

	if (config->threshold != KWS_THRESHOLD_AUTO)
		r = kws_keywords_set_threshold(keywords, NULL, config->threshold, error);

	for (size_t i = 0; r >= 0 && i < config->threshold_count; i++) {
		const struct kws_threshold_config *entry = &config->thresholds[i];

		if (partial && !kws_keywords_find(keywords, entry->keyword))
			continue;
		r = kws_keywords_set_threshold(keywords, entry->keyword, entry->value, error);
		if (r < 0 && entry->line)
			kws_error_prefix(error, "%s:%u", config->file, entry->line);
		else if (r < 0)
			kws_error_prefix(error, "threshold %s=%g", entry->keyword, entry->value);
	}
	return r;
}

int kws_tuning_apply(const struct kws_config *config, struct kws_detector *detector, bool partial,
		     struct kws_error *error)
{
	int r = 0;

	kws_detector_reset_settings(detector);
	kws_detector_set_skip(detector, config->skip_quiet);
	if (config->debounce)
		r = kws_detector_set_debounce(detector, config->debounce, error);
	if (r >= 0 && config->release)
		r = kws_detector_set_release(detector, config->release, error);
	if (r < 0)
		return r;
	return kws_tuning_set_thresholds(config, kws_detector_get_keywords(detector), partial,
					 error);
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

/* One that was added later goes only if @wanted has another phrase of its name. */
static void remove_old_phrases(const struct kws_keywords *wanted, struct kws_detector *detector,
			       unsigned int *configured_count)
{
	const struct kws_keywords *keywords = kws_detector_get_keywords(detector);

	for (unsigned int i = keywords->count; i--;) {
		const struct kws_keyword *keyword = keywords->entries[i];
		unsigned int twin = find_phrase(wanted, keyword);
		bool is_configured = i < *configured_count;
		bool stays = twin < wanted->count ? is_unchanged(keyword, wanted->entries[twin]) :
						    !is_configured;

		if (!keyword->is_typed || stays)
			continue;
		kws_detector_remove_phrase(detector, keyword->name, NULL);
		if (is_configured)
			--*configured_count;
	}
}

bool kws_tuning_change_phrases(const struct kws_config *config, const struct kws_keywords *wanted,
			       struct kws_detector *detector, unsigned int *configured_count)
{
	struct kws_keywords *keywords = kws_detector_get_keywords(detector);

	remove_old_phrases(wanted, detector, configured_count);
	if (kws_tuning_add_phrases(config, detector, NULL) < 0 ||
	    kws_tuning_add_wake_words(config, UINT_MAX, detector, NULL) < 0)
		return false;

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
	*configured_count = wanted->count;
	return true;
}

static bool have_same_sentences(const struct kws_config *a, const struct kws_config *b)
{
	for (size_t i = 0; i < KWS_MAX_WAKE_WORDS; i++) {
		if (strcmp(a->after[i] ?: "", b->after[i] ?: "") != 0)
			return false;
	}
	return a->sentences && b->sentences &&
	       strcmp(a->sentences->digest, b->sentences->digest) == 0;
}

bool kws_tuning_change_sentences(struct kws_config *config, struct kws_config *old,
				 struct kws_detector *detector)
{
	struct kws_sentences *heard = old->sentences;

	if (have_same_sentences(config, old)) {
		old->sentences = config->sentences;
		config->sentences = heard;
		return true;
	}
	kws_detector_remove_sentences(detector, heard);
	return kws_tuning_add_sentences(config, detector, NULL) >= 0;
}
