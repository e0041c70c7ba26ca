// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/phrase.h"

#include <stdio.h>
#include <string.h>

#include "phrase/espeak.h"
#include "phrase/lexicon.h"
#include "phrase/opposites.h"
#include "phrase/pronounce.h"
#include "phrase/words.h"
#include "util/error.h"
#include "util/text.h"

/* A phrase of one phoneme would match almost any sentence. */
#define FEWEST_PHONEMES 2
/* Of espeak-ng, for a phrase and its opposites in all accents. Each takes about 10 ms. */
#define MOST_RUNS 4
#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static int refuse(const char *text, int r, struct kws_error *error)
{
	char shown[KWS_MAX_PHRASE_BYTES + 1];

	kws_error_prefix(error, "the phrase '%s'", kws_text_escape(shown, sizeof(shown), text));
	return r;
}

/* The length of the "[de]" or "[pt-BR]" that @text starts with, or 0. */
static size_t get_tag_length(const char *text)
{
	size_t length = strlen("[de");

	if (*text != '[' || strspn(text + 1, SMALL_LETTERS) != 2)
		return 0;
	if (text[length] == '-' || text[length] == '_')
		length += 1 + strspn(text + length + 1, SMALL_LETTERS CAPITALS "0123456789");
	return text[length] == ']' ? length + 1 : 0;
}

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

static const struct kws_language *
read_language(const char *text, const struct kws_language *otherwise, struct kws_error *error)
{
	text = skip_spaces(text);
	return get_tag_length(text) ? kws_language_find((char[]){ text[1], text[2], 0 }, error) :
				      otherwise;
}

int kws_phrase_parse_name(char name[KWS_MAX_PHRASE_BYTES + 1], const char *text,
			  struct kws_error *error)
{
	const char *first = skip_spaces(skip_spaces(text) + get_tag_length(skip_spaces(text)));
	size_t length = strcspn(first, "=");
	int r = 0;

	while (length && strchr(" \t\r\n", first[length - 1]))
		length--;
	if (length > KWS_MAX_PHRASE_BYTES)
		return refuse(text,
			      kws_fail(error, E2BIG, "it is longer than the limit of %d bytes",
				       KWS_MAX_PHRASE_BYTES),
			      error);

	for (size_t i = 0; i < length; i++)
		name[i] = first[i] == '\t' ? ' ' : first[i];
	name[length] = '\0';
	if (!length)
		r = kws_fail(error, EINVAL, "it is empty");
	else if (!kws_text_is_printable(name))
		r = kws_fail(error, EINVAL, "it is not printable UTF-8");
	return r < 0 ? refuse(text, r, error) : 0;
}

static int read_phonemes(struct kws_pronunciations *sounds, const char *text,
			 struct kws_error *error)
{
	CLEANUP(free) char *copy = strdup(text);
	char *rest = copy, *names;

	if (!copy)
		return kws_fail(error, ENOMEM, "%m");
	for (char *space = copy; (space = strpbrk(space, "\t\r\n"));)
		*space = ' ';
	while ((names = strsep(&rest, "|"))) {
		struct kws_pronunciation way = { 0 };
		int r = kws_pronunciation_parse(&way, names, error);

		if (r < 0)
			return r;
		if (!way.count)
			return kws_fail(error, EINVAL, "phonemes must follow '=' and each '|'");
		if (sounds->count == KWS_MAX_PRONUNCIATIONS)
			return kws_fail(error, E2BIG, "more pronunciations than the limit of %d",
					KWS_MAX_PRONUNCIATIONS);
		kws_pronunciations_add(sounds, &way);
	}
	return 0;
}

/* Append the first of @readings, with spaces between its words. */
static void add_usual_words(struct kws_phrase *phrase, const char *readings, size_t length)
{
	size_t used = strlen(phrase->words);

	snprintf(phrase->words + used, sizeof(phrase->words) - used, "%s%.*s", used ? " " : "",
		 (int)MIN(length, strcspn(readings, "|")), readings);
	for (char *joint = phrase->words; (joint = strchr(joint, '_'));)
		*joint = ' ';
}

