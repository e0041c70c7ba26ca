// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Which path wins a state cannot be foreseen, so the inner loop has no branch on that. All that a
 * frame changes in a path is packed in one integer, which one sum extends and one comparison
 * chooses. The rest changes only between words.
 */
#include "decoder/paths.h"

#include <math.h>
#include <string.h>

#include "util/error.h"

#define NATS(nats) ((int)((nats)*KWS_SCORE_OF_A_NAT))
/* What each half gains. Even a blurred one explains sound that a shorter reading would not. */
#define ALLOWANCE NATS(1.5)
/* Staying costs a little, so that of two matches the tighter wins. */
#define STAYING 1
#define SHORT_WORD 4 /* phonemes, or fewer */
#define HOPELESS NATS(-26)
#define HOPELESS_TO_ALL NATS(-500)

/* A tally holds these, from its top: the score, the present word's, the edges' and the age. */
#define SCORE_UNIT ((int64_t)1 << 44)
#define WORD_UNIT ((int64_t)1 << 22)
#define EDGES_UNIT ((int64_t)1 << 8)
#define TOO_OLD 128
/* The word's score is kept above 0, so that it borrows nothing from the score. */
#define WORD_ZERO (1 << 21)
#define NO_TALLY (INT64_MIN / 2)

_Static_assert(KWS_SYMBOLS <= 64, "a set of symbols is one word");

struct token {
	int64_t tally;
	union {
		struct {
			int16_t weakest;
			int16_t need;
			uint8_t phonemes; /* before the present word */
			bool is_rival;
		};
		uint64_t words; /* all of those, to be chosen at once */
	};
};

static const struct token no_token = { NO_TALLY, { { 0 } } };

struct node {
	/* The phonemes that may come before and after it. */
	uint64_t before, after;
	struct token token; /* the best that had finished a word here by the frame before */
};

struct arc {
	int16_t need;
	uint8_t reach; /* no phoneme from here on has a path */
};

struct kws_paths {
	const struct kws_word_graph *graph;
	struct arc *arcs;
	struct token *states;
	struct node nodes[];
};

static unsigned int count_nodes(const struct kws_word_graph *graph)
{
	return KWS_FIRST_INNER_NODE + graph->size.inner_nodes;
}

static int16_t saturate(long value)
{
	return CLAMP(value, INT16_MIN, INT16_MAX);
}

struct kws_paths *kws_paths_new(const struct kws_word_graph *graph,
				const struct kws_rarity_tables *rarity, struct kws_error *error)
{
	const size_t state_count = 2 * (size_t)graph->size.phonemes;
	const size_t size = sizeof(struct kws_paths) + count_nodes(graph) * sizeof(struct node) +
			    state_count * sizeof(struct token) +
			    graph->size.arcs * sizeof(struct arc);
	struct kws_paths *paths = kws_alloc(1, size, error);
	uint8_t usual_before[KWS_FIRST_INNER_NODE + KWS_MAX_ARCS] = { KWS_BLANK };

	if (!paths)
		return NULL;
	paths->graph = graph;
	paths->states = (struct token *)(paths->nodes + count_nodes(graph));
	paths->arcs = (struct arc *)(paths->states + state_count);
	for (unsigned int i = 0; i < graph->size.arcs; i++) {
		const struct kws_arc *arc = &graph->arcs[i];
		const uint8_t *phonemes = graph->phonemes + arc->first;

		paths->nodes[arc->from].after |= 1ULL << phonemes[0];
		paths->nodes[arc->to].before |= 1ULL << phonemes[arc->count - 1];
		usual_before[arc->to] = usual_before[arc->to] ?: phonemes[arc->count - 1];
	}
	for (unsigned int i = 0; i < graph->size.arcs; i++) {
		const struct kws_arc *arc = &graph->arcs[i];
		const double need = kws_rarity_get_need(
			rarity, graph->is_foreign, usual_before[arc->from],
			graph->phonemes + arc->first, arc->count, arc->to == KWS_END_NODE);

		paths->arcs[i].need =
			saturate(lround(need * KWS_SCORE_OF_A_NAT) + 2L * ALLOWANCE * arc->count);
	}
	kws_paths_forget(paths);
	return paths;
}

void kws_paths_forget(struct kws_paths *paths)
{
	const struct kws_word_graph *graph = paths->graph;

	for (unsigned int i = 0; i < 2 * graph->size.phonemes; i++)
		paths->states[i] = no_token;
	for (unsigned int i = 0; i < graph->size.arcs; i++)
		paths->arcs[i].reach = 0;
	for (unsigned int i = 0; i < count_nodes(graph); i++)
		paths->nodes[i].token = no_token;
	paths->nodes[KWS_START_NODE].token =
		(struct token){ .tally = WORD_ZERO * WORD_UNIT, .weakest = INT16_MAX };
}

static int64_t get_field(int64_t tally, int64_t unit, int64_t next_unit)
{
	return (tally & (next_unit - 1)) / unit;
}

