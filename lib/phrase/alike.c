// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/alike.h"

#include <string.h>

#include "util/macros.h"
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

unsigned int kws_phrases_get_distance(const struct kws_phrase *a, const struct kws_phrase *b)
{
	const struct kws_pronunciation *from = &a->sounds.ways[0], *to = &b->sounds.ways[0];
	uint8_t costs[KWS_MAX_PHONEMES + 1] = { 0 };

	if (kws_phrases_are_alike(a, b))
		return 0;
	for (unsigned int j = 0; j <= to->count; j++)
		costs[j] = j;
	for (unsigned int i = 0; i < from->count; i++) {
		unsigned int diagonal = costs[0]++;

		for (unsigned int j = 0; j < to->count; j++) {
			unsigned int changed = diagonal + (from->phonemes[i] != to->phonemes[j]);

			diagonal = costs[j + 1];
			costs[j + 1] = MIN(changed, MIN(costs[j], diagonal) + 1U);
		}
	}
	return costs[to->count];
}

bool kws_texts_are_alike(const char *a, const char *b)
{
	struct kws_phrase first, second;

	if (kws_text_same_name(a, b))
		return true;
	return kws_phrase_parse(&first, a, NULL) == 0 && kws_phrase_parse(&second, b, NULL) == 0 &&
	       kws_phrases_are_alike(&first, &second);
}