static void keep_usual_words(struct kws_phrase *phrase, const char *words)
{
	while (*words) {
		const size_t length = strcspn(words, " _|");
		char word[KWS_MAX_PHRASE_BYTES + 1], readings[KWS_MAX_NUMBER_BYTES];

		snprintf(word, sizeof(word), "%.*s", (int)length, words);
		if (*word >= '0' && *word <= '9' &&
		    kws_lexicon_read_number(word, readings, NULL) == 0)
			add_usual_words(phrase, readings, sizeof(readings));
		else
			add_usual_words(phrase, words, length);
		words += length;
		if (*words == '|')
			words += strcspn(words, " ");
		words += *words != '\0';
	}
}

static int pronounce_by_lexicon(struct kws_phrase *phrase, struct kws_error *error)
{
	struct kws_error failure;
	CLEANUP(free) char *words = kws_words_split(phrase->name, &failure);

	if (!words)
		return kws_fail(error, failure.code, "%s", failure.message);
	keep_usual_words(phrase, words);
	return kws_pronounce(&phrase->graph, &phrase->sounds, words, error);
}

static int read_aloud(struct kws_word_graph *graph, struct kws_pronunciations *sounds,
		      const char *text, const struct kws_language *language, const char *accent,
		      struct kws_error *error)
{
	char ipa[KWS_MAX_IPA_SIZE];
	const int r = kws_espeak_read(ipa, text, accent, error);

	return r < 0 ? r : kws_pronounce_ipa(graph, sounds, ipa, language->code, true, error);
}

/* To the way that was added last, from its @first arc on. One that is too long is left out. */
static void add_opposites(struct kws_phrase *phrase, unsigned int first, const char *accent)
{
	const unsigned int last = phrase->graph.size.arcs - 1;
	const int accents = phrase->language->accents[1] ? 2 : 1;
	const char *next = phrase->words;
	char text[2 * KWS_MAX_PHRASE_BYTES];

	for (int runs = 1; runs < MOST_RUNS / accents; runs++) {
		struct kws_word_graph rival = { 0 };
		struct kws_pronunciations sounds = { 0 };

		if (kws_write_next_opposite(text, sizeof(text), phrase->language, phrase->words,
					    &next) &&
		    read_aloud(&rival, &sounds, text, phrase->language, accent, NULL) == 0)
			kws_pronounce_add_rival(&phrase->graph, first, last, &rival);
	}
}

static int pronounce_by_espeak(struct kws_phrase *phrase, struct kws_error *error)
{
	const struct kws_language *language = phrase->language;
	int r = 0;

	kws_words_join_accents(phrase->words, phrase->name);
	for (size_t i = 0; i < KWS_MAX_ACCENTS && language->accents[i] && r == 0; i++) {
		const unsigned int first = phrase->graph.size.arcs;

		r = read_aloud(&phrase->graph, &phrase->sounds, phrase->words, language,
			       language->accents[i], error);
		if (r == 0 && phrase->graph.size.arcs > first)
			add_opposites(phrase, first, language->accents[i]);
	}
	return r;
}

static int pronounce_name(struct kws_phrase *phrase, struct kws_error *error)
{
	return (phrase->graph.is_foreign ? pronounce_by_espeak : pronounce_by_lexicon)(phrase,
										       error);
}

static bool is_ipa(const char *text)
{
	for (; *text; text++) {
		if (*text == '/' || (uint8_t)*text >= 0x80)
			return true;
	}
	return false;
}

static int take_given_ipa(struct kws_phrase *phrase, const char *text, struct kws_error *error)
{
	CLEANUP(free) char *copy = strdup(text);
	char *rest = copy, *ipa;
	int r = 0;

	if (!copy)
		return kws_fail(error, ENOMEM, "%m");
	for (char *space = copy; (space = strpbrk(space, "\t\r\n[]"));)
		*space = ' ';
	if (!kws_text_is_printable(copy))
		return kws_fail(error, EINVAL, "its sounds are not printable UTF-8");
	kws_words_join_accents(phrase->words, phrase->name);
	while (r == 0 && (ipa = strsep(&rest, "|"))) {
		if (phrase->sounds.count == KWS_MAX_PRONUNCIATIONS)
			return kws_fail(error, E2BIG, "more pronunciations than the limit of %d",
					KWS_MAX_PRONUNCIATIONS);
		r = kws_pronounce_ipa(&phrase->graph, &phrase->sounds, ipa, phrase->language->code,
				      false, error);
	}
	return r;
}

