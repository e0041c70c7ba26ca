// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The decoder for a phoneme model: it looks for each typed phrase in the frames of scores.
 *
 * A match is held while something better may come of the same sound: its own phrase said to the
 * end, a rival, or another phrase that begins like it. It is then settled against the other matches
 * on that sound. Its confidence is the least of what three things allow: its score, its weakest
 * word, and its lead over the others. So "lights off" silences "lights", and of two twins that
 * cannot be told apart neither fires.
 *
 * Every match from FAINTEST up is followed, held and settled alike, whatever the thresholds are.
 * They only choose which of them become hits.
 */
#include <math.h>

#include "decoder/decoder.h"
#include "decoder/paths.h"
#include "phrase/alike.h"
#include "util/error.h"

/* In decades of rarity. */
#define FAINTEST (-2.5)
/* Among hundreds of phrases, some match any sound faintly. They cast no doubt on a good match. */
#define OUTCLASSED 1.0
/* A match on sound that has been settled already counts only if it is so much rarer. */
#define BETTER 0.5
/* Whoever sets a threshold under this wants to see even matches that lack a word. */
#define KEEP_ALL_UNDER 0.15

#define LEAD_A_DECADE (8 * KWS_SCORE_OF_A_NAT)
/* A path that is further behind a match is not waited for. */
#define MOST_BEHIND (8 * KWS_SCORE_OF_A_NAT)

/* How many frames a match is held: always, for a twin's last sounds, and for a longer phrase. */
#define HOLD 1
#define HOLD_FOR_TWIN 6
#define HOLD_FOR_LONGER 14
#define HOLD_FOR_A_PHONEME 4

/* Frames of no speech cost a path next to nothing, but so many end a phrase. */
#define LONGEST_PAUSE 31

/* A match runs from inside its first phoneme to inside its last, so the words reach further. */
#define BEFORE_FIRST_FRAMES 2
#define AFTER_LAST_FRAME (60 * KWS_SAMPLES_PER_MS)

struct match {
	enum {
		NONE,
		HELD,
		SETTLED
	} state;
	int64_t first, last; /* frames */
	int merit, phonemes;
	double rarity;
};

struct phrase {
	struct kws_keyword *keyword;
	struct kws_paths *paths;
	double threshold, leniency; /* that @least_rarity was made for */
	double least_rarity;	    /* of a hit */
	struct match match;
	struct match rival; /* the best on the latest sound that matched one */
};

struct search {
	struct kws_decoder base;
	const struct kws_card *card;
	struct kws_weighing weighing;
	int64_t frame;	     /* the present one, counted from the decoder's start */
	int64_t position;    /* where its sound ends in the stream */
	int64_t last_spoken; /* the latest frame in which a phoneme was likelier than none */
	/* For each frame, at its number's low byte: how many had passed since the last spoken one.
	 */
	uint8_t pauses[UINT8_MAX + 1];
	struct phrase *phrases;
	unsigned int count;
};

static struct phrase *get_end(const struct search *self)
{
	return self->count ? self->phrases + self->count : self->phrases;
}

static struct kws_decoder *create(const struct kws_model *model, struct kws_error *error)
{
	struct search *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->base.kind = &kws_search_decoder;
	self->card = &model->card;
	kws_weighing_init(&self->weighing, self->card);
	return &self->base;
}

static void destroy(struct kws_decoder *decoder)
{
	struct search *self = (struct search *)decoder;

	while (self->count)
		free(self->phrases[--self->count].paths);
	free(self->phrases);
	free(self);
}

static int add_keyword(struct kws_decoder *decoder, struct kws_keyword *keyword,
		       struct kws_error *error)
{
	struct search *self = (struct search *)decoder;
	struct phrase *phrases = reallocarray(self->phrases, self->count + 1, sizeof(*phrases));
	struct kws_paths *paths;

	if (!phrases)
		return kws_fail(error, ENOMEM, "%m");
	self->phrases = phrases;
	paths = kws_paths_new(&keyword->phrase->graph, self->card->rarity, error);
	if (!paths)
		return -ENOMEM;
	phrases[self->count++] = (struct phrase){ keyword, paths, .threshold = NAN };
	return 0;
}

static void remove_keyword(struct kws_decoder *decoder, const struct kws_keyword *keyword)
{
	struct search *self = (struct search *)decoder;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < self->count; i++) {
		if (self->phrases[i].keyword == keyword)
			free(self->phrases[i].paths);
		else
			self->phrases[kept++] = self->phrases[i];
	}
	self->count = kept;
}

