// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/pronounce.h"

#include <string.h>

#include "phrase/espeak.h"
#include "phrase/ipa.h"
#include "phrase/lexicon.h"
#include "phrase/opposites.h"
#include "util/error.h"

/* The stretch of a graph that some text fills. */
struct span {
	struct kws_word_graph *graph;
	unsigned int from, to;
};

/* Puts @text into @span, and adds the ways to say it to @ways. */
typedef int add_fn(struct span span, struct kws_pronunciations *ways, char *text,
		   struct kws_error *error);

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

static bool add_arc(struct span span, enum kws_arc_kind kind, const struct kws_pronunciation *way)
{
	return kws_word_graph_add_arc(span.graph, span.from, span.to, kind, way->phonemes,
				      way->count);
}

static void add_spare_arc(struct span span, enum kws_arc_kind kind,
			  const struct kws_pronunciation *way)
{
	const struct kws_word_graph_size before = span.graph->size;

	if (add_arc(span, kind, way) && kws_word_graph_is_crowded(span.graph))
		span.graph->size = before;
}

static int add_word(struct span span, struct kws_pronunciations *ways, char *word,
		    struct kws_error *error)
{
	char opposite[KWS_OPPOSITE_SIZE];
	struct kws_pronunciations rivals = { 0 };
	int r = kws_lexicon_look_up(word, ways, error);

	if (r == 0 && kws_write_opposite_word(opposite, kws_english, word, strlen(word)))
		r = kws_lexicon_look_up(opposite, &rivals, error);
	if (r < 0)
		return r;
	if (!ways->count)
		return kws_fail(error, EINVAL,
				"no sound is known for '%s'; give it, as in PHRASE=HH EY", word);
	if (!add_arc(span, KWS_ARC_WORD, &ways->ways[0]))
		return kws_fail(error, E2BIG, "it is longer than the limit of %d phonemes",
				KWS_MAX_PHONEMES);

	add_slow_ways(ways);
	for (unsigned int i = 1; i < ways->count; i++)
		add_spare_arc(span, KWS_ARC_WORD, &ways->ways[i]);
	for (unsigned int i = 0; i < rivals.count; i++)
		add_spare_arc(span, KWS_ARC_RIVAL, &rivals.ways[i]);
	return 0;
}

/* The parts of @text, with @separator between them, are said one after another. */
static int add_in_a_row(struct span span, struct kws_pronunciations *ways, char *text,
			const char *separator, add_fn *add_part, struct kws_error *error)
{
	struct span next = { span.graph, .to = span.from };
	struct kws_pronunciations so_far = { 0 };

	while (text) {
		struct kws_pronunciations part_ways = { 0 };
		char *part = strsep(&text, separator);
		int r;

		next.from = next.to;
		next.to = text ? kws_word_graph_add_node(span.graph) : span.to;
		r = add_part(next, &part_ways, part, error);
		if (r == 0)
			r = continue_with(&so_far, &part_ways, error);
		if (r < 0)
			return r;
	}
	for (unsigned int i = 0; i < so_far.count; i++)
		kws_pronunciations_add(ways, &so_far.ways[i]);
	return 0;
}

/* Any one of the @readings is said. The first that fits is the usual one. */
static int add_readings(struct span span, struct kws_pronunciations *ways, char *readings,
			add_fn *add_part, struct kws_error *error)
{
	int r = 0;

	while (readings && r != -ENOMEM) {
		const struct kws_word_graph_size before = span.graph->size;
		struct kws_pronunciations more = *ways;

		r = add_in_a_row(span, &more, strsep(&readings, "|"), "_", add_part, error);
		if (r < 0 || (ways->count && kws_word_graph_is_crowded(span.graph)))
			span.graph->size = before;
		else
			*ways = more;
	}
	return ways->count && r != -ENOMEM ? 0 : r;
}

static int add_word_or_number(struct span span, struct kws_pronunciations *ways, char *word,
			      struct kws_error *error)
{
	char readings[KWS_MAX_NUMBER_BYTES];
	int r;

	if (*word < '0' || *word > '9')
		return add_word(span, ways, word, error);
	r = kws_lexicon_read_number(word, readings, error);
	return r < 0 ? r : add_readings(span, ways, readings, add_word, error);
}

static int add_written_word(struct span span, struct kws_pronunciations *ways, char *readings,
			    struct kws_error *error)
{
	return add_readings(span, ways, readings, add_word_or_number, error);
}

int kws_pronounce(struct kws_word_graph *graph, struct kws_pronunciations *sounds, char *words,
		  struct kws_error *error)
{
	const struct span whole = { graph, KWS_START_NODE, KWS_END_NODE };

	if (!*words)
		return kws_fail(error, EINVAL, "it has no word to say");
	return add_in_a_row(whole, sounds, words, " ", add_written_word, error);
}

