// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "decoder/recognizer.h"

#include <string.h>

#include "util/error.h"

#define FRAME ((int64_t)KWS_PHONEME_FRAME_SAMPLES)
#define NATS(nats) ((nats)*KWS_SCORE_OF_A_NAT)

/* These count frames. */
#define KEPT 64
#define BEFORE_VOICE 3 /* a word may begin so long before the model is sure of a voice */
#define LEAST_SPOKEN 5 /* less is a noise, and no utterance */
/* The pause after a sentence that is over, one that could go on, and one that must. */
#define SHORT_PAUSE 8
#define LONG_PAUSE 22
#define LONGEST_PAUSE 40
#define PAUSE_AFTER_TALK 14

/* A path that is further behind a whole sentence is not waited for. */
#define MOST_BEHIND NATS(8)
/* The search is given up under the first score, less the second for each spoken frame. */
#define HOPELESS NATS(-100)
#define HOPELESS_A_FRAME NATS(5)

enum state {
	ASLEEP,
	WAITING, /* for a voice */
	READING,
	LOST, /* in talk that is no sentence */
};

struct kws_recognizer {
	struct kws_sentence_search *search;
	struct kws_weighing weighing;
	bool needs_waking;
	kws_utterance_fn on_utterance;
	void *userdata;

	/* Frames are counted from the first that was taken, whose sound begins at @origin. */
	int64_t origin, count;
	int64_t next; /* the first that has not been heard */
	enum state state;
	int64_t turn_first, turn_end; /* an utterance may begin in these */
	int64_t free_until;	      /* the frames before may still be the wake word's */

	/* Of the present utterance. */
	int64_t first, first_spoken, last_spoken;
	int spoken;
	struct kws_progress progress;
	struct kws_utterance utterance;

	int8_t frames[]; /* the latest KEPT */
};

static void reset(struct kws_recognizer *self)
{
	self->count = self->next = self->turn_first = self->free_until = 0;
	self->turn_end = INT64_MAX;
	self->state = self->needs_waking ? ASLEEP : WAITING;
}

struct kws_recognizer *kws_recognizer_new(const struct kws_sentences *grammar,
					  const struct kws_card *card, bool needs_waking,
					  kws_utterance_fn on_utterance, void *userdata,
					  struct kws_error *error)
{
	CLEANUP(free)
	struct kws_recognizer *self =
		kws_alloc(1, sizeof(*self) + (size_t)KEPT * card->frame_scores, error);

	if (!self)
		return NULL;
	kws_weighing_init(&self->weighing, card);
	self->needs_waking = needs_waking;
	self->on_utterance = on_utterance;
	self->userdata = userdata;
	reset(self);
	self->search = kws_sentence_search_new(grammar, card, error);
	return self->search ? TAKE(self) : NULL;
}

void kws_recognizer_free(struct kws_recognizer *self)
{
	if (self)
		kws_sentence_search_free(self->search);
	free(self);
}

static int8_t *get_logits(struct kws_recognizer *self, int64_t frame)
{
	return self->frames + frame % KEPT * self->weighing.card->frame_scores;
}

static int64_t get_position(const struct kws_recognizer *self, int64_t frame)
{
	return self->origin + frame * FRAME;
}

static int64_t get_oldest(const struct kws_recognizer *self)
{
	return MAX(self->count - KEPT, 0);
}

void kws_recognizer_wake(struct kws_recognizer *self, int64_t earliest, int64_t latest,
			 bool is_sure)
{
	if (!self->count || (!is_sure && self->state == READING && self->spoken >= LEAST_SPOKEN))
		return;
	self->turn_first = MAX((earliest - self->origin) / FRAME, get_oldest(self));
	self->free_until = (latest - self->origin) / FRAME;
	self->turn_end = self->free_until + KWS_TURN_SAMPLES / FRAME;
	self->next = self->turn_first;
	self->state = WAITING;
}

static void wait_for_voice(struct kws_recognizer *self)
{
	self->state = WAITING;
	self->turn_first = self->next;
}

static int64_t get_first_frame(const struct kws_recognizer *self)
{
	const struct kws_utterance *utterance = &self->utterance;

	return utterance->count ? self->first + utterance->readings[0].first : self->first_spoken;
}

/* The utterance ends with the frame @last. */
static void answer(struct kws_recognizer *self, int64_t last)
{
	const int64_t first = MIN(get_first_frame(self), last);

	wait_for_voice(self);
	if (self->needs_waking)
		self->state = ASLEEP;
	self->utterance.length = (last + 2 - self->first) * FRAME;
	self->on_utterance(&self->utterance, get_position(self, first - 1),
			   get_position(self, last + 2), self->userdata);
}

/* Its end is the present, since other events have not waited for it. */
static void give_up(struct kws_recognizer *self)
{
	self->utterance.count = 0;
	if (self->spoken >= LEAST_SPOKEN)
		answer(self, self->next - 2);
	else
		wait_for_voice(self);
}

