// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsctl keyword: how a typed phrase is said, and how well it would serve. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "common/output.h"
#include "model/model.h"
#include "phrase/phrase.h"
#include "phrase/words.h"

/* A phrase that may cost this many nats for each phoneme is mostly heard through noise. */
#define GOOD_BUDGET 1.25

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
};

static int count_in_talk(const char *name)
{
	CLEANUP(free) char *words = kws_words_split(name, NULL);

	for (size_t i = 0; words && i < ARRAY_SIZE(common_phrases); i++) {
		if (strcmp(words, common_phrases[i].words) == 0)
			return common_phrases[i].times_an_hour;
	}
	return 0;
}

static struct verdict judge(const struct kws_model *model, const struct kws_phrase *phrase)
{
	const struct kws_rarity rarity = kws_rarity_of(model->card.rarity, &phrase->sounds.ways[0]);
	struct verdict verdict = {
		.quality = "good",
		.threshold = kws_rarity_get_threshold(model->card.rarity, &phrase->sounds),
		.said_an_hour = count_in_talk(phrase->name),
	};

	verdict.false_an_hour = kws_confidence_get_false_rate(verdict.threshold);
	if (verdict.threshold < 0.5) {
		verdict.quality = "too short";
		strcpy(verdict.advice,
		       "Its sounds are part of many other words, so it will fire during talk. Add a word to it.");
	} else if (verdict.said_an_hour) {
		verdict.quality = "too common";
		snprintf(
			verdict.advice, sizeof(verdict.advice),
			"Talk holds it about %d times an hour, and it fires each time. Add a word to it.",
			verdict.said_an_hour);
	} else if (rarity.budget < GOOD_BUDGET * phrase->sounds.ways[0].count) {
		verdict.quality = "fair";
		strcpy(verdict.advice,
		       "It is easily missed in noise. Add a syllable or two, or install the confirmer.");
	}
	return verdict;
}

static void print_as_json(const struct kws_phrase *phrase, const struct verdict *verdict)
{
	json_t *ways = json_array();
	char names[3 * KWS_MAX_PHONEMES];

	for (unsigned int i = 0; i < phrase->sounds.count; i++)
		json_array_append_new(ways, json_string(kws_pronunciation_format(
						    &phrase->sounds.ways[i], names)));
	print_json(json_pack("{ss so ss sf sf si ss}", "keyword", phrase->name, "phonemes", ways,
			     "quality", verdict->quality, "threshold", verdict->threshold,
			     "false_an_hour", verdict->false_an_hour, "said_an_hour",
			     verdict->said_an_hour, "advice", verdict->advice));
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
}

static int run(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, {} };
	CLEANUP(kws_model_free) struct kws_model *model = NULL;
	int status = EXIT_SUCCESS;
	struct kws_error error;
	bool json = false;

	while (command_next_option(command, argc, argv, options) >= 0)
		json = true;
	if (optind == argc)
		return command_misused(command, "expected a phrase");
	model = kws_model_open(KWS_PHONEME_MODEL, &error);
	if (!model)
		return report_error(&error);

	for (int i = optind; i < argc; i++) {
		struct kws_phrase phrase;
		struct verdict verdict;

		if (kws_phrase_parse(&phrase, argv[i], &error) < 0) {
			status = report_error(&error);
			continue;
		}
		verdict = judge(model, &phrase);
		if (!json && i > optind)
			putchar('\n');
		(json ? print_as_json : print_as_text)(&phrase, &verdict);
	}
	return status;
}

const struct command command_keyword = {
	.name = "keyword",
	.arguments = "[--json] PHRASE...",
	.summary = "Show how a typed phrase is pronounced, and how good a keyword it is",
	.help = "Put a phrase of several words in quotes. PHRASE=PHONEMES gives its sounds in\n"
		"ARPAbet, as in 'mycroft=M AY K R AO F T', with | between pronunciations.\n"
		"\n"
		"  --json   an object a line: keyword, phonemes, quality, threshold,\n"
		"           false_an_hour, said_an_hour, advice\n",
	.run = run,
};
