// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Who may wait for the confirmer, on a clock of the test's own. */
#include "confirmer/queue.h"
#include "support.h"

#define STREAMS 20
#define COST 500
#define SECONDS 600

struct outcome {
	unsigned int asked[STREAMS], scored[STREAMS], late;
};

/* Each stream has a match at random moments, on average once in its period. */
static struct outcome simulate(const unsigned int periods[STREAMS])
{
	struct kws_questions questions = { .timeout = KWS_LIVE_TIMEOUT_MS };
	struct kws_asker askers[STREAMS] = { 0 };
	struct kws_question *sent = NULL;
	unsigned short seed[3] = { 1 };
	struct outcome outcome = { 0 };
	uint64_t sent_at = 0;

	kws_questions_note_cost(&questions, COST);
	for (uint64_t now = 1; now < SECONDS * 1000; now++) {
		if (sent && now == sent_at + COST) {
			outcome.scored[sent->asker - askers] += now <= sent->deadline;
			outcome.late += now > sent->deadline;
			TAKE(sent)->asker = NULL;
		}
		if (!sent && (sent = kws_questions_choose(&questions, now))) {
			sent->is_sent = true;
			sent_at = now;
		}
		for (unsigned int i = 0; i < STREAMS; i++) {
			if (nrand48(seed) % periods[i])
				continue;
			outcome.asked[i]++;
			kws_questions_admit(&questions, &askers[i], now, now,
					    sent ? (int64_t)(now - sent_at) : -1);
		}
		KWS_FOR_EACH_QUESTION(question, &questions) {
			if (question->deadline == KWS_PASSED_OVER)
				question->asker = NULL;
		}
	}
	return outcome;
}

static void test_under_overload_all_of_its_work_is_in_time(void **state)
{
	unsigned int periods[STREAMS], scored = 0;
	struct outcome outcome;

	for (unsigned int i = 0; i < STREAMS; i++)
		periods[i] = 3000;
	outcome = simulate(periods);
	for (unsigned int i = 0; i < STREAMS; i++) {
		assert_in_range(outcome.scored[i], 45, 75);
		scored += outcome.scored[i];
	}
	assert_int_equal(outcome.late, 0);
	assert_true(scored > 0.95 * SECONDS * 1000 / COST);
}

static void test_a_stream_that_never_rests_leaves_the_others_their_turns(void **state)
{
	unsigned int periods[STREAMS] = { 100 }, asked = 0, scored = 0;
	struct outcome outcome;

	for (unsigned int i = 1; i < STREAMS; i++)
		periods[i] = 60000;
	outcome = simulate(periods);
	for (unsigned int i = 1; i < STREAMS; i++) {
		asked += outcome.asked[i];
		scored += outcome.scored[i];
	}
	/* First come, first served would score a fifth. */
	assert_true(scored > 0.85 * asked);
}

static void test_a_stalled_process_is_not_waited_for_but_an_idle_one_is_asked(void **state)
{
	struct kws_questions questions = { .timeout = KWS_LIVE_TIMEOUT_MS };
	struct kws_asker asker = { 0 };

	assert_null(kws_questions_admit(&questions, &asker, 1, 9000, KWS_LIVE_TIMEOUT_MS));
	kws_questions_note_cost(&questions, 60000);
	assert_null(kws_questions_admit(&questions, &asker, 2, 9000, 1));
	assert_non_null(kws_questions_admit(&questions, &asker, 3, 9000, -1));
}

static void test_without_a_timeout_only_the_length_is_a_limit(void **state)
{
	struct kws_questions questions = { 0 };
	struct kws_asker asker = { 0 };

	kws_questions_note_cost(&questions, 60000);
	for (unsigned int i = 1; i <= KWS_CONFIRMER_QUEUE_LENGTH; i++)
		assert_non_null(kws_questions_admit(&questions, &asker, i, i, 60000));
	assert_null(kws_questions_admit(&questions, &asker, 99, 99, 60000));
	assert_int_equal(kws_questions_choose(&questions, 999999)->id, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_under_overload_all_of_its_work_is_in_time),
		cmocka_unit_test(test_a_stream_that_never_rests_leaves_the_others_their_turns),
		cmocka_unit_test(test_a_stalled_process_is_not_waited_for_but_an_idle_one_is_asked),
		cmocka_unit_test(test_without_a_timeout_only_the_length_is_a_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