static bool is_finished(const struct kws_progress *progress)
{
	return progress->finished != KWS_NO_PATH &&
	       progress->finished >= progress->best - MOST_BEHIND;
}

static void judge(struct kws_recognizer *self)
{
	struct kws_utterance *utterance = &self->utterance;

	utterance->is_weighed = false;
	utterance->count = kws_sentence_search_list(self->search, utterance->readings);
	if (kws_utterance_get_confidence(utterance) >= KWS_USUAL_THRESHOLD &&
	    is_finished(&self->progress))
		answer(self, self->first + self->progress.last_spoken);
	/*
	 * A doubtful one ends now, so that another channel's sure one comes before it. So does one
	 * that other events have not waited for.
	 */
	else if (kws_utterance_is_plausible(utterance))
		answer(self, self->next - 2);
	else
		self->state = LOST;
}

/* No more will come, so the start of a sentence that fits better is no longer waited for. */
static void judge_at_last(struct kws_recognizer *self)
{
	if (self->progress.finished > self->progress.unbegun)
		judge(self);
	else
		self->state = LOST;
}

static void decide(struct kws_recognizer *self)
{
	const struct kws_progress *progress = &self->progress;
	const int64_t frame = self->next - 1, pause = frame - self->last_spoken;
	const bool may_go_on = progress->unfinished >= progress->finished - MOST_BEHIND;
	const int64_t waited = frame - self->first - progress->last_spoken;

	if (is_finished(progress) && progress->finished > progress->unbegun &&
	    waited >= (may_go_on ? LONG_PAUSE : SHORT_PAUSE))
		judge(self);
	else if (progress->unbegun >= progress->best - MOST_BEHIND && pause >= SHORT_PAUSE)
		wait_for_voice(self);
	else if (pause >= LONGEST_PAUSE)
		judge_at_last(self);
	else if (self->next - self->first == KWS_MAX_UTTERANCE_FRAMES ||
		 progress->best < HOPELESS - HOPELESS_A_FRAME * self->spoken)
		self->state = LOST;
}

/* Go back a little, and read from there. */
static void begin_reading(struct kws_recognizer *self, int64_t frame)
{
	self->first = MAX(frame - BEFORE_VOICE, MAX(self->turn_first, get_oldest(self)));
	self->next = self->first;
	self->first_spoken = self->last_spoken = frame;
	self->spoken = 0;
	self->progress.finished = KWS_NO_PATH;
	self->state = READING;
	kws_sentence_search_begin(self->search);
}

static void hear_next(struct kws_recognizer *self)
{
	const int64_t frame = self->next++;
	const bool is_free = frame < self->free_until;
	struct kws_evidence evidence;

	kws_weigh(&self->weighing, get_logits(self, frame), &evidence);
	if (self->state == WAITING) {
		if (frame >= self->turn_end)
			self->state = ASLEEP;
		else if (evidence.is_speech)
			begin_reading(self, frame);
		return;
	}

	if (evidence.is_speech) {
		self->last_spoken = frame;
		self->spoken += !is_free;
	}
	if (self->state == READING) {
		self->progress = kws_sentence_search_take(self->search, &evidence, is_free);
		decide(self);
	}
	/* Whoever has said the wake word is owed an answer, even if a radio goes on talking. */
	if (self->state == LOST && (frame - self->last_spoken >= PAUSE_AFTER_TALK ||
				    frame - KWS_TURN_SAMPLES / FRAME >= self->turn_end))
		give_up(self);
}

static void catch_up(struct kws_recognizer *self)
{
	while (self->state != ASLEEP && self->next < self->count)
		hear_next(self);
}

void kws_recognizer_take(struct kws_recognizer *self, const struct kws_scores *scores)
{
	const struct kws_card *card = self->weighing.card;
	const int64_t frames = scores->count / card->frame_scores;

	catch_up(self);
	self->origin = (int64_t)scores->position - card->delay - (self->count + frames) * FRAME;
	for (int64_t i = 0; i < frames; i++) {
		memcpy(get_logits(self, self->count++), scores->values + i * card->frame_scores,
		       card->frame_scores);
		catch_up(self);
	}
}

void kws_recognizer_finish(struct kws_recognizer *self)
{
	catch_up(self);
	if (self->state == READING)
		judge_at_last(self);
	if (self->state == READING || self->state == LOST)
		give_up(self);
	reset(self);
}

int64_t kws_recognizer_get_horizon(const struct kws_recognizer *self)
{
	if (self->state == ASLEEP || !self->count)
		return INT64_MAX;
	if (self->state == READING && is_finished(&self->progress))
		return get_position(self, self->first + self->progress.last_spoken);
	return get_position(self, self->next);
}
