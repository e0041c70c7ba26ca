// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/phrase.h"

#include <stdio.h>
#include <string.h>

#include "phrase/lexicon.h"
#include "phrase/opposites.h"
#include "phrase/words.h"
#include "util/error.h"
#include "util/text.h"

/* A phrase of one phoneme would match almost any sentence. */
#define FEWEST_PHONEMES 2

static int refuse(const char *text, int r, struct kws_error *error)
{
	char shown[KWS_MAX_PHRASE_BYTES + 1];

	kws_error_prefix(error, "the phrase '%s'", kws_text_escape(shown, sizeof(shown), text));
	return r;
}

int kws_phrase_parse_name(char name[KWS_MAX_PHRASE_BYTES + 1], const char *text,
			  struct kws_error *error)
{
	const char *first = text + strspn(text, " \t\r\n");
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

/* Follow each way so far with each of a word's. Only the usual ones have to fit. */
static int continue_with(struct kws_pronunciations *sounds, const struct kws_pronunciations *word,
			 struct kws_error *error)
{
	struct kws_pronunciations joined = { 0 };

	for (unsigned int i = 0; i < word->count; i++) {
		for (unsigned int j = 0; j < MAX(sounds->count, 1); j++) {
			struct kws_pronunciation way = sounds->ways[j];
			int r = kws_pronunciation_append(&way, &word->ways[i], error);

			if (r == 0)
				kws_pronunciations_add(&joined, &way);
			else if (!joined.count)
				return r;
		}
	}
	*sounds = joined;
	return 0;
}

/* Add slower variants: "Amelia" can be said with three syllables or with four. */
static void add_slow_ways(struct kws_pronunciations *ways)
{
	for (unsigned int i = 0, count = ways->count; i < count; i++) {
		struct kws_pronunciation way = ways->ways[i];

		for (unsigned int at = 1; at + 1 < way.count; at++) {
			uint8_t before = way.phonemes[at - 1];

			if ((before == KWS_L || before == KWS_N) && way.phonemes[at] == KWS_Y &&
			    way.phonemes[at + 1] == KWS_AH)
				way.phonemes[at] = KWS_IY;
		}
		kws_pronunciations_add(ways, &way);
	}
}

/* Add the ways to say one reading of a word, which may be several words itself. */
static int add_reading(struct kws_pronunciations *all, char *reading, struct kws_error *error)
{
	struct kws_pronunciations sounds = { 0 };
	const char *word;
	int r = 0;

	while (r == 0 && (word = strsep(&reading, "_"))) {
		struct kws_pronunciations ways = { 0 };

		r = kws_lexicon_look_up(word, &ways, error);
		if (r == 0 && !ways.count)
			r = kws_fail(error, EINVAL,
				     "no sound is known for '%s'; give it, as in PHRASE=HH EY",
				     word);
		add_slow_ways(&ways);
		r = r ?: continue_with(&sounds, &ways, error);
	}
	for (unsigned int i = 0; i < sounds.count; i++)
		kws_pronunciations_add(all, &sounds.ways[i]);
	return r;
}

/* Cuts up @words, which are as kws_words_split() gives them. */
static int pronounce_words(struct kws_pronunciations *sounds, char *words, struct kws_error *error)
{
	char *readings;
	int r = 0;

	while (r == 0 && (readings = strsep(&words, " "))) {
		struct kws_pronunciations ways = { 0 };

		if (!*readings)
			continue;
		r = add_reading(&ways, strsep(&readings, "|"), error);
		/* Only the usual reading has to fit. */
		while (r == 0 && readings)
			add_reading(&ways, strsep(&readings, "|"), NULL);
		r = r ?: continue_with(sounds, &ways, error);
	}
	return r == 0 && !sounds->count ? kws_fail(error, EINVAL, "it has no word to say") : r;
}

static int pronounce(struct kws_pronunciations *sounds, const char *name, struct kws_error *error)
{
	struct kws_error failure;
	CLEANUP(free) char *words = kws_words_split(name, &failure);

	return words ? pronounce_words(sounds, words, error) :
		       kws_fail(error, failure.code, "%s", failure.message);
}

/* Pronounce @phrase's name with each word in turn changed to its opposite. */
static int add_opposites(struct kws_phrase *phrase, struct kws_error *error)
{
	struct kws_error failure = { 0 };
	CLEANUP(free) char *words = kws_words_split(phrase->name, &failure);

	for (const char *at = words; at && *at && failure.code != ENOMEM; at += *at == ' ') {
		const char *word = at, *opposite;
		struct kws_pronunciations sounds = { 0 };
		char *changed;

		at += strcspn(at, " ");
		opposite = kws_get_opposite_word(word, at - word);
		if (!opposite)
			continue;
		if (asprintf(&changed, "%.*s%s%s", (int)(word - words), words, opposite, at) < 0)
			return kws_fail(error, ENOMEM, "%m");
		if (pronounce_words(&sounds, changed, &failure) < 0)
			sounds.count = 0;
		free(changed);
		/* Leave room for the opposite of a second word. */
		for (unsigned int i = 0; i < MIN(sounds.count, KWS_MAX_PRONUNCIATIONS / 2); i++)
			kws_pronunciations_add(&phrase->opposites, &sounds.ways[i]);
	}
	/* A name that comes with its sounds need not be English. */
	return failure.code == ENOMEM ? kws_fail(error, ENOMEM, "%s", failure.message) : 0;
}

int kws_phrase_parse(struct kws_phrase *phrase, const char *text, struct kws_error *error)
{
	const char *given = strchr(text, '=');
	int r;

	*phrase = (struct kws_phrase){ 0 };
	r = kws_phrase_parse_name(phrase->name, text, error);
	if (r < 0)
		return r;
	r = given ? read_phonemes(&phrase->sounds, given + 1, error) :
		    pronounce(&phrase->sounds, phrase->name, error);
	for (unsigned int i = 0; i < phrase->sounds.count && r == 0; i++) {
		if (phrase->sounds.ways[i].count < FEWEST_PHONEMES)
			r = kws_fail(error, EINVAL, "it is too short: one sound is in all talk");
	}
	r = r ?: add_opposites(phrase, error);
	return r < 0 ? refuse(phrase->name, r, error) : 0;
}

bool kws_phrase_sounds_like(const struct kws_phrase *a, const struct kws_phrase *b)
{
	return memcmp(&a->sounds, &b->sounds, sizeof(a->sounds)) == 0;
}
