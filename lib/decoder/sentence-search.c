// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Moves the paths through a grammar on, frame by frame. */
#include "decoder/sentence-search.h"

#include <assert.h>
#include <math.h>

#include "decoder/sentence-paths.h"
#include "sentence/sounds.h"
#include "util/error.h"

/* A path that is further behind the best is dropped. */
#define BEAM NATS(80)
#define LOWEST NATS(-900)
/* These were chosen on validation recordings. The first two are weights. */
#define NEIGHBOUR 0.45
#define PAUSE 1.5
#define LEAST_VOICE 0.005
/* No sound costs more in a frame, however sure the model is. */
#define MOST_A_FRAME NATS(14)
/* So that a word beats the same word as another's opposite. */
#define RIVAL_HANDICAP NATS(1)
/*
 * Sound behind the speaker is a pause at no cost. But it may be the speaker's own soft word, so a
 * phoneme gains this in each such frame, and wins if it fits.
 */
#define FAINT_WORD NATS(2.5)
/* Beside a loud frame, a faint one may be a consonant or another's voice. */
#define FAINT_PAUSE NATS(0.5)

/* The evidence of a frame, with its best at 0. */
struct costs {
	int16_t half[KWS_HALVES], before[KWS_SYMBOLS], after[KWS_SYMBOLS];
	int pause;
};

static const struct token no_token = { .score = KWS_NO_PATH };

void kws_sentence_search_free(struct kws_sentence_search *self)
{
	if (!self)
		return;
	free(self->junctions);
	free(self->states);
	free(self->arcs);
	free(self->nodes);
	free(self);
}
DEFINE_CLEANUP(struct kws_sentence_search *, kws_sentence_search_free)

static const struct kws_pronunciations *get_sounds(const struct kws_sentences *grammar, size_t link)
{
	return &grammar->words[grammar->links[link].word].sounds;
}

static void lay_out_arcs(struct kws_sentence_search *self)
{
	struct token *states = self->states;
	struct arc *arc = self->arcs;

	for (size_t link = 0; link < self->grammar->link_count; link++) {
		const struct kws_pronunciations *sounds = get_sounds(self->grammar, link);

		for (size_t i = 0; i < sounds->count; i++) {
			*arc++ = (struct arc){ &sounds->ways[i], states, link, 0 };
			states += 2 * (size_t)sounds->ways[i].count;
		}
	}
}

/*
 * The model's scores favour what is common in talk, so "soy" would lose to "some". Here the grammar
 * says what may come, so that favour is taken out.
 */
static void find_rarities(int rarities[KWS_SYMBOLS])
{
	/* Of a thousand phonemes of read English. */
	static const uint8_t shares[KWS_ENGLISH_SYMBOLS] = {
		[KWS_AA] = 41, [KWS_AE] = 35, [KWS_AH] = 74, [KWS_AO] = 18, [KWS_AW] = 7,
		[KWS_AY] = 18, [KWS_B] = 19,  [KWS_CH] = 5,  [KWS_D] = 50,  [KWS_DH] = 33,
		[KWS_EH] = 29, [KWS_ER] = 27, [KWS_EY] = 16, [KWS_F] = 19,  [KWS_G] = 9,
		[KWS_HH] = 18, [KWS_IH] = 62, [KWS_IY] = 36, [KWS_JH] = 5,  [KWS_K] = 25,
		[KWS_L] = 43,  [KWS_M] = 29,  [KWS_N] = 72,  [KWS_NG] = 11, [KWS_OW] = 13,
		[KWS_OY] = 1,  [KWS_P] = 21,  [KWS_R] = 40,  [KWS_S] = 48,  [KWS_SH] = 8,
		[KWS_T] = 73,  [KWS_TH] = 4,  [KWS_UH] = 5,  [KWS_UW] = 10, [KWS_V] = 22,
		[KWS_W] = 22,  [KWS_Y] = 5,   [KWS_Z] = 28,  [KWS_ZH] = 1,
	};

	for (int symbol = 1; symbol < KWS_SYMBOLS; symbol++)
		rarities[symbol] =
			NATS(-log(shares[kws_symbol_get_nearest_english(symbol)] / 1000.0));
}

struct kws_sentence_search *kws_sentence_search_new(const struct kws_sentences *grammar,
						    const struct kws_card *card,
						    struct kws_error *error)
{
	CLEANUP(kws_sentence_search_free)
	struct kws_sentence_search *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->grammar = grammar;
	for (size_t link = 0; link < grammar->link_count; link++)
		self->arc_count += get_sounds(grammar, link)->count;
	self->nodes = kws_alloc(grammar->node_count, sizeof(*self->nodes), error);
	self->arcs = kws_alloc(self->arc_count, sizeof(*self->arcs), error);
	self->states =
		kws_alloc(2 * kws_grammar_count_phonemes(grammar), sizeof(*self->states), error);
	self->junctions = kws_alloc(MOST_JUNCTIONS, sizeof(*self->junctions), error);
	if (!self->nodes || !self->arcs || !self->states || !self->junctions)
		return NULL;
	lay_out_arcs(self);
	/* A model of CTC has blanks for second halves, which are no phoneme's own. */
	if (!kws_card_is_ctc(card))
		find_rarities(self->rarities);
	return TAKE(self);
}

