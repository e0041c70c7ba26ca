// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The decoder for a phoneme model: it looks for each typed phrase in the frames of scores.
 *
 * A match is held while something better may come of the same sound: its own phrase said to the
 * end, or a longer phrase that begins like it. Of two matches on the same sound, only the one with
 * more merit fires, so "stop timer" silences "stop", and "lights on" silences "lights off".
 * A phrase's opposites compete with it in this way even if they are no keywords.
 */
#include <math.h>
#include <string.h>

#include "decoder/decoder.h"
#include "decoder/paths.h"
#include "util/error.h"

/* A match's merit is this for each phoneme that it explains, less its cost. */
#define MERIT_OF_A_PHONEME (5 * KWS_COST_OF_A_NAT / 2)
/* Less, since the start of "lock" alone passes cheaply for the "un" of "unlock". */
#define MERIT_AGAINST_OPPOSITE KWS_COST_OF_A_NAT
/* Paths whose costs differ by less than this count as equal. */
#define SLACK KWS_COST_OF_A_NAT

/* How many frames a match is held: always, for its own last sounds, and for a longer phrase. */
#define HOLD 2
#define HOLD_FOR_ITSELF 8
#define HOLD_FOR_LONGER 14
#define HOLD_FOR_A_PHONEME 4

/* Frames of no phoneme cost a path next to nothing, but a second of them ends a phrase. */
#define LONGEST_PAUSE 25

/* A phoneme's frame lies inside its sound, so a word reaches beyond its first and last. */
#define BEFORE_FIRST_FRAME (120 * KWS_SAMPLES_PER_MS)
#define AFTER_LAST_FRAME (60 * KWS_SAMPLES_PER_MS)

struct match {
	enum {
		NONE,
		HELD,
		FIRED
	} state;
	int64_t first, last; /* frames */
	int cost, phonemes;
	double confidence;
};

struct way {
	struct kws_paths paths;
	struct kws_rarity rarity;
	int limit;
	bool is_opposite;
};

struct phrase {
	struct kws_keyword *keyword;
	double threshold, leniency; /* that the limits were made for */
	struct match match;
	struct match opposite; /* the best on the latest sound that matched one */
	unsigned int way_count;
	struct way ways[]; /* and then their states */
};

struct search {
	struct kws_decoder base;
	const struct kws_model *model;
	int cost_of_a_step;
	int64_t frame;	     /* the present one, counted from the decoder's start */
	int64_t position;    /* where its sound ends in the stream */
	int64_t last_spoken; /* the latest frame in which a phoneme was likelier than none */
	struct phrase **phrases;
	unsigned int count;
};

static struct kws_decoder *create(const struct kws_model *model, struct kws_error *error)
{
	struct search *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->base.kind = &kws_search_decoder;
	self->model = model;
	self->cost_of_a_step = lroundf(model->card.output.scale * KWS_COST_OF_A_NAT * 256);
	return &self->base;
}

static void destroy(struct kws_decoder *decoder)
{
	struct search *self = (struct search *)decoder;

	while (self->count)
		free(self->phrases[--self->count]);
	free(self->phrases);
	free(self);
}

static void forget(struct phrase *phrase, int age)
{
	for (unsigned int i = 0; i < phrase->way_count; i++)
		kws_paths_forget(&phrase->ways[i].paths, age);
}

static size_t count_states(const struct kws_pronunciations *sounds)
{
	size_t count = 0;

	for (unsigned int i = 0; i < sounds->count; i++)
		count += 2 * (size_t)sounds->ways[i].count;
	return count;
}

static int add_keyword(struct kws_decoder *decoder, struct kws_keyword *keyword,
		       struct kws_error *error)
{
	struct search *self = (struct search *)decoder;
	const struct kws_pronunciations *sounds = &keyword->phrase->sounds;
	const struct kws_pronunciations *opposites = &keyword->phrase->opposites;
	const unsigned int count = sounds->count + opposites->count;
	const size_t size = sizeof(struct phrase) + count * sizeof(struct way) +
			    (count_states(sounds) + count_states(opposites)) * sizeof(kws_path);
	struct phrase **phrases = reallocarray(self->phrases, self->count + 1, sizeof(void *));
	struct phrase *phrase;
	kws_path *states;

	if (!phrases)
		return kws_fail(error, ENOMEM, "%m");
	self->phrases = phrases;
	phrase = kws_alloc(1, size, error);
	if (!phrase)
		return -ENOMEM;

	*phrase = (struct phrase){ .keyword = keyword, .threshold = NAN, .way_count = count };
	states = (kws_path *)(phrase->ways + count);
	for (unsigned int i = 0; i < count; i++) {
		struct way *way = &phrase->ways[i];

		way->is_opposite = i >= sounds->count;
		way->paths.way =
			way->is_opposite ? &opposites->ways[i - sounds->count] : &sounds->ways[i];
		way->paths.states = states;
		states += 2 * (size_t)way->paths.way->count;
		way->rarity = kws_rarity_of(self->model->card.rarity, way->paths.way);
	}
	forget(phrase, 0);
	phrases[self->count++] = phrase;
	return 0;
}