static void forget_if_older(struct token *token, int age)
{
	if (get_field(token->tally, 1, EDGES_UNIT) > age)
		*token = no_token;
}

void kws_paths_forget_older(struct kws_paths *paths, int age)
{
	for (unsigned int i = 0; i < 2 * paths->graph->size.phonemes; i++)
		forget_if_older(&paths->states[i], age);
	for (unsigned int i = KWS_FIRST_INNER_NODE; i < count_nodes(paths->graph); i++)
		forget_if_older(&paths->nodes[i].token, age);
}

static int get_word_score(const struct token *token)
{
	return get_field(token->tally, WORD_UNIT, SCORE_UNIT) - WORD_ZERO;
}

static struct kws_path unpack(const struct token *token, unsigned int phonemes_of_word)
{
	const int score = (token->tally & -SCORE_UNIT) / SCORE_UNIT;

	return (struct kws_path){
		.surplus = score - token->need,
		.merit = score - get_field(token->tally, EDGES_UNIT, WORD_UNIT),
		.weakest = token->weakest,
		.age = get_field(token->tally, 1, EDGES_UNIT),
		.phonemes = token->phonemes + phonemes_of_word,
		.is_rival = token->is_rival,
	};
}

static struct token add(struct token token, int64_t gain)
{
	token.tally += gain;
	return token;
}

/*
 * An edge speaks for its word too, whose first sound a gate may have clipped. Not for a short one,
 * or a "hey" could be squeezed in wherever a voice starts.
 */
static int64_t gain_of_edge(const struct kws_arc *arc, int edge)
{
	return edge * (SCORE_UNIT + EDGES_UNIT) +
	       (arc->count > SHORT_WORD ? edge / 2 : 0) * WORD_UNIT;
}

/* A surprise does not count against its word, since talk swallows the sounds of short ones. */
static int64_t gain_of_entering(int half, int surprise)
{
	return (half + ALLOWANCE) * (SCORE_UNIT + WORD_UNIT) + surprise * SCORE_UNIT;
}

static int64_t gain_of_staying(int evidence)
{
	return (MIN(evidence, 0) - STAYING) * (SCORE_UNIT + WORD_UNIT);
}

static struct token choose(struct token a, struct token b)
{
	const uint64_t mask = -(uint64_t)(a.tally > b.tally);

	return (struct token){ MAX(a.tally, b.tally),
			       .words = (a.words & mask) | (b.words & ~mask) };
}

/* One frame older, or no path. */
static struct token keep(struct token token, int64_t least)
{
	const int64_t tally = token.tally + 1;
	const int64_t lost = -(int64_t)((tally < least) | !!(tally & TOO_OLD));

	token.tally = (tally & ~lost) | (NO_TALLY & lost);
	return token;
}

/* A pause may come between any two words. Nothing is asked of what lies around a phrase. */
static int score_neighbour(const int16_t scores[KWS_SYMBOLS], uint64_t phonemes)
{
	int best = phonemes ? scores[KWS_BLANK] : 0;

	for (; phonemes; phonemes &= phonemes - 1)
		best = MAX(best, scores[__builtin_ctzll(phonemes)]);
	return best;
}

/* The evidence that what follows a word has come: a pause, or one of @phonemes. */
static int score_after_word(const struct kws_evidence *evidence, uint8_t last, uint64_t phonemes)
{
	int best = evidence->pause;

	for (; phonemes; phonemes &= phonemes - 1)
		best = MAX(best, evidence->half[2 * __builtin_ctzll(phonemes) - 1] +
					 evidence->before[last]);
	return best;
}

