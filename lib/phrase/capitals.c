// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/capitals.h"

#include <string.h>

#include "phrase/names.h"
#include "util/error.h"
#include "util/text.h"

/* A longer word in capitals is spelt only if the lexicon finds that it cannot be said. */
#define LONGEST_SPELT 3
/* A letter may gain a space, and come again in a second reading with a separator. */
#define MOST_BYTES_A_LETTER 4

/* In "turn it OFF", capitals are for stress. */
static const char stressed_words[][LONGEST_SPELT + 1] = {
	"all", "and", "go", "hey", "hi",  "in",	 "my", "no",  "not", "now",
	"off", "ok",  "on", "one", "out", "the", "to", "two", "up",  "yes",
};

/* No English word ends so, which lets "firetv" be parted without its capitals. */
static const char spelt_endings[][4] = { "gpt", "tv" };

static size_t count_capitals(const char *text)
{
	return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static size_t count_small_letters(const char *text)
{
	return strspn(text, "abcdefghijklmnopqrstuvwxyz");
}

/* Whether a part begins at @at, as "GPT" does in "ChatGPT" and "Room" in "TVRoom". */
static bool begins_part(const char *part, const char *at)
{
	size_t before = at - part;

	if (!count_capitals(at) || at[-1] == '\'' || (before == 2 && strncmp(part, "Mc", 2) == 0))
		return false;
	if (!count_capitals(at - 1))
		return true;
	/* "LEDs" and "NASA's" have endings, and "HEy" is a slip of the finger. */
	return before > 1 && count_small_letters(at + 1) > 1;
}

static size_t measure_part(const char *word)
{
	size_t length = 1;

	while (word[length] && !begins_part(word, word + length))
		length++;
	return length;
}

static size_t measure_stem(const char *part)
{
	size_t length = strlen(part);

	for (size_t i = 0; i < ARRAY_SIZE(spelt_endings); i++) {
		size_t ending = strlen(spelt_endings[i]);

		if (length > ending + LONGEST_SPELT && !strchr(part, '\'') &&
		    kws_text_same_name(part + length - ending, spelt_endings[i]))
			return length - ending;
	}
	return length;
}

static bool may_be_spelt(const char *part)
{
	size_t length = strlen(part);

	/* The lexicon itself spells what has no vowel. */
	if (length < 2 || length > LONGEST_SPELT || count_capitals(part) < length ||
	    !strpbrk(part, "AEIOUY"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(stressed_words); i++) {
		if (kws_text_same_name(part, stressed_words[i]))
			return false;
	}
	return true;
}

static char *write_small(char *end, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		*end++ = kws_text_lower(text[i]);
	return end;
}

static char *write_part(char *end, const char *part, bool is_shouted)
{
	size_t length = strlen(part), stem = measure_stem(part);

	end = write_small(end, part, stem);
	if (stem < length) {
		*end++ = ' ';
		return write_small(end, part + stem, length - stem);
	}
	for (size_t i = 0; !is_shouted && may_be_spelt(part) && i < length; i++) {
		*end++ = i ? '_' : '|';
		*end++ = kws_text_lower(part[i]);
	}
	return end;
}

/* Cuts up @word. */
static char *write_word(char *end, char *word, bool is_shouted)
{
	bool is_letters = count_capitals(word) || count_small_letters(word);

	if (!is_letters || strpbrk(word, "|_") || kws_names_find(word))
		return write_small(end, word, strlen(word));

	while (*word) {
		char *next = word + measure_part(word), first = *next;

		*next = '\0';
		end = write_part(end, word, is_shouted);
		*next = first;
		if (first)
			*end++ = ' ';
		word = next;
	}
	return end;
}

char *kws_capitals_read(const char *words, bool is_shouted, struct kws_error *error)
{
	CLEANUP(free) char *copy = kws_alloc(strlen(words) + 1, 1, error);
	char *plain = copy ? kws_alloc(strlen(words) + 1, MOST_BYTES_A_LETTER, error) : NULL;
	char *end = plain, *rest = copy;

	if (!plain)
		return NULL;
	memcpy(copy, words, strlen(words) + 1);
	while (rest) {
		end = write_word(end, strsep(&rest, " "), is_shouted);
		if (rest)
			*end++ = ' ';
	}
	return plain;
}