static double to_nats(int score)
{
	return (double)score / KWS_SCORE_OF_A_NAT;
}

static struct match get_match(const struct search *self, const struct kws_path *path)
{
	const struct kws_rarity_tables *tables = self->card->rarity;
	struct match match = {
		.state = HELD,
		.first = self->frame + 1 - path->age,
		.last = self->frame,
		.merit = path->merit,
		.phonemes = path->phonemes,
	};
	double of_score = to_nats(path->surplus) / kws_linear_at(tables->decade, path->phonemes);
	double of_words = kws_rarity_of_words(tables, to_nats(path->weakest));

	match.rarity = MIN(of_score, of_words);
	return match;
}

/* Whether most of the shorter match lies in the longer. */
static bool share_sound(const struct match *a, const struct match *b)
{
	int64_t shared = MIN(a->last, b->last) - MAX(a->first, b->first) + 1;

	return a->state != NONE && b->state != NONE &&
	       2 * shared > MIN(a->last - a->first, b->last - b->first) + 1;
}

struct wait {
	const struct match *match;
	int64_t frame;
	bool is_own; /* the paths are those of the match's own phrase */
};

/* Whether @path may yet beat the held match. */
static bool is_promising(const struct kws_path *path, const void *userdata)
{
	const struct wait *wait = userdata;
	const struct match *match = wait->match;
	const int64_t first = wait->frame + 1 - path->age, held = wait->frame - match->last;
	const int behind = match->merit - path->merit;
	const int further = path->phonemes - match->phonemes;

	if (2 * first > match->first + match->last)
		return false;
	if (wait->is_own && !path->is_rival)
		return behind < 0 && held < HOLD_FOR_TWIN;
	if (behind > MOST_BEHIND)
		return false;
	return held <
	       (further < 0 ? HOLD_FOR_TWIN : HOLD_FOR_LONGER + HOLD_FOR_A_PHONEME * further);
}

static bool must_wait(const struct search *self, const struct phrase *held)
{
	struct wait wait = { &held->match, self->frame, false };

	if (self->frame - held->match.last < HOLD)
		return true;
	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		wait.is_own = phrase == held;
		if (kws_paths_have_any(phrase->paths, is_promising, &wait) &&
		    (wait.is_own ||
		     !kws_phrases_are_alike(phrase->keyword->phrase, held->keyword->phrase)))
			return true;
	}
	return false;
}

/* By how much @phrase beats the other readings of its sound, beyond KWS_LEAD. */
static double get_lead(const struct search *self, const struct phrase *phrase)
{
	const struct match *match = &phrase->match;
	const double least = MAX(FAINTEST, MIN(match->rarity, 1) - OUTCLASSED);
	double lead = INFINITY;

	/* A rival's merit has KWS_LEAD in it. */
	if (share_sound(&phrase->rival, match))
		lead = match->merit - phrase->rival.merit;
	for (struct phrase *other = self->phrases; other < get_end(self); other++) {
		if (other != phrase && share_sound(&other->match, match) &&
		    other->match.rarity >= least &&
		    !kws_phrases_are_alike(other->keyword->phrase, phrase->keyword->phrase))
			lead = MIN(lead, match->merit - other->match.merit - KWS_LEAD);
	}
	return lead;
}

static int64_t get_position(const struct search *self, int64_t frame)
{
	return self->position - (self->frame - frame) * KWS_PHONEME_FRAME_SAMPLES;
}

/*
 * No other phrase may begin in the sound of a good match. Otherwise the end of "oven" would make
 * "unlock" of a "lock" that follows.
 */
static void take_sound(struct search *self, const struct phrase *phrase)
{
	for (struct phrase *other = self->phrases; other < get_end(self); other++) {
		if (!kws_phrases_are_alike(other->keyword->phrase, phrase->keyword->phrase))
			kws_paths_forget_older(other->paths, self->frame - phrase->match.last + 1);
	}
}

