// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/commas.h"

#include <string.h>

#include "phrase/phrase.h"
#include "util/error.h"
#include "util/text.h"

#define DIGITS "0123456789"

/* Whether the first @length bytes of @text are one of @words, which end with NULL. */
static bool is_one_of(const char *text, size_t length, const char *const *words)
{
	char word[KWS_MAX_PHRASE_BYTES + 1] = "";

	memcpy(word, text, length);
	while (*words && !kws_text_same_name(word, *words))
		words++;
	return *words;
}

/* As "Jarvis, lights on!": one word set apart, in a text that is punctuated as a sentence. */
static bool is_address(const char *name, const char *comma, const char *after)
{
	return strchr(".!?", name[strlen(name) - 1]) && strchr(name, ',') == strrchr(name, ',') &&
	       (!memchr(name, ' ', comma - name) || !strchr(after, ' '));
}

static bool belongs_to_phrase(const char *name, const char *comma)
{
	static const char *const openings[] = { "hello", "hey",	   "hi", "oh", "ok",
						"okay",	 "please", "yo", NULL };
	static const char *const courtesies[] = { "please", "thank", "thanks", NULL };
	const char *after = comma + 1 + strspn(comma + 1, " ");

	if (comma == name || !*after)
		return true;
	if (strchr(DIGITS, comma[-1]) && strspn(comma + 1, DIGITS) == 3)
		return true;
	return is_one_of(name, comma - name, openings) ||
	       is_one_of(after, strcspn(after, " ,.!?"), courtesies) ||
	       is_address(name, comma, after);
}

int kws_phrase_check_commas(const char *text, struct kws_error *error)
{
	char name[KWS_MAX_PHRASE_BYTES + 1];
	int r = kws_phrase_parse_name(name, text, error);

	if (r < 0)
		return r;
	for (const char *comma = name; (comma = strchr(comma, ',')); comma++) {
		if (!belongs_to_phrase(name, comma))
			return kws_fail(
				error, EINVAL,
				"'%s' looks like a list; give each phrase by itself, or leave out the comma if it is one phrase",
				name);
	}
	return 0;
}
