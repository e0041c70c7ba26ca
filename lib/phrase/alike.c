// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/alike.h"

#include <string.h>

#include "util/text.h"

static bool has_way(const struct kws_pronunciations *sounds, const struct kws_pronunciation *way)
{
	for (unsigned int i = 0; i < sounds->count; i++) {
		if (sounds->ways[i].count == way->count &&
		    memcmp(sounds->ways[i].phonemes, way->phonemes, way->count) == 0)
			return true;
	}
	return false;
}

bool kws_phrases_are_alike(const struct kws_phrase *a, const struct kws_phrase *b)
{
	for (unsigned int i = 0; i < a->sounds.count; i++) {
		if (has_way(&b->sounds, &a->sounds.ways[i]))
			return true;
	}
	return false;
}

bool kws_texts_are_alike(const char *a, const char *b)
{
	struct kws_phrase first, second;

	if (kws_text_same_name(a, b))
		return true;
	return kws_phrase_parse(&first, a, NULL) == 0 && kws_phrase_parse(&second, b, NULL) == 0 &&
	       kws_phrases_are_alike(&first, &second);
}
