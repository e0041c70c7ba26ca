// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "decoder/recognizer.h"

#include <string.h>

#include "decoder/foreground.h"
#include "util/error.h"

#define FRAME ((int64_t)KWS_PHONEME_FRAME_SAMPLES)
#define NATS(nats) ((nats)*KWS_SCORE_OF_A_NAT)

/* These count frames. */
#define KEPT 64
#define BEFORE_VOICE 3 /* a word may begin so long before the model is sure of a voice */
#define BEFORE_LOUD 12 /* and so long before the voice is at its level */
#define WAKE_WORD 12   /* so many before its end give its level */
#define OPENING 28     /* a voice reaches its level in so many */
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
	struct kws_foreground foreground;
	bool needs_waking;
	kws_utterance_fn on_utterance;
	void *userdata;

	/* Frames are counted from the first that was taken, whose sound begins at @origin. */
	int64_t origin, count;
	int64_t next; /* the first that has not been heard */
	enum state state;
	int64_t turn_first, turn_end; /* an utterance may begin in these */
	int64_t free_until;	      /* the frames before may still be the wake word's */
	int64_t weighed;	      /* the foreground has the voice of the frames before */
	int wake_level;
	bool owes_answer;

	/* Of the present utterance. */
	int64_t first, first_spoken, last_spoken;
	int spoken;
	struct kws_progress progress;
	struct kws_utterance utterance;

	int8_t frames[]; /* the latest KEPT */
};

static void reset(struct kws_recognizer *self)
{
	self->count = self->next = self->turn_first = self->free_until = self->weighed = 0;
	self->turn_end = INT64_MAX;
	self->foreground = (struct kws_foreground){ 0 };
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
	self->next = self->weighed = self->turn_first;
	self->wake_level = kws_foreground_get_level(&self->foreground, self->turn_first - WAKE_WORD,
						    self->turn_first);
	self->owes_answer = false;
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

/* Whether a louder voice is known to follow the present frame. */
static bool is_overtaken(const struct kws_recognizer *self)
{
	return self->next < self->weighed;
}

/* Its end is the present, since other events have not waited for it. */
static void refuse(struct kws_recognizer *self)
{
	self->utterance.count = 0;
	answer(self, self->next - 2);
}

/* After a fainter voice the user is still waited for, and so its answer comes at the turn's end. */
static void give_up(struct kws_recognizer *self)
{
	const bool is_fainter = is_overtaken(self) ||
				kws_foreground_is_drowned(&self->foreground, self->wake_level);

	self->owes_answer |= self->spoken >= LEAST_SPOKEN;
	if (self->spoken >= LEAST_SPOKEN && !is_fainter)
		refuse(self);
	else
		wait_for_voice(self);
}

static void end_turn(struct kws_recognizer *self)
{
	if (self->owes_answer)
		refuse(self);
	self->state = ASLEEP;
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
	    is_finished(&self->progress) && !is_overtaken(self))
		answer(self, self->first + self->progress.last_spoken);
	/*
	 * A doubtful one ends now, so that another channel's sure one comes before it. So does one
	 * that other events have not waited for.
	 */
	else if (kws_utterance_is_plausible(utterance) && !is_overtaken(self))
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
static void begin_reading(struct kws_recognizer *self, int64_t frame, int back)
{
	self->first = MAX(frame - back, MAX(self->turn_first, get_oldest(self)));
	self->next = self->first;
	self->first_spoken = self->last_spoken = frame;
	self->spoken = 0;
	self->progress.finished = KWS_NO_PATH;
	self->state = READING;
	kws_sentence_search_begin(self->search);
}

/*
 * The voice is louder than it was thought to be, so more of the earlier sound may be behind it.
 * Returns whether that is heard again.
 */
static bool go_back(struct kws_recognizer *self)
{
	const int64_t oldest = get_oldest(self);
	const int64_t own = MAX(self->first, self->free_until + BEFORE_LOUD);

	if (self->first >= oldest) {
		begin_reading(self, self->first, 0);
		return true;
	}
	if (self->state == READING &&
	    !kws_foreground_has_risen(&self->foreground, own, oldest + OPENING))
		return false;
	/* The beginning is gone, so the rest counts only after a pause. */
	self->state = LOST;
	self->next = self->last_spoken = oldest;
	self->spoken = 0;
	return true;
}

static void hear_next(struct kws_recognizer *self)
{
	const int64_t frame = self->next++;
	const bool is_free = frame < self->free_until, is_new = frame >= self->weighed;
	struct kws_evidence evidence;

	kws_weigh(&self->weighing, get_logits(self, frame), &evidence);
	if (self->state == WAITING && is_new)
		kws_foreground_forget(&self->foreground);
	evidence.is_faint = kws_foreground_is_faint(&self->foreground, frame);
	evidence.is_behind = kws_foreground_is_behind(&self->foreground, frame);
	evidence.is_speech &= !evidence.is_behind;
	if (self->state == WAITING) {
		if (frame >= self->turn_end)
			end_turn(self);
		else if (evidence.is_speech)
			begin_reading(self, frame, is_new ? BEFORE_VOICE : BEFORE_LOUD);
		return;
	}

	if (evidence.is_speech && is_new && !is_free) {
		self->weighed = self->next;
		if (kws_foreground_add_voice(&self->foreground, frame) && go_back(self))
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

void kws_recognizer_take(struct kws_recognizer *self, const struct kws_scores *scores,
			 const struct kws_history *history)
{
	const struct kws_card *card = self->weighing.card;
	const int64_t frames = scores->count / card->frame_scores;

	catch_up(self);
	self->origin = (int64_t)scores->position - card->delay - (self->count + frames) * FRAME;
	for (int64_t i = 0; i < frames; i++) {
		/* The sound is ahead of its scores. Replayed ones have none. */
		const int64_t ahead = self->count + card->delay / FRAME;

		if (history->position)
			kws_foreground_measure(&self->foreground, ahead, history,
					       (int64_t)scores->position -
						       (frames - 1 - i) * FRAME);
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
	if (self->state == WAITING && self->needs_waking)
		end_turn(self);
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
