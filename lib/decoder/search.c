// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The decoder for a phoneme model: it looks for each typed phrase and taught word in the frames of
 * scores. Both are called phrases here. The one has paths through a graph, and the other warps.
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

#include "decoder/cut.h"
#include "decoder/decoder.h"
#include "decoder/match.h"
#include "phrase/alike.h"
#include "taught/templates.h"
#include "util/error.h"
#include "util/text.h"

/* In decades of rarity. */
#define FAINTEST (-2.5)
/* Among hundreds of phrases, some match any sound faintly. They cast no doubt on a good match. */
#define OUTCLASSED 1.0
/* A match on sound that has been settled already counts only if it is so much rarer. */
#define BETTER 0.5
/* Whoever sets a threshold under this wants to see even matches that lack a word or have lost. */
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

struct phrase {
	struct kws_keyword *keyword;
	struct kws_paths *paths; /* of a typed phrase, or NULL */
	struct kws_warp *warps;	 /* one for each template of a taught word, or NULL */
	unsigned int warp_count;
	double threshold, leniency; /* that @least_rarity was made for */
	double least_rarity;	    /* of a hit */
	struct kws_match match;
	struct kws_match rival; /* the best on the latest sound that matched one */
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
	/* NULL until a taught word joins. */
	struct kws_feature_source *rows;
	struct kws_sketcher sketcher;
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

static void clear_phrase(struct phrase *phrase)
{
	free(phrase->paths);
	free(phrase->warps);
}

static void destroy(struct kws_decoder *decoder)
{
	struct search *self = (struct search *)decoder;

	while (self->count)
		clear_phrase(&self->phrases[--self->count]);
	free(self->phrases);
	free(self);
}

static int open_warps(struct search *self, struct phrase *phrase, struct kws_error *error)
{
	const struct kws_templates *templates = phrase->keyword->templates;

	self->rows = kws_features_share(self->base.features, self->card->frontend, self->card->hop,
					error);
	if (self->rows)
		phrase->warps = kws_alloc(templates->count, sizeof(*phrase->warps), error);
	if (!phrase->warps)
		return -ENOMEM;
	phrase->warp_count = templates->count;
	for (unsigned int i = 0; i < templates->count; i++)
		kws_warp_init(&phrase->warps[i], &templates->templates[i]);
	kws_sketcher_init(&self->sketcher, self->card);
	return 0;
}

static int add_keyword(struct kws_decoder *decoder, struct kws_keyword *keyword,
		       struct kws_error *error)
{
	struct search *self = (struct search *)decoder;
	struct phrase *phrases = reallocarray(self->phrases, self->count + 1, sizeof(*phrases));
	struct phrase phrase = { keyword, .threshold = NAN };

	if (!phrases)
		return kws_fail(error, ENOMEM, "%m");
	self->phrases = phrases;
	if (keyword->phrase)
		phrase.paths = kws_paths_new(&keyword->phrase->graph, self->card->rarity, error);
	if (keyword->phrase ? !phrase.paths : open_warps(self, &phrase, error) < 0)
		return -ENOMEM;
	phrases[self->count++] = phrase;
	return 0;
}

static void remove_keyword(struct kws_decoder *decoder, const struct kws_keyword *keyword)
{
	struct search *self = (struct search *)decoder;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < self->count; i++) {
		if (self->phrases[i].keyword == keyword)
			clear_phrase(&self->phrases[i]);
		else
			self->phrases[kept++] = self->phrases[i];
	}
	self->count = kept;
}

/* Such as a typed phrase and the taught word that mends it. */
static bool are_namesakes(const struct phrase *a, const struct phrase *b)
{
	return kws_text_same_name(a->keyword->name, b->keyword->name);
}

static bool compete(const struct phrase *a, const struct phrase *b)
{
	if (a->paths && b->paths)
		return !kws_phrases_are_alike(a->keyword->phrase, b->keyword->phrase);
	return !are_namesakes(a, b);
}

static void forget_older(struct phrase *phrase, int age)
{
	if (phrase->paths)
		kws_paths_forget_older(phrase->paths, age);
	for (unsigned int i = 0; i < phrase->warp_count; i++)
		kws_warp_forget_older(&phrase->warps[i], age + KWS_TAUGHT_LAG);
}

static void forget(struct phrase *phrase)
{
	if (phrase->paths)
		kws_paths_forget(phrase->paths);
	for (unsigned int i = 0; i < phrase->warp_count; i++)
		kws_warp_init(&phrase->warps[i], phrase->warps[i].template);
}

struct wait {
	const struct kws_match *match;
	int64_t frame;
	bool is_own; /* the paths are those of the match's own phrase */
};