static int take_given_sounds(struct kws_phrase *phrase, const char *text, struct kws_error *error)
{
	struct kws_phrase written = *phrase;
	int r = read_phonemes(&phrase->sounds, text, error);

	if (r < 0)
		return r;
	r = pronounce_name(&written, error);
	if (r == -ENOMEM)
		return r;
	if (r == 0 && kws_phrase_sounds_like(phrase, &written)) {
		*phrase = written;
		return 0;
	}

	/* A name that comes with its sounds need not be English. */
	if (r < 0)
		written.graph.size.arcs = 0;
	snprintf(phrase->words, sizeof(phrase->words), "%s", r < 0 ? phrase->name : written.words);
	kws_pronounce_as_given(&phrase->graph, &phrase->sounds, &written.graph);
	return 0;
}

static int find_sounds(struct kws_phrase *phrase, const char *given, struct kws_error *error)
{
	if (!given)
		return pronounce_name(phrase, error);
	return (is_ipa(given) ? take_given_ipa : take_given_sounds)(phrase, given + 1, error);
}

/* Its signs would be passed over, and "{number}" heard as the word "number". */
static int check_no_pattern(const char *name, struct kws_error *error)
{
	if (!strpbrk(name, "{}[]|") && !(strchr(name, '<') && strchr(name, '>')))
		return 0;
	return kws_fail(
		error, EINVAL,
		"it is a pattern, and a keyword is plain words; patterns go in the file of --sentences");
}

int kws_phrase_parse_in(struct kws_phrase *phrase, const char *text,
			const struct kws_language *language, struct kws_error *error)
{
	const char *given = strchr(text, '=');
	int r;

	*phrase = (struct kws_phrase){ 0 };
	r = kws_phrase_parse_name(phrase->name, text, error);
	if (r < 0)
		return r;
	phrase->language = read_language(text, language, error);
	if (!phrase->language)
		return refuse(phrase->name, -EINVAL, error);
	phrase->graph.is_foreign = phrase->language != kws_english;
	r = given ? 0 : check_no_pattern(phrase->name, error);
	if (r == 0)
		r = find_sounds(phrase, given, error);
	for (unsigned int i = 0; i < phrase->sounds.count && r == 0; i++) {
		if (phrase->sounds.ways[i].count < FEWEST_PHONEMES)
			r = kws_fail(error, EINVAL, "it is too short: one sound is in all talk");
	}
	return r < 0 ? refuse(phrase->name, r, error) : 0;
}

int kws_phrase_parse(struct kws_phrase *phrase, const char *text, struct kws_error *error)
{
	return kws_phrase_parse_in(phrase, text, kws_english, error);
}

/* The arcs come last, and a copy needs only those that are in use. */
static size_t get_size(const struct kws_phrase *phrase)
{
	return offsetof(struct kws_phrase, graph.arcs) +
	       phrase->graph.size.arcs * sizeof(struct kws_arc);
}

bool kws_phrases_are_equal(const struct kws_phrase *a, const struct kws_phrase *b)
{
	const size_t first = offsetof(struct kws_phrase, name);

	return get_size(a) == get_size(b) &&
	       memcmp((const char *)a + first, (const char *)b + first, get_size(a) - first) == 0;
}

const struct kws_phrase *kws_phrase_keep(const struct kws_phrase *phrase)
{
	const size_t size = get_size(phrase);
	struct kws_phrase *kept = (struct kws_phrase *)phrase;

	if (!phrase->keepers) {
		kept = malloc(size);
		if (!kept)
			return NULL;
		memcpy(kept, phrase, size);
	}
	kept->keepers = phrase->keepers + 1;
	return kept;
}

void kws_phrase_release(const struct kws_phrase *phrase)
{
	struct kws_phrase *kept = (struct kws_phrase *)phrase;

	if (kept && --kept->keepers == 0)
		free(kept);
}

double kws_phrase_get_clear_rarity(const struct kws_phrase *phrase,
				   const struct kws_rarity_tables *tables)
{
	const struct kws_pronunciation *way = &phrase->sounds.ways[0];
	const double need = kws_rarity_get_need(tables, phrase->graph.is_foreign, KWS_BLANK,
						way->phonemes, way->count, true);

	return (kws_linear_at(tables->clear, way->count) - need) /
	       kws_linear_at(tables->decade, way->count);
}

bool kws_phrase_sounds_like(const struct kws_phrase *a, const struct kws_phrase *b)
{
	return memcmp(&a->sounds, &b->sounds, sizeof(a->sounds)) == 0;
}
