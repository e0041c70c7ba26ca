// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "sentence/meaning.h"

#include <string.h>

char *kws_route_write(char *text, const struct kws_sentences *grammar,
		      const struct kws_route *route, unsigned int first, unsigned int end)
{
	char *at = text;

	*at = '\0';
	for (unsigned int i = first; i < end; i++) {
		const unsigned int word = grammar->links[route->steps[i].link].word;

		if (word)
			at = stpcpy(stpcpy(at, at > text ? " " : ""), grammar->words[word].text);
	}
	return at;
}

static void set_slot(struct kws_meaning *meaning, struct kws_slot slot, bool replaces)
{
	unsigned int at = 0;

	while (at < meaning->slot_count && strcmp(meaning->slots[at].name, slot.name) != 0)
		at++;
	if (at == meaning->slot_count)
		meaning->slots[meaning->slot_count++] = slot;
	else if (replaces)
		meaning->slots[at] = slot;
}

void kws_route_get_meaning(const struct kws_sentences *grammar, const struct kws_route *route,
			   struct kws_meaning *meaning)
{
	char *spoken = meaning->spoken;
	unsigned int opening = 0;

	kws_route_write(meaning->words, grammar, route, 0, route->count);
	meaning->intent = NULL;
	meaning->slot_count = 0;
	for (unsigned int i = 0; i < route->count; i++) {
		struct kws_mark mark = grammar->marks[grammar->links[route->steps[i].link].mark];

		if (mark.kind == KWS_MARK_SPOKEN_SLOT) {
			mark.slot.text = spoken;
			spoken = kws_route_write(spoken, grammar, route, opening, i + 1) + 1;
		}
		if (mark.kind == KWS_MARK_OPENING)
			opening = i;
		else if (mark.kind == KWS_MARK_INTENT)
			meaning->intent = mark.slot.name;
		else if (mark.slot.name)
			set_slot(meaning, mark.slot, mark.kind != KWS_MARK_FIXED_SLOT);
	}
}