static int get_score(const struct node *node)
{
	return node->now.count ? node->now.arrivals[0].score : KWS_NO_PATH;
}

/* NONE once they are used up. */
static uint16_t need_junction(struct kws_sentence_search *self, struct node *node)
{
	if (node->junction == NONE && self->junction_count < MOST_JUNCTIONS) {
		node->junction = self->junction_count++;
		self->junctions[node->junction] = node->now;
	}
	return node->junction;
}

/* Keep @arrival, unless better ones fill the node or one of them means the same. */
static void offer(struct node *node, struct arrival arrival)
{
	struct arrival *all = node->now.arrivals;
	unsigned int at = 0;

	while (at < node->now.count && all[at].meaning != arrival.meaning)
		at++;
	if (at == node->now.count && at < MOST_ARRIVALS) {
		node->now.count++;
	} else {
		at = MIN(at, MOST_ARRIVALS - 1);
		if (all[at].score > arrival.score)
			return;
	}
	for (; at && all[at - 1].score < arrival.score; at--)
		all[at] = all[at - 1];
	all[at] = arrival;
	node->junction = NONE;
	node->has_news = true;
}

static void arrive(struct kws_sentence_search *self, unsigned int number, struct token token,
		   unsigned int phonemes)
{
	const struct kws_link *link = &self->grammar->links[number];

	if (token.score < self->least || token.junction == NONE)
		return;
	offer(&self->nodes[link->to],
	      (struct arrival){
		      .step = { number, token.first, self->frame },
		      .junction = token.junction,
		      .score = token.score,
		      .on_arriving = token.score,
		      .phonemes = phonemes,
		      .meaning =
			      self->junctions[token.junction].arrivals[0].meaning + link->meaning,
	      });
}

static struct token leave(struct kws_sentence_search *self, const struct kws_link *link)
{
	struct node *node = &self->nodes[link->from];

	if (!node->now.count || need_junction(self, node) == NONE)
		return no_token;
	return (struct token){ get_score(node) - link->is_rival * RIVAL_HANDICAP, node->junction,
			       self->frame };
}

/* Hand on the paths that have finished a word, and those whose link has none. */
static void cross_links(struct kws_sentence_search *self)
{
	const struct arc *arc = self->arcs, *end = arc + self->arc_count;

	for (unsigned int i = 0; i < self->grammar->link_count; i++) {
		const struct kws_link *link = &self->grammar->links[i];

		if (!link->word && self->nodes[link->from].has_news)
			arrive(self, i, leave(self, link), 0);
		for (; arc < end && arc->link == i; arc++) {
			if (arc->reach == arc->way->count)
				arrive(self, i, arc->states[2 * arc->reach - 1], arc->reach);
		}
	}
}

static void offer_start(struct kws_sentence_search *self)
{
	offer(self->nodes, (struct arrival){ .junction = NONE });
}

void kws_sentence_search_begin(struct kws_sentence_search *self)
{
	for (unsigned int i = 0; i < self->arc_count; i++)
		self->arcs[i].reach = 0;
	for (unsigned int i = 0; i < self->grammar->node_count; i++) {
		self->nodes[i].now.count = 0;
		self->nodes[i].has_news = false;
	}
	self->frame = self->junction_count = 0;
	self->least = -BEAM;
	offer_start(self);
	cross_links(self);
}

/* Weigh @count @scores, of which the highest becomes @top. */
static void shift(int16_t *costs, const int16_t *scores, size_t count, int top, double weight)
{
	int highest = INT16_MIN;

	for (size_t i = 0; i < count; i++)
		highest = MAX(highest, scores[i]);
	for (size_t i = 0; i < count; i++)
		costs[i] = weight * MAX(scores[i] - highest + top, -MOST_A_FRAME);
}

static void find_costs(const struct kws_sentence_search *self, struct costs *costs,
		       const struct kws_evidence *evidence)
{
	/* English is not measured against sounds that it lacks. */
	const int symbols =
		self->grammar->language == kws_english ? KWS_ENGLISH_SYMBOLS : KWS_SYMBOLS;
	const double silence = exp((double)evidence->pause / KWS_SCORE_OF_A_NAT);
	const int voice = NATS(log(MAX(1 - silence, LEAST_VOICE)));
	const int pause = PAUSE * evidence->pause, best = MAX(voice, pause);
	const int faint = evidence->is_behind ? MIN(best - pause, FAINT_WORD) : 0;

	for (int half = 1; half < 2 * symbols - 1; half++)
		costs->half[half] = evidence->half[half] + self->rarities[(half + 1) / 2];
	shift(costs->half + 1, costs->half + 1, 2 * symbols - 2, voice - best + faint, 1);
	shift(costs->before, evidence->before, symbols, 0, NEIGHBOUR);
	shift(costs->after, evidence->after, symbols, 0, NEIGHBOUR);
	costs->pause = evidence->is_behind ?
			       0 :
			       MAX(pause - best, evidence->is_faint ? -FAINT_PAUSE : -MOST_A_FRAME);
}

