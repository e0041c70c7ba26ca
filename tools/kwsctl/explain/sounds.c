// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The search keeps no way back through its paths, so a match is aligned again here. This weighs
 * each sound without its neighbours, which is enough to show where a word went wrong.
 */
#include "sounds.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/error.h"

/* A clear sound scores KWS_CLEAR_HALF, so these are probabilities of about 0.14 and 0.007. */
#define CLEAR (2 * KWS_SCORE_OF_A_NAT)
#define AUDIBLE (-KWS_SCORE_OF_A_NAT)
#define MARGIN_FRAMES 2
#define IMPOSSIBLE (INT32_MIN / 2)

/* The best way to be in a state at a frame. States are the graph's phonemes, and then its nodes. */
struct cell {
	int32_t score;
	uint16_t from;
};

static int get_score(const struct kws_evidence *frame, enum kws_symbol symbol)
{
	return MAX(frame->half[2 * symbol - 1], frame->half[2 * (size_t)symbol]);
}

static enum kws_symbol get_likeliest(const struct kws_evidence *frame)
{
	enum kws_symbol best = KWS_BLANK + 1;

	for (int symbol = best + 1; symbol < KWS_SYMBOLS; symbol++)
		best = get_score(frame, symbol) > get_score(frame, best) ? symbol : (int)best;
	return frame->is_speech ? best : KWS_BLANK;
}

bool sounds_next(const struct study *study, struct sound *sound)
{
	do {
		if (sound->end >= study->frame_count)
			return false;
		sound->first = sound->end;
		sound->symbol = get_likeliest(&study->frames[sound->first]);
		while (sound->end < study->frame_count &&
		       get_likeliest(&study->frames[sound->end]) == sound->symbol)
			sound->end++;
	} while (sound->symbol == KWS_BLANK);
	return true;
}

static size_t count_states(const struct kws_word_graph *graph)
{
	return graph->size.phonemes + KWS_FIRST_INNER_NODE + graph->size.inner_nodes;
}

static void offer(struct cell *cell, const struct cell *before, unsigned int from, int gain)
{
	if (before[from].score != IMPOSSIBLE && before[from].score + gain > cell->score)
		*cell = (struct cell){ before[from].score + gain, from };
}

/* Every state that has finished a word at @node, and the pause there. */
static void offer_from_node(const struct kws_word_graph *graph, struct cell *cell,
			    const struct cell *before, unsigned int node, int gain)
{
	offer(cell, before, graph->size.phonemes + node, gain);
	for (const struct kws_arc *arc = graph->arcs; arc < graph->arcs + graph->size.arcs; arc++) {
		if (arc->to == node)
			offer(cell, before, arc->first + arc->count - 1, gain);
	}
}

static void advance(const struct kws_word_graph *graph, const struct kws_evidence *frame,
		    bool rivals, const struct cell *before, struct cell *now)
{
	for (size_t state = 0; state < count_states(graph); state++)
		now[state].score = IMPOSSIBLE;
	for (const struct kws_arc *arc = graph->arcs; arc < graph->arcs + graph->size.arcs; arc++) {
		for (int i = 0; i < arc->count && (rivals || arc->kind != KWS_ARC_RIVAL); i++) {
			const unsigned int state = arc->first + i;
			const int gain = get_score(frame, graph->phonemes[state]);

			offer(&now[state], before, state, MAX(gain, frame->pause - CLEAR));
			if (i)
				offer(&now[state], before, state - 1, gain);
			else
				offer_from_node(graph, &now[state], before, arc->from, gain);
		}
	}
	/* Anything may come before and after the phrase. */
	for (size_t node = 0; graph->size.phonemes + node < count_states(graph); node++)
		offer_from_node(graph, &now[graph->size.phonemes + node], before, node,
				node < KWS_FIRST_INNER_NODE ? 0 : frame->pause);
}

static const struct kws_arc *find_arc(const struct kws_word_graph *graph, unsigned int state)
{
	for (const struct kws_arc *arc = graph->arcs; arc < graph->arcs + graph->size.arcs; arc++) {
		if (state >= arc->first && state < arc->first + arc->count)
			return arc;
	}
	return NULL;
}

static void judge_word(const struct study *study, struct aligned_word *word)
{
	unsigned int clear = 0, audible = 0;

	for (unsigned int i = 0; i < word->sounds.count; i++) {
		int best = INT16_MIN;

		for (size_t frame = word->first; frame < word->end; frame++)
			best = MAX(best,
				   get_score(&study->frames[frame], word->sounds.phonemes[i]));
		clear += best >= CLEAR;
		audible += best >= AUDIBLE;
	}
	if (audible == word->sounds.count && 2 * clear > audible)
		word->clarity = CLARITY_CLEAR;
	else
		word->clarity =
			2 * audible > word->sounds.count ? CLARITY_UNCLEAR : CLARITY_MISSING;

	for (struct sound sound = { .end = word->first }; sounds_next(study, &sound) &&
							  sound.first < word->end &&
							  word->heard.count < KWS_MAX_PHONEMES;)
		word->heard.phonemes[word->heard.count++] = sound.symbol;
}

