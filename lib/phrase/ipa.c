// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/ipa.h"

#include <string.h>

#include "util/error.h"
#include "util/text.h"

static const struct sound {
	char language[3], symbols[6], ipa[6];
} sounds[] = {
#include "ipa-table.h"
};

/* A language's own come last in the table. */
static const struct sound *find_longest(const char *ipa, size_t length, const char *language)
{
	const struct sound *longest = NULL;

	for (const struct sound *sound = sounds; sound < sounds + ARRAY_SIZE(sounds); sound++) {
		const size_t size = strlen(sound->ipa);

		if (size > length || memcmp(sound->ipa, ipa, size) != 0)
			continue;
		if (*sound->language != '*' && strcmp(sound->language, language) != 0)
			continue;
		if (!longest || size >= strlen(longest->ipa))
			longest = sound;
	}
	return longest;
}

static bool is_mark(uint32_t code)
{
	const bool is_glottal_stop = code == 0x294, is_link = code == 0x203f;
	const bool modifies = code >= 0x2b0 && code <= 0x36f;

	return is_glottal_stop || is_link || modifies || (code < 0x80 && strchr("'-.:/", code));
}

static int append(struct kws_pronunciation *way, const char *symbols, struct kws_error *error)
{
	struct kws_pronunciation more = { 0 };

	kws_pronunciation_parse(&more, symbols, NULL);
	if (way->count && way->phonemes[way->count - 1] == more.phonemes[0])
		way->count--;
	return kws_pronunciation_append(way, &more, error);
}

int kws_ipa_read(struct kws_pronunciation *way, const char *ipa, size_t length,
		 const char *language, bool lenient, struct kws_error *error)
{
	const char *const end = ipa + length;
	int r = 0;

	while (ipa < end && r == 0) {
		const struct sound *sound = find_longest(ipa, end - ipa, language);
		const char *const letter = ipa;

		if (sound) {
			r = append(way, sound->symbols, error);
			ipa += strlen(sound->ipa);
		} else if (!is_mark(kws_text_take_character(&ipa)) && !lenient) {
			r = kws_fail(error, EINVAL, "'%.*s' is no sound of IPA that kwsd knows",
				     (int)(ipa - letter), letter);
		}
	}
	return r;
}
