// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/words.h"

#include <stdio.h>
#include <string.h>

#include "phrase/capitals.h"
#include "phrase/notation.h"
#include "util/error.h"
#include "util/text.h"

/* The plain letter of each character from U+00C0 to U+017F. A '?' has none. */
#define FIRST_ACCENTED 0xc0
static const char unaccented[] = "AAAAAAACEEEEIIIIDNOOOOO?OUUUUY?saaaaaaaceeeeiiiidnooooo?ouuuuy?y"
				 "AaAaAaCcCcCcCcDdDdEeEeEeEeEeGgGgGgGgHhHhIiIiIiIiIi??JjKkkLlLlLlL"
				 "lLlNnNnNnnNnOoOoOoEeRrRrRrSsSsSsSsTtTtTtUuUuUuUuUuUuWwYyYZzZzZzs";

#define MINUS_SIGN 0x2212
#define LONGEST_SIGN sizeof(" percent ")
static const struct {
	uint32_t code;
	char word[LONGEST_SIGN];
} signs[] = {
	{ '&', " and " },      { '+', " plus " },    { '%', " percent " }, { '@', " at " },
	{ 0xb0, " degrees " }, { '$', " dollars " }, { 0xa3, " pounds " }, { 0x20ac, " euros " },
};

static bool is_digit(uint32_t code)
{
	return code >= '0' && code <= '9';
}

static bool is_letter(uint32_t code)
{
	return (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z');
}

/* A letter, a digit, an apostrophe or a space; 0 for what leaves no trace, and '?' for the rest. */
static char simplify(uint32_t code)
{
	if (is_letter(code) || is_digit(code))
		return code;
	if (code == '\'' || code == '`' || code == 0xb4 || code == 0x2018 || code == 0x2019)
		return '\'';
	/* A soft hyphen, an accent that is typed apart, and a byte order mark. */
	if (code == 0xad || (code >= 0x300 && code <= 0x36f) || code == 0xfeff)
		return 0;
	if (code < FIRST_ACCENTED || (code >= 0x2000 && code <= 0x206f))
		return ' ';
	return code - FIRST_ACCENTED < strlen(unaccented) ? unaccented[code - FIRST_ACCENTED] : '?';
}

/* What a sign is read as, given its neighbours; NULL if it is not read. */
static const char *read_sign(uint32_t code, char before, const char *after)
{
	if (before == ' ' && (code == '-' || code == MINUS_SIGN) && is_digit(*after))
		return " minus ";
	if (code == '#' && is_digit(*after))
		return " number ";
	if (is_digit(before) && code == '.' && is_digit(*after))
		return " point ";
	if (is_digit(before) && code == ',' && strspn(after, "0123456789") == 3)
		return "";
	/* Without a number, as in "$(x)", it is punctuation. */
	if (code == '$' && !is_digit(before) && !is_digit(after[*after == ' ']) && *after)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (signs[i].code == code)
			return signs[i].word;
	}
	return NULL;
}

static bool ends_ordinal(const char *text)
{
	static const char endings[][3] = { "st", "nd", "rd", "th" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (kws_text_lower(text[0]) == endings[i][0] &&
		    kws_text_lower(text[1]) == endings[i][1])
			return !is_letter(simplify(text[2]));
	}
	return false;
}

/* Returns whether there was one. None starts in the middle of a number or a word. */
static bool take_notation(const char **text, char before, char **end)
{
	char readings[KWS_MAX_READINGS_BYTES];
	bool goes_on = (is_digit(before) && is_digit(**text)) ||
		       ((is_letter(before) || before == '\'') && is_letter(**text));
	size_t length = goes_on ? 0 : kws_notation_read(*text, readings);

	if (length)
		*end += sprintf(*end, "%s%s ", before == ' ' ? "" : " ", readings);
	*text += length;
	return length;
}

/* As kws_words_split(), but the letters keep their case. */
static char *split(const char *text, struct kws_error *error)
{
	CLEANUP(free) char *words = kws_alloc(strlen(text) + 1, KWS_MAX_READINGS_BYTES, error);
	char *end = words;
	bool in_fraction = false;

	while (words && *text) {
		const char *character = text, *sign;
		char before = end > words ? end[-1] : ' ', plain;
		uint32_t code;

		if (take_notation(&text, before, &end))
			continue;
		code = kws_text_take_character(&text);
		plain = simplify(code);
		sign = read_sign(code, before, text);
		in_fraction = code == '.' ? !!sign : in_fraction && is_digit(code);
		if (sign) {
			end = stpcpy(end, sign + (*sign && before == ' '));
			continue;
		}
		if (plain == '?') {
			kws_error_set(
				error, EINVAL,
				"'%.*s' is no English letter; say the word to 'kwsctl teach', or give its sounds, as in PHRASE=HH EY",
				(int)(text - character), character);
			return NULL;
		}
		if (plain == '\'' && !(is_letter(before) && is_letter(simplify(*text))))
			plain = ' ';
		/* The digits after a point are said one by one. */
		if ((is_letter(before) && is_digit(plain)) || (is_digit(before) && in_fraction) ||
		    (is_digit(before) && is_letter(plain) && !ends_ordinal(character)))
			*end++ = ' ';
		if (plain && (plain != ' ' || before != ' '))
			*end++ = plain;
	}
	if (end > words && end[-1] == ' ')
		end[-1] = '\0';
	return TAKE(words);
}

char *kws_words_split(const char *text, struct kws_error *error)
{
	CLEANUP(free) char *words = split(text, error);
	bool has_small_letter = strpbrk(text, "abcdefghijklmnopqrstuvwxyz");

	if (!words)
		return NULL;
	return kws_capitals_read(words, !has_small_letter && strchr(words, ' '), error);
}

void kws_words_join_accents(char *out, const char *text)
{
	static const struct {
		const char *accent, *letters, *joined;
	} accents[] = {
		{ "\u0300", "aeiouAEIOU", "àèìòùÀÈÌÒÙ" }, { "\u0301", "aeiouAEIOU", "áéíóúÁÉÍÓÚ" },
		{ "\u0302", "aeiouAEIOU", "âêîôûÂÊÎÔÛ" }, { "\u0308", "aeiouAEIOU", "äëïöüÄËÏÖÜ" },
		{ "\u0303", "anoANO", "ãñõÃÑÕ" },	  { "\u0327", "cC", "çÇ" },
	};

	/* An accent has two bytes, and so has a letter with one. */
	while (*text) {
		const char *joined = NULL;

		for (size_t i = 0; i < ARRAY_SIZE(accents); i++) {
			const char *letter = strchr(accents[i].letters, *text);

			if (letter && strncmp(text + 1, accents[i].accent, 2) == 0)
				joined = accents[i].joined + 2 * (letter - accents[i].letters);
		}
		out = joined ? mempcpy(out, joined, 2) : mempcpy(out, text, 1);
		text += joined ? 3 : 1;
	}
	*out = '\0';
}