/* A number, or sounds that were given, may have more or fewer parts than the text has words. */
static void name_words(const struct kws_phrase *phrase, struct alignment *alignment)
{
	const char *text = phrase->words;
	unsigned int count = 1;

	for (const char *at = text; *at; at++)
		count += *at == ' ';
	for (unsigned int i = 0; i < alignment->count; i++) {
		struct aligned_word *word = &alignment->words[i];
		const int length = alignment->count == 1 ? strlen(text) : strcspn(text, " ");

		if (count == alignment->count || alignment->count == 1)
			snprintf(word->text, sizeof(word->text), "%.*s", length, text);
		else
			snprintf(word->text, sizeof(word->text), "part %u", i + 1);
		text += length + (text[length] == ' ');
	}
}

/* @states holds the state of each frame from @first to @end. */
static void gather_words(const struct kws_word_graph *graph, const uint16_t *states, size_t first,
			 size_t end, struct alignment *alignment)
{
	const struct kws_arc *last = NULL;
	struct aligned_word *word = NULL;

	for (size_t frame = first; frame < end; frame++) {
		const struct kws_arc *arc = find_arc(graph, states[frame - first]);

		if (arc && arc != last && alignment->count < ARRAY_SIZE(alignment->words)) {
			word = &alignment->words[alignment->count++];
			*word = (struct aligned_word){ .first = frame,
						       .sounds.count = arc->count,
						       .is_rival = arc->kind == KWS_ARC_RIVAL };
			memcpy(word->sounds.phonemes, graph->phonemes + arc->first, arc->count);
			last = arc;
		}
		if (arc && word)
			word->end = frame + 1;
	}
}

/* With @rivals, a word may give way to its opposite. */
static int align(const struct study *study, const struct match *match, bool rivals,
		 struct alignment *alignment, struct kws_error *error)
{
	const struct kws_phrase *phrase = match->subject->keyword->phrase;
	const struct kws_word_graph *graph = &phrase->graph;
	const size_t end =
		MIN((size_t)match->end / FRAME_SAMPLES + MARGIN_FRAMES, study->frame_count);
	const size_t first = CLAMP(match->start / FRAME_SAMPLES - MARGIN_FRAMES, 0, (int64_t)end);
	const size_t count = end - first, width = count_states(graph);
	CLEANUP(free) struct cell *cells = kws_alloc((count + 1) * width, sizeof(*cells), error);
	struct cell last = { .score = IMPOSSIBLE };
	uint16_t states[STUDY_FRAMES];

	alignment->count = 0;
	if (!cells)
		return -ENOMEM;
	for (size_t state = 0; state < width; state++)
		cells[state].score =
			state == graph->size.phonemes + KWS_START_NODE ? 0 : IMPOSSIBLE;
	for (size_t i = 0; i < count; i++)
		advance(graph, &study->frames[first + i], rivals, cells + i * width,
			cells + (i + 1) * width);

	offer_from_node(graph, &last, cells + count * width, KWS_END_NODE, 0);
	if (last.score == IMPOSSIBLE)
		return 0;
	for (size_t i = count; i--; last = cells[(i + 1) * width + last.from])
		states[i] = last.from;
	gather_words(graph, states, first, end, alignment);
	name_words(phrase, alignment);
	for (unsigned int i = 0; i < alignment->count; i++)
		judge_word(study, &alignment->words[i]);
	return 0;
}

static int find_opposite(const struct alignment *alignment)
{
	int opposite = -1;

	for (unsigned int i = 0; i < alignment->count; i++) {
		const struct aligned_word *word = &alignment->words[i];

		/* The shortest words are often swallowed. */
		if (word->clarity == CLARITY_MISSING && (word->is_rival || word->sounds.count > 2))
			return -1;
		opposite = word->is_rival ? (int)i : opposite;
	}
	return opposite;
}

int sounds_align(const struct study *study, const struct match *match, struct alignment *alignment,
		 struct kws_error *error)
{
	struct alignment with_rivals;

	if (align(study, match, false, alignment, error) < 0 ||
	    align(study, match, true, &with_rivals, error) < 0)
		return -ENOMEM;
	alignment->opposite = -1;
	if (!match->fires && with_rivals.count == alignment->count)
		alignment->opposite = find_opposite(&with_rivals);
	if (alignment->opposite >= 0)
		alignment->words[alignment->opposite].clarity = CLARITY_MISSING;
	return 0;
}

int sounds_find_opposites(struct study *study, struct kws_error *error)
{
	for (unsigned int i = 0; i < study->subject_count; i++) {
		struct subject *subject = &study->subjects[i];
		struct match match = { subject, .end = study->count, .score = NAN };
		struct alignment alignment = { 0 };

		if (!subject->keyword->phrase || subject->has_fired || subject->peak >= NEAR)
			continue;
		if (align(study, &match, true, &alignment, error) < 0)
			return -ENOMEM;
		if (find_opposite(&alignment) < 0)
			continue;
		match.start = alignment.words[0].first * FRAME_SAMPLES;
		match.end = alignment.words[alignment.count - 1].end * FRAME_SAMPLES;
		match.confidence = match.own_confidence = subject_get_peak_near(subject, match.end);
		subject->best = match;
		subject->has_opposite = true;
	}
	return 0;
}