/* A pause may come between any two words. */
static int score_neighbour(const int16_t scores[KWS_SYMBOLS], uint64_t phonemes)
{
	int best = scores[KWS_BLANK];

	for (; phonemes; phonemes &= phonemes - 1)
		best = MAX(best, scores[__builtin_ctzll(phonemes)]);
	return best;
}

static struct token add(struct token token, int cost, int least)
{
	token.score = token.score + cost < least ? KWS_NO_PATH : token.score + cost;
	return token;
}

static struct token choose(struct token a, struct token b)
{
	return a.score >= b.score ? a : b;
}

/* Moves the paths on @arc on by a frame. Returns the best score among them. */
static int extend(struct kws_sentence_search *self, struct arc *arc, const struct costs *costs)
{
	const struct kws_link *link = &self->grammar->links[arc->link];
	const struct kws_neighbours *neighbours = self->grammar->neighbours;
	const unsigned int reach = arc->reach, count = MIN(reach + 1, arc->way->count);
	const uint8_t *phonemes = arc->way->phonemes;
	int before = score_neighbour(costs->before, neighbours[link->from].before);
	struct token entering = leave(self, link), *states = arc->states;
	int best = KWS_NO_PATH;

	arc->reach = 0;
	for (unsigned int i = 0; i < count; i++, states += 2) {
		const struct token first = i < reach ? states[0] : no_token;
		const struct token second = i < reach ? states[1] : no_token;
		const int16_t *halves = costs->half + 2 * phonemes[i] - 1;
		const int after = i + 1 < arc->way->count ?
					  costs->after[phonemes[i + 1]] :
					  score_neighbour(costs->after, neighbours[link->to].after);
		const int around = before + after;
		const int quick = MAX(halves[0], halves[1]); /* both halves in one frame */

		states[0] = add(choose(first, entering), halves[0] + around, self->least);
		states[1] = choose(add(choose(second, first), halves[1] + around, self->least),
				   add(entering, quick + around, self->least));
		if (MAX(states[0].score, states[1].score) != KWS_NO_PATH)
			arc->reach = i + 1;
		best = MAX(best, MAX(states[0].score, states[1].score));
		entering = second;
		before = costs->before[phonemes[i]];
	}
	return best;
}

static void wait_at(struct node *node, int cost, int least)
{
	struct junction *now = &node->now;

	while (now->count && now->arrivals[now->count - 1].score + cost < least)
		now->count--;
	for (unsigned int i = 0; i < now->count; i++)
		now->arrivals[i].score += cost;
	node->has_news = false;
}

static const struct arrival *get_previous(const struct kws_sentence_search *self,
					  const struct arrival *arrival)
{
	return self->junctions[arrival->junction].arrivals;
}

static void survey_nodes(const struct kws_sentence_search *self, struct kws_progress *progress)
{
	const struct node *last = &self->nodes[self->grammar->node_count - 1];
	const struct arrival *arrival = last->now.arrivals;

	for (unsigned int i = 0; i < self->grammar->node_count; i++) {
		if (self->grammar->neighbours[i].goes_on)
			progress->unfinished =
				MAX(progress->unfinished, get_score(&self->nodes[i]));
	}
	progress->unbegun = get_score(self->nodes);
	progress->finished = get_score(last);
	progress->best = MAX(progress->unfinished, progress->finished);
	if (!last->now.count)
		return;
	while (arrival->junction != NONE && !arrival->phonemes)
		arrival = get_previous(self, arrival);
	progress->last_spoken = arrival->step.last;
	if (!arrival->phonemes)
		progress->finished = KWS_NO_PATH;
}

struct kws_progress kws_sentence_search_take(struct kws_sentence_search *self,
					     const struct kws_evidence *evidence, bool is_free)
{
	struct kws_progress progress = { .unfinished = KWS_NO_PATH };
	struct costs costs;
	int beam;

	assert(self->frame < KWS_MAX_UTTERANCE_FRAMES);
	self->unbegun[self->frame] = get_score(self->nodes);
	find_costs(self, &costs, evidence);
	for (struct arc *arc = self->arcs; arc < self->arcs + self->arc_count; arc++) {
		if (arc->reach || self->nodes[self->grammar->links[arc->link].from].now.count) {
			const int best = extend(self, arc, &costs);

			progress.unfinished = MAX(progress.unfinished, best);
		}
	}
	for (unsigned int i = 0; i < self->grammar->node_count; i++)
		wait_at(&self->nodes[i], costs.pause, self->least);
	if (is_free)
		offer_start(self);
	cross_links(self);
	survey_nodes(self, &progress);

	/* The beam narrows as the junctions run out, so that a large grammar gets to its end. */
	beam = BEAM * (MOST_JUNCTIONS - (int)self->junction_count) / MOST_JUNCTIONS;
	self->least = MAX(progress.best - beam, LOWEST);
	self->frame++;
	return progress;
}