static void settle(struct search *self, struct phrase *phrase)
{
	struct match *match = &phrase->match;
	const double lead = get_lead(self, phrase);
	const double rarity = MIN(match->rarity, lead / LEAD_A_DECADE);
	const struct kws_hit hit = {
		.keyword = phrase->keyword,
		.start = get_position(self, match->first - BEFORE_FIRST_FRAMES),
		.end = get_position(self, match->last) + AFTER_LAST_FRAME,
		.confidence = kws_rarity_to_confidence(rarity),
		.is_near_miss = lead < -KWS_LEAD,
		.pause_before = self->pauses[(uint8_t)(match->first - BEFORE_FIRST_FRAMES - 1)] *
				KWS_PHONEME_FRAME_SAMPLES,
	};

	match->state = SETTLED;
	if (rarity >= 0)
		take_sound(self, phrase);
	if (rarity >= phrase->least_rarity)
		self->base.on_hit(&hit, self->base.userdata);
}

static void take_match(struct search *self, struct phrase *phrase, struct match match)
{
	const struct match *known = &phrase->match;
	const bool is_same_sound = share_sound(known, &match);
	struct kws_keyword *keyword = phrase->keyword;

	keyword->confidence = MAX(keyword->confidence, kws_rarity_to_confidence(match.rarity));
	if (match.rarity < MIN(FAINTEST, phrase->least_rarity))
		return;
	if (is_same_sound && match.rarity <= known->rarity + (known->state == SETTLED) * BETTER)
		return;
	if (!is_same_sound && known->state == HELD)
		settle(self, phrase);
	phrase->match = match;
}

static void follow_settings(struct phrase *phrase)
{
	const struct kws_keyword *keyword = phrase->keyword;

	phrase->threshold = keyword->threshold;
	phrase->leniency = keyword->leniency;
	/* The margin is for rounding. Events are held to the threshold itself later. */
	phrase->least_rarity =
		kws_confidence_to_rarity(keyword->threshold) - keyword->leniency - 1e-9;
	if (!kws_keyword_can_fire(keyword))
		kws_paths_forget(phrase->paths);
}

static void extend(struct search *self, struct phrase *phrase, const struct kws_evidence *evidence)
{
	const struct kws_keyword *keyword = phrase->keyword;
	struct kws_arrivals arrivals;

	if (keyword->threshold != phrase->threshold || keyword->leniency != phrase->leniency)
		follow_settings(phrase);
	if (phrase->least_rarity == INFINITY)
		return;

	if (!kws_paths_extend(phrase->paths, evidence, keyword->threshold < KEEP_ALL_UNDER,
			      &arrivals))
		return;
	if (arrivals.rival.age) {
		const struct match rival = get_match(self, &arrivals.rival);

		if (rival.rarity >= FAINTEST &&
		    (!share_sound(&phrase->rival, &rival) || rival.merit > phrase->rival.merit))
			phrase->rival = rival;
	}
	if (arrivals.own.age)
		take_match(self, phrase, get_match(self, &arrivals.own));
}

static void take_frame(struct search *self, const int8_t *logits)
{
	struct kws_evidence evidence;

	kws_weigh(&self->weighing, logits, &evidence);
	if (evidence.is_speech)
		self->last_spoken = self->frame;
	self->pauses[(uint8_t)self->frame] = MIN(self->frame - self->last_spoken, UINT8_MAX);
	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		if (self->frame - self->last_spoken == LONGEST_PAUSE)
			kws_paths_forget(phrase->paths);
		extend(self, phrase, &evidence);
	}
	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		if (phrase->match.state == HELD && !must_wait(self, phrase))
			settle(self, phrase);
	}
}

static void take(struct kws_decoder *decoder, const struct kws_scores *scores)
{
	struct search *self = (struct search *)decoder;
	const unsigned int size = self->card->frame_scores;

	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++)
		phrase->keyword->confidence = 0;
	for (unsigned int at = 0; at < scores->count; at += size) {
		int64_t later_frames = (scores->count - at) / size - 1;

		self->frame++;
		self->position = (int64_t)scores->position - self->card->delay -
				 later_frames * KWS_PHONEME_FRAME_SAMPLES;
		take_frame(self, scores->values + at);
	}
}

static void finish(struct kws_decoder *decoder)
{
	struct search *self = (struct search *)decoder;

	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		if (phrase->match.state == HELD)
			settle(self, phrase);
	}
	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		phrase->match.state = phrase->rival.state = NONE;
		kws_paths_forget(phrase->paths);
	}
	self->position = 0;
	self->last_spoken = self->frame;
}

static int64_t get_horizon(const struct kws_decoder *decoder)
{
	const struct search *self = (const struct search *)decoder;
	int64_t earliest = self->frame + 1;

	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		if (phrase->match.state == HELD)
			earliest = MIN(earliest, phrase->match.last);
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
