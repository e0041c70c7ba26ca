// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/readings.h"

#include <stdio.h>
#include <string.h>

#include "phrase/alike.h"
#include "phrase/opposites.h"
#include "util/macros.h"

#define MOST_TWINS 4

/* What finds no room is left out. */
static void add(char readings[KWS_MAX_READINGS_SIZE], const char *text)
{
	const size_t used = strlen(readings), room = KWS_MAX_READINGS_SIZE - used;

	if ((size_t)snprintf(readings + used, room, "\n%s", text) >= room)
		readings[used] = '\0';
}

static void add_opposites(char readings[KWS_MAX_READINGS_SIZE], const struct kws_phrase *phrase)
{
	char text[KWS_MAX_READINGS_SIZE];
	const char *next = phrase->words;

	while (kws_write_next_opposite(text, sizeof(text), phrase->language, phrase->words, &next))
		add(readings, text);
}

/* The nearest of the other phrases that @phrase may be taken for. */
static void add_twins(char readings[KWS_MAX_READINGS_SIZE], const struct kws_phrase *phrase,
		      const struct kws_keywords *keywords)
{
	struct twin {
		const char *words;
		unsigned int distance;
	} twins[MOST_TWINS + 1];
	unsigned int count = 0;

	for (unsigned int i = 0; i < keywords->count; i++) {
		const struct kws_phrase *other = keywords->entries[i]->phrase;
		unsigned int distance = other ? kws_phrases_get_distance(phrase, other) : 0;
		unsigned int at = count;

		if (!distance || 2 * distance > phrase->sounds.ways[0].count)
			continue;
		for (; at && twins[at - 1].distance > distance; at--)
			twins[at] = twins[at - 1];
		twins[at] = (struct twin){ other->words, distance };
		count = MIN(count + 1, MOST_TWINS);
	}
	for (unsigned int i = 0; i < count; i++)
		add(readings, twins[i].words);
}

void kws_readings_list(char readings[KWS_MAX_READINGS_SIZE], const struct kws_keyword *keyword,
		       const struct kws_keywords *keywords)
{
	const struct kws_phrase *phrase = keyword->phrase;

	snprintf(readings, KWS_MAX_READINGS_SIZE, "%s", phrase ? phrase->words : keyword->name);
	if (!phrase)
		return;
	add_opposites(readings, phrase);
	add_twins(readings, phrase, keywords);
}