static void remove_keyword(struct kws_decoder *decoder, const struct kws_keyword *keyword)
{
	struct search *self = (struct search *)decoder;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < self->count; i++) {
		if (self->phrases[i]->keyword == keyword)
			free(self->phrases[i]);
		else
			self->phrases[kept++] = self->phrases[i];
	}
	self->count = kept;
}

static void set_limits(struct phrase *phrase)
{
	phrase->threshold = phrase->keyword->threshold;
	phrase->leniency = phrase->keyword->leniency;
	for (struct way *way = phrase->ways; way < phrase->ways + phrase->way_count; way++) {
		double cost = kws_rarity_get_cost(&way->rarity, phrase->threshold);
		double lenient = cost + phrase->leniency * way->rarity.decade;

		cost = MAX(cost, MIN(lenient, way->rarity.most_confirmed_cost));
		way->limit = floor(CLAMP(cost * KWS_COST_OF_A_NAT, -1, KWS_MAX_COST));
	}
}

static int get_merit(const struct match *match)
{
	return MERIT_OF_A_PHONEME * match->phonemes - match->cost;
}

/* What the path in @state has matched so far. */
static struct match get_match(const struct search *self, kws_path path, unsigned int state)
{
	return (struct match){
		.state = HELD,
		.first = self->frame + 1 - kws_path_get_age(path),
		.last = self->frame,
		.cost = kws_path_get_cost(path),
		.phonemes = state / 2 + 1,
	};
}

/*
 * Whether @path, which is @own phrase's or another's and will have @phonemes when it is whole, may
 * yet beat the held @match.
 */
static bool is_promising(const struct match *path, int phonemes, bool own,
			 const struct match *match)
{
	int held = path->last - match->last;
	int most_merit = MERIT_OF_A_PHONEME * phonemes - path->cost;

	if (own)
		return path->first <= match->last && held < HOLD_FOR_ITSELF &&
		       2 * path->phonemes > match->phonemes && path->cost < match->cost - SLACK;
	return path->first <= match->first + HOLD && path->phonemes >= match->phonemes &&
	       most_merit >= get_merit(match) &&
	       held < HOLD_FOR_LONGER + HOLD_FOR_A_PHONEME * (path->phonemes - match->phonemes);
}

static bool must_wait(const struct search *self, const struct phrase *held)
{
	if (self->frame - held->match.last < HOLD)
		return true;
	for (unsigned int i = 0; i < self->count; i++) {
		const struct phrase *phrase = self->phrases[i];

		for (unsigned int j = 0; j < phrase->way_count; j++) {
			const struct kws_paths *paths = &phrase->ways[j].paths;
			unsigned int unfinished = MIN(paths->reach, 2U * paths->way->count - 2);

			if (phrase->ways[j].is_opposite && phrase != held)
				continue;
			for (unsigned int state = 0; state < unfinished; state++) {
				struct match path = get_match(self, paths->states[state], state);

				if (paths->states[state] != KWS_NO_PATH &&
				    is_promising(&path, paths->way->count, phrase == held,
						 &held->match))
					return true;
			}
		}
	}
	return false;
}

/*
 * Whether most of the shorter match lies in the longer. A small overlap does not count: in "the old
 * man", both "the old" and "old man" were said.
 */
static bool share_sound(const struct match *a, const struct match *b)
{
	int64_t shared = MIN(a->last, b->last) - MAX(a->first, b->first) + 1;

	return 10 * shared >= 7 * (MIN(a->last - a->first, b->last - b->first) + 1);
}

static bool beats(const struct match *rival, const struct match *match, int merit_of_a_phoneme)
{
	return rival->state != NONE && share_sound(rival, match) &&
	       rival->cost - match->cost < merit_of_a_phoneme * (rival->phonemes - match->phonemes);
}

static bool is_reversed(const struct phrase *phrase)
{
	return beats(&phrase->opposite, &phrase->match, MERIT_AGAINST_OPPOSITE);
}

static bool is_beaten(const struct search *self, const struct phrase *phrase)
{
	for (unsigned int i = 0; i < self->count; i++) {
		const struct phrase *rival = self->phrases[i];

		if (beats(&rival->match, &phrase->match, MERIT_OF_A_PHONEME) && !is_reversed(rival))
			return true;
	}
	return is_reversed(phrase);
}

static int64_t get_position(const struct search *self, int64_t frame)
{
	return self->position - (self->frame - frame) * KWS_PHONEME_FRAME_SAMPLES;
}

