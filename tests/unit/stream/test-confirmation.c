// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a confirmer's answers, and their absence, do to events. */
#include "support.h"

#include <math.h>
#include <string.h>

#include "detector/confirmation.h"

#define YES 20
#define NO (-20)

static struct kws_confirmation confirmation;
static char fired[2 * KWS_MAX_CANDIDATES];
static double last_confidence, answer_at_once;
static uint64_t last_id;
static bool accepts;

static void on_event(const struct kws_event *event, void *userdata)
{
	fired[strlen(fired)] = event->keyword[0];
	last_confidence = event->confidence;
}

static bool on_candidate(const struct kws_candidate *candidate, void *userdata)
{
	last_id = candidate->id;
	if (answer_at_once)
		kws_confirmation_answer(&confirmation, candidate->id, answer_at_once);
	return accepts;
}

static int set_up(void **state)
{
	confirmation =
		(struct kws_confirmation){ .on_event = on_event, .on_candidate = on_candidate };
	memset(fired, 0, sizeof(fired));
	answer_at_once = 0;
	accepts = true;
	return 0;
}

/* Returns the candidate's id, or 0 if the confirmer was not asked. */
static uint64_t match(const char *phrase, double confidence)
{
	const int16_t sample = 0;

	last_id = 0;
	kws_confirmation_ask(&confirmation,
			     &(struct kws_event){ .keyword = phrase, .confidence = confidence },
			     0.5, &sample, 1);
	return last_id;
}

static void test_the_score_decides_a_doubtful_match(void **state)
{
	kws_confirmation_answer(&confirmation, match("a", 0.4), YES);
	assert_true(last_confidence >= 0.5);
	kws_confirmation_answer(&confirmation, match("b", 0.52), NO);
	answer_at_once = YES;
	match("c", 0.4);
	assert_string_equal(fired, "ac");
}

static void test_a_sure_match_is_not_asked_about(void **state)
{
	assert_int_equal(match("a", 0.9), 0);
	assert_string_equal(fired, "a");
}

static void test_without_an_answer_the_first_stage_decides(void **state)
{
	kws_confirmation_answer(&confirmation, match("a", 0.49), NAN);
	kws_confirmation_answer(&confirmation, match("b", 0.51), NAN);
	accepts = false;
	match("c", 0.49);
	match("d", 0.51);
	accepts = true;
	match("e", 0.49);
	match("f", 0.51);
	kws_confirmation_give_up(&confirmation);
	assert_string_equal(fired, "bdf");
	assert_true(last_confidence == 0.51);
}

static void test_events_keep_their_order(void **state)
{
	uint64_t first = match("a", 0.4), second = match("b", 0.4);

	kws_confirmation_pass(&confirmation, &(struct kws_event){ .keyword = "c" });
	kws_confirmation_answer(&confirmation, second, YES);
	kws_confirmation_answer(&confirmation, second, NO);
	assert_string_equal(fired, "");
	kws_confirmation_answer(&confirmation, first, YES);
	assert_string_equal(fired, "abc");
}

static void test_a_silent_confirmer_loses_no_event(void **state)
{
	for (int i = 0; i < KWS_MAX_CANDIDATES + 3; i++)
		match("a", 0.51);
	assert_string_equal(fired, "aaa");
	kws_confirmation_give_up(&confirmation);
	assert_int_equal(strlen(fired), KWS_MAX_CANDIDATES + 3);
}

static void test_a_removed_phrase_neither_fires_nor_holds_others(void **state)
{
	const char *removed = "a";
	uint64_t id = match(removed, 0.51);

	kws_confirmation_pass(&confirmation, &(struct kws_event){ .keyword = "b" });
	kws_confirmation_drop(&confirmation, removed);
	assert_string_equal(fired, "b");
	kws_confirmation_answer(&confirmation, id, YES);
	assert_string_equal(fired, "b");
}

static uint64_t nearly_miss(const char *keyword, uint64_t at)
{
	const struct kws_event event = { .keyword = keyword, .confidence = 0.4, .sample = at };
	const int16_t sample = 0;

	kws_confirmation_rescue(&confirmation, &event, 0.9, &sample, 1);
	return last_id;
}

static void test_a_near_miss_fires_only_if_confirmed(void **state)
{
	kws_confirmation_answer(&confirmation, nearly_miss("a", 0), 7.9);
	kws_confirmation_answer(&confirmation, nearly_miss("b", 0), NAN);
	kws_confirmation_answer(&confirmation, nearly_miss("c", 0), 8);
	assert_string_equal(fired, "c");
	assert_true(last_confidence == 0.9);
}

static void test_a_word_that_fires_after_its_near_miss_gives_one_event(void **state)
{
	struct kws_event event = { .keyword = "a", .confidence = 1, .sample = KWS_SAMPLE_RATE / 2 };
	uint64_t id = nearly_miss(event.keyword, 0);

	kws_confirmation_pass(&confirmation, &event);
	kws_confirmation_answer(&confirmation, id, YES);
	assert_string_equal(fired, "a");

	event.sample += KWS_SAMPLE_RATE;
	id = nearly_miss(event.keyword, event.sample);
	kws_confirmation_pass(&confirmation, &event);
	kws_confirmation_answer(&confirmation, id, NO);
	assert_string_equal(fired, "aa");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(test_the_score_decides_a_doubtful_match, set_up),
		cmocka_unit_test_setup(test_a_sure_match_is_not_asked_about, set_up),
		cmocka_unit_test_setup(test_without_an_answer_the_first_stage_decides, set_up),
		cmocka_unit_test_setup(test_a_near_miss_fires_only_if_confirmed, set_up),
		cmocka_unit_test_setup(test_a_word_that_fires_after_its_near_miss_gives_one_event,
				       set_up),
		cmocka_unit_test_setup(test_events_keep_their_order, set_up),
		cmocka_unit_test_setup(test_a_silent_confirmer_loses_no_event, set_up),
		cmocka_unit_test_setup(test_a_removed_phrase_neither_fires_nor_holds_others,
				       set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