/* Whether @path may yet beat the held match. */
static bool is_promising(const struct kws_path *path, const void *userdata)
{
	const struct wait *wait = userdata;
	const struct kws_match *match = wait->match;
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

/* Whether a way through @warp may yet beat the held match. */
static bool has_promising_way(const struct kws_warp *warp, const struct wait *wait)
{
	const struct kws_match *match = wait->match;
	const int count = warp->template->count, held = wait->frame - match->last;
	const double rarity = kws_match_get_taught_rarity(match);
	/* A longer word can win with less. */
	const double least =
		wait->is_own && !warp->template->is_rival ? rarity : MIN(rarity, rarity / 2);

	for (int done = 2 * KWS_TAUGHT_LAG; done < count; done++) {
		const struct kws_fit fit = kws_warp_get_fit(warp, done);
		const int64_t first = wait->frame + 1 - fit.age + KWS_TAUGHT_LAG;

		if (fit.rarity > least && 2 * first <= match->first + match->last &&
		    held < HOLD_FOR_LONGER + count)
			return true;
	}
	return false;
}

static bool waits_for(const struct search *self, const struct phrase *held,
		      const struct phrase *phrase)
{
	struct wait wait = { &held->match, self->frame, phrase == held };

	if (phrase->paths)
		return kws_paths_have_any(phrase->paths, is_promising, &wait) &&
		       (wait.is_own || compete(phrase, held));
	for (const struct kws_warp *warp = phrase->warps; warp < phrase->warps + phrase->warp_count;
	     warp++) {
		if (has_promising_way(warp, &wait) &&
		    (wait.is_own || warp->template->is_rival || compete(phrase, held)))
			return true;
	}
	return false;
}

static bool must_wait(const struct search *self, const struct phrase *held)
{
	if (self->frame - held->match.last < HOLD + (held->warps ? KWS_TAUGHT_LAG : 0))
		return true;
	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		if (waits_for(self, held, phrase))
			return true;
	}
	return false;
}

/* By how much a typed @phrase beats the other typed readings of its sound, beyond KWS_LEAD. */
static double get_lead(const struct search *self, const struct phrase *phrase)
{
	const struct kws_match *match = &phrase->match;
	const double least = MAX(FAINTEST, MIN(match->rarity, 1) - OUTCLASSED);
	double lead = INFINITY;

	/* A rival's merit has KWS_LEAD in it. */
	if (kws_matches_share_sound(&phrase->rival, match))
		lead = match->merit - phrase->rival.merit;
	for (struct phrase *other = self->phrases; other < get_end(self); other++) {
		if (other != phrase && other->paths &&
		    kws_matches_share_sound(&other->match, match) && other->match.rarity >= least &&
		    compete(other, phrase))
			lead = MIN(lead, match->merit - other->match.merit - KWS_LEAD);
	}
	return lead;
}

/* The same in decades, wherever one of two is taught. A rival is that of its namesakes too. */
static double get_taught_lead(const struct search *self, const struct phrase *phrase)
{
	double lead = INFINITY;

	for (struct phrase *other = self->phrases; other < get_end(self) && self->rows; other++) {
		const struct kws_match *match =
			are_namesakes(other, phrase) ? &other->rival : &other->match;

		lead = fmin(lead, kws_match_get_taught_lead(&phrase->match, match));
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
		if (compete(other, phrase))
			forget_older(other, self->frame - phrase->match.last + 1);
	}
}

static void settle(struct search *self, struct phrase *phrase)
{
	struct kws_match *match = &phrase->match;
	const double lead = phrase->paths ? get_lead(self, phrase) : INFINITY;
	const double taught_lead = get_taught_lead(self, phrase);
	const double rarity = fmin(fmin(match->rarity, lead / LEAD_A_DECADE), taught_lead);
	const struct kws_hit hit = {
		.keyword = phrase->keyword,
		.start = get_position(self, match->first - BEFORE_FIRST_FRAMES),
		.end = get_position(self, match->last) + AFTER_LAST_FRAME,
		.confidence = kws_rarity_to_confidence(rarity),
		.is_near_miss = lead < -KWS_LEAD || taught_lead < 0,
		.pause_before = self->pauses[(uint8_t)(match->first - BEFORE_FIRST_FRAMES - 1)] *
				KWS_PHONEME_FRAME_SAMPLES,
	};

	match->state = KWS_MATCH_SETTLED;
	if (rarity >= 0)
		take_sound(self, phrase);
	/* A confirmer does not know a taught word, so it may not overrule one. */
	if (rarity >= phrase->least_rarity &&
	    (taught_lead >= 0 || phrase->threshold < KEEP_ALL_UNDER))
		self->base.on_hit(&hit, self->base.userdata);
}

static void take_match(struct search *self, struct phrase *phrase, struct kws_match match)
{
	const struct kws_match *known = &phrase->match;
	const bool is_same_sound = kws_matches_share_sound(known, &match);
	struct kws_keyword *keyword = phrase->keyword;

	keyword->confidence = MAX(keyword->confidence, kws_rarity_to_confidence(match.rarity));
	if (match.rarity < MIN(FAINTEST, phrase->least_rarity))
		return;
	if (is_same_sound &&
	    match.rarity <= known->rarity + (known->state == KWS_MATCH_SETTLED) * BETTER)
		return;
	if (!is_same_sound && known->state == KWS_MATCH_HELD)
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
		forget(phrase);
}