static void settle(struct search *self, struct phrase *phrase)
{
	struct match *match = &phrase->match;

	match->state = is_beaten(self, phrase) ? NONE : FIRED;
	if (match->state == NONE) {
		/* A poor match may end on the first sound of its phrase, when that is said next. */
		forget(phrase, self->frame - (match->first + match->last) / 2);
		return;
	}
	forget(phrase, self->frame - match->last);
	/* No longer phrase was completed in time, so drop the paths that began in this match. */
	for (unsigned int i = 0; i < self->count && self->frame - match->last >= HOLD_FOR_LONGER;
	     i++)
		forget(self->phrases[i], self->frame - match->last);

	const struct kws_hit hit = {
		.keyword = phrase->keyword,
		.start = get_position(self, match->first) - BEFORE_FIRST_FRAME,
		.end = get_position(self, match->last) + AFTER_LAST_FRAME,
		.confidence = match->confidence,
	};

	self->base.on_hit(&hit, self->base.userdata);
}

static void extend(struct search *self, struct phrase *phrase, const struct kws_frame *frame)
{
	struct kws_keyword *keyword = phrase->keyword;

	if (keyword->threshold != phrase->threshold || keyword->leniency != phrase->leniency)
		set_limits(phrase);
	for (struct way *way = phrase->ways; way < phrase->ways + phrase->way_count; way++) {
		kws_path path = kws_paths_extend(&way->paths, frame, way->limit);
		struct match match;

		if (path == KWS_NO_PATH)
			continue;
		match = get_match(self, path, 2 * way->paths.way->count - 2);
		if (way->is_opposite) {
			if (!beats(&phrase->opposite, &match, MERIT_AGAINST_OPPOSITE))
				phrase->opposite = match;
			continue;
		}
		match.confidence = kws_rarity_get_confidence(
			&way->rarity, (double)match.cost / KWS_COST_OF_A_NAT);
		keyword->confidence = MAX(keyword->confidence, match.confidence);
		if (phrase->match.state == HELD && match.first > phrase->match.last)
			settle(self, phrase);
		if (phrase->match.state != HELD || match.confidence > phrase->match.confidence)
			phrase->match = match;
	}
}

static void end_paths_at_a_pause(struct search *self, const struct kws_frame *frame)
{
	for (int symbol = KWS_BLANK + 1; symbol < KWS_SYMBOLS; symbol++) {
		if (frame->steps[symbol] < frame->steps[KWS_BLANK])
			self->last_spoken = self->frame;
	}
	if (self->frame - self->last_spoken != LONGEST_PAUSE)
		return;
	for (unsigned int i = 0; i < self->count; i++)
		forget(self->phrases[i], 0);
}

static void take(struct kws_decoder *decoder, const struct kws_scores *scores)
{
	struct search *self = (struct search *)decoder;
	struct kws_frame frame;

	for (unsigned int i = 0; i < self->count; i++)
		self->phrases[i]->keyword->confidence = 0;
	for (unsigned int at = 0; at < scores->count; at += KWS_SYMBOLS) {
		int64_t later_frames = (scores->count - at) / KWS_SYMBOLS - 1;

		self->frame++;
		self->position = (int64_t)scores->position - self->model->card.delay -
				 later_frames * KWS_PHONEME_FRAME_SAMPLES;
		kws_frame_init(&frame, scores->values + at, self->cost_of_a_step);
		end_paths_at_a_pause(self, &frame);
		for (unsigned int i = 0; i < self->count; i++)
			extend(self, self->phrases[i], &frame);
		for (unsigned int i = 0; i < self->count; i++) {
			if (self->phrases[i]->match.state == HELD &&
			    !must_wait(self, self->phrases[i]))
				settle(self, self->phrases[i]);
		}
	}
}

static void finish(struct kws_decoder *decoder)
{
	struct search *self = (struct search *)decoder;

	for (unsigned int i = 0; i < self->count; i++) {
		if (self->phrases[i]->match.state == HELD)
			settle(self, self->phrases[i]);
	}
	for (unsigned int i = 0; i < self->count; i++) {
		self->phrases[i]->match.state = NONE;
		self->phrases[i]->opposite.state = NONE;
		forget(self->phrases[i], 0);
	}
	self->position = 0;
	self->last_spoken = self->frame;
}

static int64_t get_horizon(const struct kws_decoder *decoder)
{
	const struct search *self = (const struct search *)decoder;
	int64_t earliest = self->frame + 1;

	for (unsigned int i = 0; i < self->count; i++) {
		if (self->phrases[i]->match.state == HELD)
			earliest = MIN(earliest, self->phrases[i]->match.last);
	}
	return self->count ? get_position(self, earliest) + AFTER_LAST_FRAME : INT64_MAX;
}

const struct kws_decoder_kind kws_search_decoder = {
	.create = create,
	.destroy = destroy,
	.add_keyword = add_keyword,
	.remove_keyword = remove_keyword,
	.take = take,
	.finish = finish,
	.get_horizon = get_horizon,
};
