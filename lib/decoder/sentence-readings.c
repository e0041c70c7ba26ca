// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Traces the best paths of a sentence search back, and makes readings of them. */
#include <string.h>

#include "decoder/sentence-paths.h"
#include "decoder/sentence-search.h"
#include "util/macros.h"
#include "util/text.h"

/* What a word that was said may well cost. */
#define USUAL_A_PHONEME NATS(2.5)
#define USUAL_A_FRAME NATS(1.5)

/* In frames, between a skip word and its sentence. */
#define LONGEST_GAP 8

/* For a @word and the pause before it, or with NULL for sound at an end. */
static void note_cost(struct kws_reading *reading, int cost, const struct arrival *word)
{
	if (!word) {
		reading->stray = MAX(reading->stray, cost);
		return;
	}
	cost -= word->phonemes * USUAL_A_PHONEME;
	cost -= (word->step.last + 1 - word->step.first) * USUAL_A_FRAME;
	reading->misfit = MAX(reading->misfit, cost);
	reading->phonemes += word->phonemes;
}

/* A noise before a sentence is often taken for a skip word, which a pause then gives away. */
static void drop_early_skip_word(const struct kws_sentences *grammar, struct kws_reading *reading)
{
	struct kws_route *route = &reading->route;
	struct kws_step *const end = route->steps + route->count, *own = route->steps, *word;

	while (own < end && grammar->links[own->link].to <= grammar->opening_node)
		own++;
	for (word = own; word < end && !grammar->links[word->link].word;)
		word++;
	if (own == route->steps || word == end || word->first - own[-1].last <= LONGEST_GAP)
		return;
	reading->first = word->first;
	route->count = end - own;
	memmove(route->steps, own, route->count * sizeof(*own));
}

/* Follow the best path back from the end, but take @detour at the junction that has it. */
static void trace(const struct kws_sentence_search *self, const struct junction *junction,
		  const struct arrival *detour, struct kws_reading *reading)
{
	struct kws_step backwards[KWS_MAX_STEPS];
	unsigned int count = 0;
	/* The word that was traced last, and the score at its end. */
	const struct arrival *word = NULL;
	int later = junction->arrivals[0].score;

	*reading = (struct kws_reading){ .score = later };
	for (;;) {
		const struct arrival *arrival = junction->arrivals;
		const struct kws_link *link;

		if (detour > arrival && detour < arrival + MOST_ARRIVALS) {
			reading->score += detour->score - arrival->score;
			later += detour->score - arrival->score;
			arrival = detour;
		}
		if (arrival->junction == NONE)
			break;
		if (arrival->phonemes) {
			note_cost(reading, arrival->on_arriving - later, word);
			later = arrival->on_arriving;
			word = arrival;
		}
		link = &self->grammar->links[arrival->step.link];
		if (link->word)
			reading->first = arrival->step.first;
		reading->is_rival |= link->is_rival;
		if (link->word || link->mark)
			backwards[count++] = arrival->step;
		junction = &self->junctions[arrival->junction];
	}
	note_cost(reading, self->unbegun[reading->first] - later, word);
	note_cost(reading, -self->unbegun[reading->first], NULL);
	while (count)
		reading->route.steps[reading->route.count++] = backwards[--count];
	drop_early_skip_word(self->grammar, reading);
}

static uint32_t get_meaning(const struct kws_sentences *grammar, const struct kws_route *route)
{
	uint32_t meaning = 0;

	for (unsigned int i = 0; i < route->count; i++)
		meaning += grammar->links[route->steps[i].link].meaning;
	return meaning;
}

static bool are_same(const struct kws_sentences *grammar, const struct kws_route *a,
		     const struct kws_route *b)
{
	char words[2][KWS_SENTENCE_SIZE];

	kws_route_write(words[0], grammar, a, 0, a->count);
	kws_route_write(words[1], grammar, b, 0, b->count);
	return get_meaning(grammar, a) == get_meaning(grammar, b) ||
	       kws_text_same_name(words[0], words[1]);
}

/* Returns the new count. A sentence with the words of a rival takes its place. */
static unsigned int insert(const struct kws_sentences *grammar, struct kws_reading *readings,
			   unsigned int count, struct kws_reading *reading)
{
	unsigned int at = 0;

	while (at < count && !are_same(grammar, &readings[at].route, &reading->route))
		at++;
	if (at == count && count < KWS_MAX_READINGS) {
		count++;
	} else if (at < count && readings[at].is_rival != reading->is_rival) {
		if (reading->is_rival)
			return count;
		reading->score = MAX(reading->score, readings[at].score);
	} else {
		at = MIN(at, count - 1);
		if (readings[at].score >= reading->score)
			return count;
	}
	for (; at && readings[at - 1].score < reading->score; at--)
		readings[at] = readings[at - 1];
	readings[at] = *reading;
	return count;
}

unsigned int kws_sentence_search_list(const struct kws_sentence_search *self,
				      struct kws_reading readings[KWS_MAX_READINGS])
{
	const struct junction *last = &self->nodes[self->grammar->node_count - 1].now, *at = last;
	struct kws_reading reading;
	unsigned int count = 1;

	if (!last->count)
		return 0;
	trace(self, last, last->arrivals, readings);
	for (; at->arrivals->junction != NONE; at = &self->junctions[at->arrivals->junction]) {
		for (unsigned int i = 1; i < at->count; i++) {
			trace(self, last, &at->arrivals[i], &reading);
			count = insert(self->grammar, readings, count, &reading);
		}
	}
	return count;
}
