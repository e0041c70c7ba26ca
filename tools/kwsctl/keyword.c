// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* kwsctl keyword: how a typed phrase is said, and how well it would serve. */
#include <stdio.h>

#include "commands.h"
#include "common/output.h"
#include "model/model.h"
#include "runtime/runtime.h"
#include "util/error.h"

/* The names of the other phrases that the one at @index may be taken for. */
static json_t *find_collisions(struct kws_rating *const *ratings, size_t count, size_t index)
{
	json_t *names = json_array();

	for (size_t i = 0; i < count; i++) {
		if (i != index && kws_rating_collides(ratings[index], ratings[i]))
			json_array_append_new(names, json_string(ratings[i]->keyword));
	}
	return names;
}

static void print_as_json(const struct kws_rating *rating, json_t *collisions)
{
	json_t *ways = json_array();

	for (const char *const *way = rating->phonemes; *way; way++)
		json_array_append_new(ways, json_string(*way));
	print_json(json_pack("{ss so ss sf sf si ss sO}", "keyword", rating->keyword, "phonemes",
			     ways, "quality", rating->quality, "threshold", rating->threshold,
			     "false_an_hour", rating->false_an_hour, "said_an_hour",
			     rating->said_an_hour, "advice", rating->advice, "collides_with",
			     collisions));
}

static void print_as_text(const struct kws_rating *rating, json_t *collisions)
{
	printf("Keyword:    %s\n", rating->keyword);
	for (size_t i = 0; rating->phonemes[i]; i++)
		printf("%-11s %s\n", i ? "        or" : "Phonemes:", rating->phonemes[i]);
	printf("Threshold:  %g, for about ", rating->threshold);
	if (rating->false_an_hour >= 1.5)
		printf("%.0f false events in an hour of talk\n", rating->false_an_hour);
	else if (1.5 * rating->false_an_hour >= 1)
		printf("one false event in an hour of talk\n");
	else if (rating->false_an_hour >= 0.01)
		printf("one false event in %.0f hours of talk\n", 1 / rating->false_an_hour);
	else
		printf("no false event in 100 hours of talk\n");
	printf("Quality:    %s.%s%s\n", rating->quality, *rating->advice ? " " : "",
	       rating->advice);
	for (size_t i = 0; i < json_array_size(collisions); i++)
		printf("%-11s %s\n", i ? "       and" : "Collides:",
		       json_string_value(json_array_get(collisions, i)));
}

static struct kws_runtime *new_runtime(const char *language, struct kws_error *error)
{
	CLEANUP(kws_config_free) struct kws_config *config = kws_config_new(error);

	if (!config || kws_config_set(config, "model", KWS_PHONEME_MODEL, error) < 0 ||
	    kws_config_set(config, "language", language, error) < 0)
		return NULL;
	return kws_runtime_new(TAKE(config), KWS_PACE_RECORDED, error);
}

static int run(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "language", required_argument, NULL, 'l' },
		{},
	};
	const char *language = "en";
	CLEANUP(kws_runtime_free) struct kws_runtime *runtime = NULL;
	CLEANUP(free) struct kws_rating **ratings = NULL;
	int status = EXIT_SUCCESS;
	size_t count = 0;
	struct kws_error error;
	bool json = false;

	for (int option; (option = command_next_option(command, argc, argv, options)) >= 0;) {
		if (option == 'l')
			language = optarg;
		else
			json = true;
	}
	if (optind == argc)
		return command_misused(command, "expected a phrase");
	runtime = new_runtime(language, &error);
	if (runtime)
		ratings = kws_alloc(argc - optind, sizeof(void *), &error);
	if (!ratings)
		return report_error(&error);

	for (int i = optind; i < argc; i++) {
		ratings[count] = kws_runtime_rate_phrase(runtime, argv[i], &error);
		if (ratings[count])
			count++;
		else
			status = report_error(&error);
	}
	for (size_t i = 0; i < count; i++) {
		json_auto_t *collisions = find_collisions(ratings, count, i);

		if (!json && i)
			putchar('\n');
		(json ? print_as_json : print_as_text)(ratings[i], collisions);
	}
	while (count)
		kws_rating_free(ratings[--count]);
	return status;
}

const struct command command_keyword = {
	.name = "keyword",
	.arguments = "[--json] [--language LANG] PHRASE...",
	.summary = "Show how a typed phrase is pronounced, and how good a keyword it is",
	.help = "Put a phrase of several words in quotes. PHRASE=PHONEMES gives its sounds in\n"
		"ARPAbet, as in 'mycroft=M AY K R AO F T', with | between pronunciations.\n"
		"Of several phrases, it names those that sound so alike that they collide.\n"
		"\n"
		"  --language LANG  of the phrases: en, de, es, fr, it, nl or pt\n"
		"  --json           an object a line: keyword, phonemes, quality, threshold,\n"
		"                   false_an_hour, said_an_hour, advice, collides_with\n",
	.run = run,
};
