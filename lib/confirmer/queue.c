// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "confirmer/queue.h"

/* Answers differ in cost, so a quarter is kept in hand. */
static uint64_t get_allowance(const struct kws_questions *self)
{
	return self->cost + self->cost / 4;
}

static bool is_queued(const struct kws_question *question)
{
	return !question->is_sent && question->deadline != KWS_PASSED_OVER;
}

static bool has_time_for_another(const struct kws_questions *self, int64_t busy_for)
{
	uint64_t needed = get_allowance(self) + MAX((int64_t)self->cost - busy_for, 0);

	/* An idle process is always asked, or one that was once slow would never be again. */
	if (!self->timeout || busy_for < 0)
		return true;
	KWS_FOR_EACH_QUESTION(question, self)
		needed += is_queued(question) ? self->cost : 0;
	return busy_for < self->timeout && needed <= self->timeout;
}

static bool make_room_for(struct kws_questions *self, const struct kws_asker *asker)
{
	struct kws_question *loser = NULL;

	KWS_FOR_EACH_QUESTION(question, self) {
		if (is_queued(question) &&
		    question->previous_turn > (loser ? loser->previous_turn : asker->last_turn))
			loser = question;
	}
	if (!loser)
		return false;
	if (loser->asker->last_turn == loser->turn)
		loser->asker->last_turn = loser->previous_turn;
	loser->deadline = KWS_PASSED_OVER;
	return true;
}

static struct kws_question *find_free_place(struct kws_questions *self)
{
	for (size_t i = 0; i < ARRAY_SIZE(self->places); i++) {
		if (!self->places[i].asker)
			return &self->places[i];
	}
	return NULL;
}

struct kws_question *kws_questions_admit(struct kws_questions *self, struct kws_asker *asker,
					 uint64_t id, uint64_t now, int64_t busy_for)
{
	struct kws_question *question = find_free_place(self);

	if (!question || (!has_time_for_another(self, busy_for) && !make_room_for(self, asker)))
		return NULL;
	*question = (struct kws_question){
		.asker = asker,
		.id = id,
		.deadline = self->timeout ? now + self->timeout : KWS_NEVER,
		.turn = ++self->last_turn,
		.previous_turn = asker->last_turn,
	};
	asker->last_turn = question->turn;
	return question;
}

struct kws_question *kws_questions_choose(struct kws_questions *self, uint64_t now)
{
	struct kws_question *oldest = NULL;

	KWS_FOR_EACH_QUESTION(question, self) {
		if (!is_queued(question))
			continue;
		if (now + self->cost > question->deadline)
			question->deadline = KWS_PASSED_OVER;
		else if (!oldest || question->turn < oldest->turn)
			oldest = question;
	}
	return oldest;
}

void kws_questions_note_cost(struct kws_questions *self, uint64_t cost)
{
	/* The cap keeps one long stall from counting for many answers. */
	cost = MIN(cost, self->timeout);
	self->cost = self->cost ? (3 * (uint64_t)self->cost + cost) / 4 : cost;
}

uint64_t kws_questions_get_deadline(const struct kws_questions *self)
{
	uint64_t deadline = KWS_NEVER;

	KWS_FOR_EACH_QUESTION(question, self)
		deadline = MIN(deadline, question->deadline);
	return deadline;
}