/* Moves the paths on @arc on by a frame, with @entering before them. Returns the new reach. */
static unsigned int extend_arc(const struct kws_paths *paths, const struct kws_arc *arc,
			       const struct kws_evidence *evidence, struct token entering,
			       unsigned int reach, int64_t least)
{
	const uint8_t *phonemes = paths->graph->phonemes + arc->first;
	const unsigned int count = MIN(reach + 1, arc->count), last = arc->count - 1;
	const int pause = arc->kind == KWS_ARC_WORDS ? evidence->pause : INT16_MIN;
	/* The model is often sure and wrong outside English. And a rival must win if in doubt. */
	const bool is_strict = !paths->graph->is_foreign && arc->kind != KWS_ARC_RIVAL;
	struct token *states = paths->states + 2 * arc->first;
	int before = score_neighbour(evidence->before, paths->nodes[arc->from].before);
	int64_t edge = arc->from == KWS_START_NODE ? gain_of_edge(arc, evidence->opening) : 0;

	reach = 0;
	for (unsigned int i = 0; i < count; i++, states += 2) {
		const struct token first = states[0], second = states[1];
		const int16_t *halves = evidence->half + 2 * phonemes[i] - 1;
		const int as_before = evidence->before[phonemes[i]];
		const int surprise = is_strict ? evidence->surprise[phonemes[i]] : 0;
		int around = before, onward;
		struct token arrived, stayed;

		if (i < last) {
			around += evidence->after[phonemes[i + 1]];
			onward = MAX(evidence->half[2 * phonemes[i + 1] - 1] + as_before, pause);
		} else {
			around += score_neighbour(evidence->after, paths->nodes[arc->to].after);
			onward = score_after_word(evidence, phonemes[i],
						  paths->nodes[arc->to].after);
			edge += arc->to == KWS_END_NODE ? gain_of_edge(arc, evidence->closing) : 0;
		}

		arrived = add(entering, gain_of_entering(halves[0] + around, surprise) + edge);
		stayed = add(first, gain_of_staying(MAX(halves[0], halves[1]) + around));
		states[0] = keep(choose(arrived, stayed), least);

		/* A quick phoneme has both halves in one frame. */
		arrived = add(choose(arrived, first),
			      gain_of_entering(halves[1] + around, surprise) + edge);
		stayed = add(second, gain_of_staying(MAX(halves[1] + around, onward)));
		states[1] = keep(choose(arrived, stayed), least);

		reach = MAX(states[0].tally, states[1].tally) != NO_TALLY ? i + 1 : reach;
		entering = second;
		before = as_before;
		edge = 0;
	}
	return reach;
}

/* A rival starts ahead, so that a phrase that it is as likely as does not fire. */
static struct token begin_word(struct token token, const struct kws_arc *arc, int need)
{
	token.need = saturate((long)token.need + need);
	if (arc->kind == KWS_ARC_RIVAL) {
		token.is_rival = true;
		token.tally += KWS_LEAD * SCORE_UNIT;
	}
	return token;
}

/* A word that is the whole phrase is judged by the score alone. */
static struct token end_word(struct token token, const struct kws_arc *arc)
{
	const int word = get_word_score(&token);

	if (arc->from != KWS_START_NODE || arc->to != KWS_END_NODE)
		token.weakest = MIN(token.weakest, saturate(word));
	token.tally -= word * WORD_UNIT;
	token.phonemes += arc->count;
	return token;
}

/* Hands the paths that have finished a word to their nodes. True if one has reached the end. */
static bool end_words(struct kws_paths *paths, struct kws_arrivals *arrivals)
{
	const struct kws_word_graph *graph = paths->graph;
	struct token ends[2] = { no_token, no_token };

	for (const struct kws_arc *arc = graph->arcs; arc < graph->arcs + graph->size.arcs; arc++) {
		struct token *state = &paths->states[2 * (arc->first + arc->count) - 1], *best;

		if (state->tally == NO_TALLY)
			continue;
		best = arc->to == KWS_END_NODE ? &ends[state->is_rival] :
						 &paths->nodes[arc->to].token;
		*best = choose(*best, end_word(*state, arc));
		/* A match ends in the frame in which its last half is best heard. */
		if (arc->to == KWS_END_NODE)
			*state = no_token;
	}
	if (MAX(ends[0].tally, ends[1].tally) == NO_TALLY)
		return false;
	*arrivals = (struct kws_arrivals){ unpack(&ends[0], 0), unpack(&ends[1], 0) };
	return true;
}

bool kws_paths_extend(struct kws_paths *paths, const struct kws_evidence *evidence, bool keep_all,
		      struct kws_arrivals *arrivals)
{
	const struct kws_word_graph *graph = paths->graph;
	const int64_t least = (keep_all ? HOPELESS_TO_ALL : HOPELESS) * SCORE_UNIT;
	bool has_whole_word = false;

	for (unsigned int i = 0; i < graph->size.arcs; i++) {
		const struct kws_arc *arc = &graph->arcs[i];
		const struct token *waiting = &paths->nodes[arc->from].token;
		struct arc *own = &paths->arcs[i];

		if (waiting->tally == NO_TALLY && !own->reach)
			continue;
		own->reach = extend_arc(paths, arc, evidence, begin_word(*waiting, arc, own->need),
					own->reach, least);
		has_whole_word |= own->reach == arc->count;
	}
	for (unsigned int i = KWS_FIRST_INNER_NODE; i < count_nodes(graph); i++)
		paths->nodes[i].token.tally = NO_TALLY;
	return has_whole_word && end_words(paths, arrivals);
}

bool kws_paths_have_any(const struct kws_paths *paths, kws_path_test *test, const void *userdata)
{
	const struct kws_word_graph *graph = paths->graph;

	for (unsigned int i = 0; i < graph->size.arcs; i++) {
		const struct token *states = paths->states + 2 * graph->arcs[i].first;

		for (unsigned int state = 0; state < 2U * paths->arcs[i].reach; state++) {
			const struct kws_path path = unpack(&states[state], state / 2 + 1);

			if (path.age && test(&path, userdata))
				return true;
		}
	}
	return false;
}