int kws_pronounce_ipa(struct kws_word_graph *graph, struct kws_pronunciations *sounds,
		      const char *ipa, const char *language, bool lenient, struct kws_error *error)
{
	const struct kws_word_graph_size before = graph->size;
	const unsigned int ways_before = sounds->count;
	struct span span = { graph, .to = KWS_START_NODE };
	struct kws_pronunciation whole = { 0 };
	uint8_t ends[KWS_MAX_PHONEMES];
	unsigned int words = 0;

	while (*(ipa += strspn(ipa, " " KWS_CLAUSE_END))) {
		const size_t length = strcspn(ipa, " " KWS_CLAUSE_END);
		int r = kws_ipa_read(&whole, ipa, length, language, lenient, error);

		if (r < 0)
			return r;
		/* A word of one sound runs into the next, and cannot be heard by itself. */
		if (whole.count > (words ? ends[words - 1] : 0) + 1)
			ends[words++] = whole.count;
		ipa += length;
	}
	if (!whole.count)
		return kws_fail(error, EINVAL, "it has no word to say");
	words = MAX(words, 1);
	ends[words - 1] = whole.count;

	kws_pronunciations_add(sounds, &whole);
	for (unsigned int i = 0; i < words && sounds->count > ways_before; i++) {
		const unsigned int first = i ? ends[i - 1] : 0;

		span.from = span.to;
		span.to = i + 1 < words ? kws_word_graph_add_node(graph) : KWS_END_NODE;
		if (!kws_word_graph_add_arc(graph, span.from, span.to, KWS_ARC_WORD,
					    whole.phonemes + first, ends[i] - first)) {
			graph->size = before;
			return kws_fail(error, E2BIG, "its ways have more than %d words in all",
					KWS_MAX_ARCS);
		}
	}
	return 0;
}

static bool are_same(const struct kws_word_graph *graph, unsigned int arc,
		     const struct kws_word_graph *other, unsigned int other_arc)
{
	const struct kws_arc *a = &graph->arcs[arc], *b = &other->arcs[other_arc];

	return a->count == b->count &&
	       memcmp(graph->phonemes + a->first, other->phonemes + b->first, a->count) == 0;
}

void kws_pronounce_add_rival(struct kws_word_graph *graph, unsigned int first, unsigned int last,
			     const struct kws_word_graph *rival)
{
	unsigned int from = 0, to = rival->size.arcs - 1;
	struct kws_pronunciation way = { 0 };

	for (; first < last && from < to && are_same(graph, first, rival, from); first++)
		from++;
	for (; first < last && from < to && are_same(graph, last, rival, to); last--)
		to--;
	way.count = rival->arcs[to].first + rival->arcs[to].count - rival->arcs[from].first;
	memcpy(way.phonemes, rival->phonemes + rival->arcs[from].first, way.count);
	add_spare_arc((struct span){ graph, graph->arcs[first].from, graph->arcs[last].to },
		      KWS_ARC_RIVAL, &way);
}

/* The word of @written that @way has first, or with @backwards last, from @node on; or NULL. */
static const struct kws_arc *find_word(const struct kws_word_graph *written, unsigned int node,
				       const struct kws_pronunciation *way, bool backwards)
{
	for (const struct kws_arc *arc = written->arcs; arc < written->arcs + written->size.arcs;
	     arc++) {
		if ((backwards ? arc->to : arc->from) == node && arc->kind == KWS_ARC_WORD &&
		    arc->count <= way->count &&
		    memcmp(written->phonemes + arc->first,
			   way->phonemes + (backwards ? way->count - arc->count : 0),
			   arc->count) == 0)
			return arc;
	}
	return NULL;
}

/* With its rivals. */
static void copy_word(struct span span, const struct kws_word_graph *written,
		      const struct kws_arc *word)
{
	for (const struct kws_arc *arc = word; arc < written->arcs + written->size.arcs; arc++) {
		if (arc == word ||
		    (arc->from == word->from && arc->to == word->to && arc->kind == KWS_ARC_RIVAL))
			kws_word_graph_add_arc(span.graph, span.from, span.to, arc->kind,
					       written->phonemes + arc->first, arc->count);
	}
}

/* Move the words at one end of @way into @span, as far as they are @written. Both shrink. */
static void take_known_words(struct span *span, struct kws_pronunciation *way,
			     const struct kws_word_graph *written, bool backwards)
{
	const unsigned int far_end = backwards ? KWS_START_NODE : KWS_END_NODE;
	unsigned int node = backwards ? KWS_END_NODE : KWS_START_NODE;
	const struct kws_arc *word;

	while ((word = find_word(written, node, way, backwards))) {
		struct span own = *span;

		/* The sounds go on where the text ends, so they are no word of it. */
		node = backwards ? word->from : word->to;
		if (node == far_end && word->count < way->count)
			return;

		way->count -= word->count;
		if (!backwards)
			memmove(way->phonemes, way->phonemes + word->count, way->count);
		if (way->count && backwards)
			own.from = span->to = kws_word_graph_add_node(span->graph);
		else if (way->count)
			own.to = span->from = kws_word_graph_add_node(span->graph);
		copy_word(own, written, word);
	}
}

void kws_pronounce_as_given(struct kws_word_graph *graph, const struct kws_pronunciations *sounds,
			    const struct kws_word_graph *written)
{
	const struct span whole = { graph, KWS_START_NODE, KWS_END_NODE };

	for (unsigned int i = 0; i < sounds->count; i++) {
		const struct kws_word_graph_size before = graph->size;
		const unsigned int kept = (sounds->count - i) * KWS_MAX_PHONEMES;
		struct kws_pronunciation rest = sounds->ways[i];
		struct span span = whole;

		take_known_words(&span, &rest, written, false);
		take_known_words(&span, &rest, written, true);
		if (rest.count)
			add_arc(span, KWS_ARC_WORDS, &rest);

		/* Each way must find room, if only as one arc. */
		if (graph->size.arcs + sounds->count - i > KWS_MAX_ARCS ||
		    graph->size.phonemes + kept > KWS_MAX_ARC_PHONEMES) {
			graph->size = before;
			add_arc(whole, KWS_ARC_WORDS, &sounds->ways[i]);
		}
	}
}
