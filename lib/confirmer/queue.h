/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The candidates that wait for the confirmer, and the rule for who may wait. It has no clock and no
 * process. Times are milliseconds.
 *
 * Work on a candidate that will be late is wasted, and makes the next one late too. So the queue
 * takes only as many as can be answered in time, going by what the latest answers cost. When that
 * is reached, a newcomer takes the place of a candidate whose asker had its last turn more
 * recently, so a stream with a television in it cannot crowd out the others.
 */
#ifndef KWS_CONFIRMER_QUEUE_H
#define KWS_CONFIRMER_QUEUE_H

#include "kws.h"
#include "util/macros.h"

#define KWS_CONFIRMER_QUEUE_LENGTH 32
#define KWS_NEVER UINT64_MAX
/* The deadline of a question that is to be answered without a score at once. */
#define KWS_PASSED_OVER 0

/* One stream that asks. Its owner embeds it. */
struct kws_asker {
	/* @score is for kws_detector_confirm(), and NAN for none. */
	void (*on_answer)(struct kws_asker *asker, uint64_t id, double score);
	/* In its place, for a choice that has been made. The rest is for kws_detector_choose(). */
	void (*on_choice)(struct kws_asker *asker, uint64_t id, const double *likelihoods,
			  unsigned int count);
	/* Once a candidate needs no score any more, its answer is NAN. */
	bool (*is_needed)(struct kws_asker *asker, uint64_t id);
	uint64_t last_turn; /* the queue's; starts as 0 */
};

struct kws_question {
	struct kws_asker *asker; /* NULL in a free place */
	uint64_t id, deadline;
	uint64_t turn, previous_turn; /* its own, and that of its asker before it */
	bool is_sent;
};

/* Starts as zeros, but for the timeout. */
struct kws_questions {
	unsigned int timeout; /* 0 for none */
	unsigned int cost;    /* of one answer; 0 until there has been one */
	uint64_t last_turn;
	struct kws_question places[KWS_CONFIRMER_QUEUE_LENGTH];
};

/* @busy_for is how long the process has worked on its present request, or -1 if it has none. */
struct kws_question *kws_questions_admit(struct kws_questions *questions, struct kws_asker *asker,
					 uint64_t id, uint64_t now, int64_t busy_for);
/* The one to send now, or NULL. Those before it that would be late are passed over. */
struct kws_question *kws_questions_choose(struct kws_questions *questions, uint64_t now);
void kws_questions_note_cost(struct kws_questions *questions, uint64_t cost);
/* KWS_NEVER if none has a deadline. */
uint64_t kws_questions_get_deadline(const struct kws_questions *questions);

#define KWS_FOR_EACH_QUESTION(question, questions)                                        \
	for (typeof (&(questions)->places[0])(question) = (questions)->places;            \
	     (question) < (questions)->places + KWS_CONFIRMER_QUEUE_LENGTH; (question)++) \
		if ((question)->asker)

#endif
