// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* How a typed phrase is said, and how well it would serve as a keyword. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "model/model.h"
#include "phrase/alike.h"
#include "runtime/runtime.h"
#include "util/error.h"

/* A phrase that is this rare when it is said clearly is mostly heard through noise. */
#define GOOD_RARITY 1.25
/* Phrases that differ in no more phonemes than this are often confused in noise. */
#define TWIN_DISTANCE 2

/* Counted in the transcripts that the phoneme model was trained on. */
static const struct {
	const char *words;
	int times_an_hour;
} common_phrases[] = {
#include "common-phrases.h"
};

/* A rating, and what it points to. */
struct rated_phrase {
	struct kws_rating rating; /* first, so that a pointer to it is one to the whole */
	struct kws_phrase phrase;
	const char *phonemes[KWS_MAX_PRONUNCIATIONS + 1];
	char pronunciations[KWS_MAX_PRONUNCIATIONS][3 * KWS_MAX_PHONEMES];
	char advice[256];
};

static int count_in_talk(const char *words)
{
	for (size_t i = 0; i < ARRAY_SIZE(common_phrases); i++) {
		if (strcmp(words, common_phrases[i].words) == 0)
			return common_phrases[i].times_an_hour;
	}
	return 0;
}

/* Returns whether the phrase was read as English, and plainly is not. */
static bool advise_language(struct rated_phrase *rated, const char *text)
{
	const struct kws_phrase *phrase = &rated->phrase;
	const struct kws_language *language = kws_language_guess(phrase->name, phrase->words);

	if (phrase->language != kws_english || language == kws_english || strchr(text, '='))
		return false;
	snprintf(
		rated->advice, sizeof(rated->advice),
		"It looks like %s, but was read by English rules, so it will be missed. Name its language, as with --language %s, or say it to 'kwsctl teach'.",
		language ? language->name : "another language", language ? language->code : "de");
	return true;
}

static void judge(struct rated_phrase *rated, const char *text, const struct kws_model *model)
{
	const struct kws_phrase *phrase = &rated->phrase;
	const double rarity = kws_phrase_get_clear_rarity(phrase, model->card.rarity);
	struct kws_rating *rating = &rated->rating;

	/* Rounded, since users read the threshold and may type it back. */
	rating->threshold = floor(kws_rarity_to_confidence(MIN(rarity, 0)) * 1000) / 1000;
	rating->false_an_hour = kws_confidence_get_false_rate(rating->threshold);
	rating->said_an_hour = phrase->language == kws_english ? count_in_talk(phrase->words) : 0;
	if (advise_language(rated, text)) {
		rating->quality = "not English";
		rating->advice = rated->advice;
	} else if (rarity < 0) {
		rating->quality = "too short";
		rating->advice =
			"Its sounds are part of many other words, so add a word to it. Otherwise it needs a threshold, unless it is a word of the model 'commands', which then listens for it.";
	} else if (rating->said_an_hour) {
		rating->quality = "too common";
		rating->advice = rated->advice;
		snprintf(
			rated->advice, sizeof(rated->advice),
			"Talk holds it about %u times an hour, and it fires each time. Add a word to it.",
			rating->said_an_hour);
	} else if (rarity < GOOD_RARITY) {
		rating->quality = "fair";
		rating->advice =
			"It is easily missed in noise, or inside a sentence. Add a syllable or two.";
	} else {
		rating->quality = "good";
		rating->advice = "";
	}
}

struct kws_rating *kws_runtime_rate_phrase(struct kws_runtime *runtime, const char *text,
					   struct kws_error *error)
{
	const struct kws_model *model = kws_runtime_need_phoneme_model(runtime, error);
	const struct kws_language *language = kws_runtime_get_config(runtime)->override_language;
	CLEANUP(free) struct rated_phrase *rated = NULL;

	if (model)
		rated = kws_alloc(1, sizeof(*rated), error);
	if (!rated || kws_phrase_parse_in(&rated->phrase, text, language, error) < 0)
		return NULL;

	rated->rating.keyword = rated->phrase.name;
	rated->rating.phonemes = rated->phonemes;
	for (unsigned int i = 0; i < rated->phrase.sounds.count; i++)
		rated->phonemes[i] = kws_pronunciation_format(&rated->phrase.sounds.ways[i],
							      rated->pronunciations[i]);
	judge(rated, text, model);
	return &TAKE(rated)->rating;
}

void kws_rating_free(struct kws_rating *rating)
{
	free(rating);
}

bool kws_rating_collides(const struct kws_rating *rating, const struct kws_rating *other)
{
	return kws_phrases_get_distance(&((const struct rated_phrase *)rating)->phrase,
					&((const struct rated_phrase *)other)->phrase) <=
	       TWIN_DISTANCE;
}