static void take_rival(struct phrase *phrase, struct kws_match rival)
{
	const struct kws_match *known = &phrase->rival;
	const bool is_better =
		phrase->paths ? rival.merit > known->merit : rival.rarity > known->rarity;

	if (rival.rarity >= FAINTEST && (is_better || !kws_matches_share_sound(known, &rival)))
		phrase->rival = rival;
}

static void extend_paths(struct search *self, struct phrase *phrase,
			 const struct kws_evidence *evidence)
{
	const struct kws_rarity_tables *tables = self->card->rarity;
	const bool keep_all = phrase->threshold < KEEP_ALL_UNDER;
	struct kws_arrivals arrivals;

	if (self->frame - self->last_spoken == LONGEST_PAUSE)
		kws_paths_forget(phrase->paths);
	if (!kws_paths_extend(phrase->paths, evidence, keep_all, &arrivals))
		return;
	if (arrivals.rival.age)
		take_rival(phrase, kws_match_of_path(&arrivals.rival, tables, self->frame));
	if (arrivals.own.age)
		take_match(self, phrase, kws_match_of_path(&arrivals.own, tables, self->frame));
}

static void extend_warps(struct search *self, struct phrase *phrase,
			 const struct kws_sketch *sketch)
{
	for (struct kws_warp *warp = phrase->warps; warp < phrase->warps + phrase->warp_count;
	     warp++) {
		struct kws_match match;

		kws_warp_extend(warp, sketch);
		match = kws_match_of_warp(warp, self->frame);
		if (match.rarity == -INFINITY)
			continue;
		if (warp->template->is_rival)
			take_rival(phrase, match);
		else
			take_match(self, phrase, match);
	}
}

/* False if no taught word listens, or if the scores are replayed without their sound. */
static bool sketch_frame(const struct search *self, const int8_t *logits, struct kws_sketch *sketch)
{
	const int64_t scored = self->position + self->card->delay;
	const int64_t delay = self->card->delay / KWS_PHONEME_FRAME_SAMPLES * KWS_ROWS_A_FRAME;
	const int64_t last_row = (scored - KWS_FRAME_SAMPLES) / KWS_HOP_SAMPLES - delay;
	int8_t rows[KWS_SKETCH_ROWS * KWS_BANDS];

	if (!self->rows || !self->base.history->position)
		return false;
	kws_features_read(self->rows, last_row + 1 - KWS_SKETCH_ROWS, KWS_SKETCH_ROWS, rows);
	kws_sketch(&self->sketcher, logits, rows, sketch);
	return true;
}

static bool is_hidden(const struct search *self)
{
	return self->card->delay >= KWS_CUT_LOOK_AHEAD &&
	       kws_cut_follows(self->base.history, self->position);
}

static void extend_all(struct search *self, const int8_t *logits)
{
	struct kws_evidence evidence;
	struct kws_sketch sketch;
	const bool has_sketch = sketch_frame(self, logits, &sketch);

	kws_weigh(&self->weighing, logits, &evidence);
	if (is_hidden(self))
		kws_weigh_hidden(self->card, &evidence);
	if (evidence.is_speech)
		self->last_spoken = self->frame;
	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		const struct kws_keyword *keyword = phrase->keyword;

		if (keyword->threshold != phrase->threshold ||
		    keyword->leniency != phrase->leniency)
			follow_settings(phrase);
		if (phrase->least_rarity == INFINITY)
			continue;
		if (phrase->paths)
			extend_paths(self, phrase, &evidence);
		else if (has_sketch)
			extend_warps(self, phrase, &sketch);
	}
}

static void take_frame(struct search *self, const int8_t *logits)
{
	if (!self->base.is_resting)
		extend_all(self, logits);
	self->pauses[(uint8_t)self->frame] = MIN(self->frame - self->last_spoken, UINT8_MAX);
	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		if (phrase->match.state == KWS_MATCH_HELD && !must_wait(self, phrase))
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
		if (phrase->match.state == KWS_MATCH_HELD)
			settle(self, phrase);
	}
	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		phrase->match.state = phrase->rival.state = KWS_MATCH_NONE;
		forget(phrase);
	}
	self->position = 0;
	self->last_spoken = self->frame;
}

static int64_t get_horizon(const struct kws_decoder *decoder)
{
	const struct search *self = (const struct search *)decoder;
	int64_t earliest = self->frame + 1 - (self->rows ? KWS_TAUGHT_LAG : 0);

	for (struct phrase *phrase = self->phrases; phrase < get_end(self); phrase++) {
		if (phrase->match.state == KWS_MATCH_HELD)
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
