// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsctl keyword: how a typed phrase is said, and how well it would serve. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "common/output.h"
#include "model/model.h"
#include "phrase/alike.h"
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

struct verdict {
	const char *quality;
	double threshold, false_an_hour;
	int said_an_hour;
	char advice[256];
	json_t *collisions;
};

static int count_in_talk(const char *words)
{
	for (size_t i = 0; i < ARRAY_SIZE(common_phrases); i++) {
		if (strcmp(words, common_phrases[i].words) == 0)
			return common_phrases[i].times_an_hour;
	}
	return 0;
}

static struct verdict judge(const struct kws_model *model, const struct kws_phrase *phrase)
{
	const double rarity = kws_phrase_get_clear_rarity(phrase, model->card.rarity);
	struct verdict verdict = {
		.quality = "good",
		/* Rounded, since users read the threshold and may type it back. */
		.threshold = floor(kws_rarity_to_confidence(MIN(rarity, 0)) * 1000) / 1000,
		.said_an_hour = count_in_talk(phrase->words),
	};

	verdict.false_an_hour = kws_confidence_get_false_rate(verdict.threshold);
	if (rarity < 0) {
		verdict.quality = "too short";
		strcpy(verdict.advice,
		       "Its sounds are part of many other words, so add a word to it. Otherwise it needs a threshold, unless it is a word of the model 'commands', which then listens for it.");
	} else if (verdict.said_an_hour) {
		verdict.quality = "too common";
		snprintf(
			verdict.advice, sizeof(verdict.advice),
			"Talk holds it about %d times an hour, and it fires each time. Add a word to it.",
			verdict.said_an_hour);
	} else if (rarity < GOOD_RARITY) {
		verdict.quality = "fair";
		strcpy(verdict.advice,
		       "It is easily missed in noise, or inside a sentence. Add a syllable or two.");
	}
	return verdict;
}

/* The names of the other phrases that the one at @index may be taken for. */
static json_t *find_collisions(const struct kws_phrase *phrases, size_t count, size_t index)
{
	json_t *names = json_array();

	for (size_t i = 0; i < count; i++) {
		if (i != index &&
		    kws_phrases_get_distance(&phrases[index], &phrases[i]) <= TWIN_DISTANCE)
			json_array_append_new(names, json_string(phrases[i].name));
	}
	return names;
}

static void print_as_json(const struct kws_phrase *phrase, const struct verdict *verdict)
{
	json_t *ways = json_array();
	char names[3 * KWS_MAX_PHONEMES];

	for (unsigned int i = 0; i < phrase->sounds.count; i++)
		json_array_append_new(ways, json_string(kws_pronunciation_format(
						    &phrase->sounds.ways[i], names)));
	print_json(json_pack("{ss so ss sf sf si ss sO}", "keyword", phrase->name, "phonemes", ways,
			     "quality", verdict->quality, "threshold", verdict->threshold,
			     "false_an_hour", verdict->false_an_hour, "said_an_hour",
			     verdict->said_an_hour, "advice", verdict->advice, "collides_with",
			     verdict->collisions));
}

static void print_as_text(const struct kws_phrase *phrase, const struct verdict *verdict)
{
	char names[3 * KWS_MAX_PHONEMES];

	printf("Keyword:    %s\n", phrase->name);
	for (unsigned int i = 0; i < phrase->sounds.count; i++)
		printf("%-11s %s\n", i ? "        or" : "Phonemes:",
		       kws_pronunciation_format(&phrase->sounds.ways[i], names));
	printf("Threshold:  %g, for about ", verdict->threshold);
	if (verdict->false_an_hour >= 1)
		printf("%.0f false events in an hour of talk\n", verdict->false_an_hour);
	else if (verdict->false_an_hour >= 0.01)
		printf("one false event in %.0f hours of talk\n", 1 / verdict->false_an_hour);
	else
		printf("no false event in 100 hours of talk\n");
	printf("Quality:    %s.%s%s\n", verdict->quality, *verdict->advice ? " " : "",
	       verdict->advice);
	for (size_t i = 0; i < json_array_size(verdict->collisions); i++)
		printf("%-11s %s\n", i ? "       and" : "Collides:",
		       json_string_value(json_array_get(verdict->collisions, i)));
}

static int run(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, {} };
	CLEANUP(kws_model_free) struct kws_model *model = NULL;
	CLEANUP(free) struct kws_phrase *phrases = NULL;
	int status = EXIT_SUCCESS;
	size_t count = 0;
	struct kws_error error;
	bool json = false;

	while (command_next_option(command, argc, argv, options) >= 0)
		json = true;
	if (optind == argc)
		return command_misused(command, "expected a phrase");
	model = kws_model_open(KWS_PHONEME_MODEL, &error);
	if (!model)
		return report_error(&error);
	phrases = kws_alloc(argc - optind, sizeof(*phrases), &error);
	if (!phrases)
		return report_error(&error);

	for (int i = optind; i < argc; i++) {
		if (kws_phrase_parse(&phrases[count], argv[i], &error) < 0)
			status = report_error(&error);
		else
			count++;
	}
	for (size_t i = 0; i < count; i++) {
		struct verdict verdict = judge(model, &phrases[i]);

		verdict.collisions = find_collisions(phrases, count, i);
		if (!json && i)
			putchar('\n');
		(json ? print_as_json : print_as_text)(&phrases[i], &verdict);
		json_decref(verdict.collisions);
	}
	return status;
}

const struct command command_keyword = {
	.name = "keyword",
	.arguments = "[--json] PHRASE...",
	.summary = "Show how a typed phrase is pronounced, and how good a keyword it is",
	.help = "Put a phrase of several words in quotes. PHRASE=PHONEMES gives its sounds in\n"
		"ARPAbet, as in 'mycroft=M AY K R AO F T', with | between pronunciations.\n"
		"Of several phrases, it names those that sound so alike that they collide.\n"
		"\n"
		"  --json   an object a line: keyword, phonemes, quality, threshold,\n"
		"           false_an_hour, said_an_hour, advice, collides_with\n",
	.run = run,
};
