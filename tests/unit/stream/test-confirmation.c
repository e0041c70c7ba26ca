// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a confirmer's answers, and their absence, do to events. */
#include "support.h"

#include <math.h>
#include <string.h>

#include "detector/confirmation.h"
#include "util/macros.h"

#define YES 20
#define NO (-20)
#define TENTH (KWS_SAMPLE_RATE / 10)

static const struct kws_keyword word = { .name = "w", .threshold = 0.9 };
static struct kws_phrase phrases[6];
static struct kws_keyword keywords[ARRAY_SIZE(phrases)];
static struct kws_confirmation confirmation;
static char fired[2 * KWS_MAX_CANDIDATES];
static double last_confidence, answer_at_once;
static uint64_t last_id, now;
static bool accepts;

static void on_finding(const struct kws_finding *finding, void *userdata)
{
	fired[strlen(fired)] = finding->event.keyword[0];
	last_confidence = finding->event.confidence;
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
		(struct kws_confirmation){ .on_finding = on_finding, .on_candidate = on_candidate };
	for (size_t i = 0; i < ARRAY_SIZE(phrases); i++) {
		phrases[i] = (struct kws_phrase){ .name = { 'a' + i },
						  .language = kws_english,
						  .sounds.count = 1 };
		phrases[i].sounds.ways[0] = (struct kws_pronunciation){ 1, { KWS_AA + i } };
		keywords[i] = (struct kws_keyword){ .name = phrases[i].name,
						    .phrase = &phrases[i],
						    .threshold = 0.5 };
	}
	now = 0;
	memset(fired, 0, sizeof(fired));
	answer_at_once = 0;
	accepts = true;
	return 0;
}

/* Returns the candidate's id, or 0 if the confirmer was not asked. */
static uint64_t find(struct kws_finding finding)
{
	struct kws_candidate candidate = { 0 };
	bool has_doubt;

	finding.event.keyword = finding.keyword->name;
	has_doubt = kws_confirmation_has_doubt(&confirmation, &finding);
	last_id = 0;
	kws_confirmation_take(&confirmation, &finding, has_doubt ? &candidate : NULL);
	return last_id;
}

/* One letter names each phrase. Its times are in tenths of a second. */
static uint64_t match_at(const char *name, double confidence, uint64_t start, uint64_t end)
{
	return find((struct kws_finding){
		.event = { .confidence = confidence,
			   .start = start * TENTH,
			   .sample = end * TENTH },
		.keyword = &keywords[*name - 'a'],
	});
}

static uint64_t match(const char *name, double confidence)
{
	now += 10;
	return match_at(name, confidence, now - 10, now);
}

static uint64_t hear_word(uint64_t at, bool is_near_miss)
{
	return find((struct kws_finding){
		.event = { .confidence = is_near_miss ? 0.4 : 1, .sample = at * TENTH },
		.keyword = &word,
		.is_near_miss = is_near_miss,
	});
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

static void test_a_faint_match_is_asked_about_unless_it_is_in_english_talk(void **state)
{
	struct kws_finding faint = { .event.confidence = 0.33, .keyword = keywords };

	assert_int_equal(find(faint), 0);
	faint.stands_out = true;
	assert_int_not_equal(find(faint), 0);
	faint.stands_out = false;
	phrases[0].language = kws_language_find("de", NULL);
	assert_int_not_equal(find(faint), 0);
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

	hear_word(now, false);
	kws_confirmation_answer(&confirmation, second, YES);
	kws_confirmation_answer(&confirmation, second, NO);
	assert_string_equal(fired, "");
	kws_confirmation_answer(&confirmation, first, YES);
	assert_string_equal(fired, "abw");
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
	uint64_t id = match("a", 0.51);

	match("b", 0.9);
	kws_confirmation_drop(&confirmation, &keywords[0]);
	assert_string_equal(fired, "b");
	kws_confirmation_answer(&confirmation, id, YES);
	assert_string_equal(fired, "b");
}

static void test_no_phrase_reuses_the_sound_of_the_one_before(void **state)
{
	match_at("a", 0.9, 0, 10);
	assert_int_equal(match_at("b", 0.45, 7, 20), 0);
	match_at("b", 0.9, 7, 20);
	match_at("a", 0.95, 0, 11);
	match_at("c", 0.9, 9, 20);
	assert_string_equal(fired, "ac");
}

static void test_a_match_that_did_not_fire_leaves_its_sound_free(void **state)
{
	uint64_t id = match_at("a", 0.52, 0, 10);

	match_at("b", 0.9, 5, 15);
	kws_confirmation_answer(&confirmation, id, NO);
	assert_string_equal(fired, "b");
}

static void test_two_spellings_of_one_sound_each_fire_once(void **state)
{
	phrases[1].sounds = phrases[0].sounds;
	for (int i = 0; i < 2; i++) {
		match_at("a", 0.9, 0, 10);
		match_at("b", 0.9, 0, 10);
	}
	assert_string_equal(fired, "ab");
}

static void test_a_near_miss_fires_only_if_confirmed_and_with_its_own_confidence(void **state)
{
	kws_confirmation_answer(&confirmation, hear_word(0, true), 7.9);
	kws_confirmation_answer(&confirmation, hear_word(10, true), NAN);
	assert_string_equal(fired, "");
	kws_confirmation_answer(&confirmation, hear_word(20, true), 8);
	assert_string_equal(fired, "w");
	assert_true(last_confidence == 0.4);
}

static void test_a_word_that_fires_after_its_near_miss_gives_one_event(void **state)
{
	uint64_t id = hear_word(0, true);

	hear_word(5, false);
	kws_confirmation_answer(&confirmation, id, YES);
	assert_string_equal(fired, "w");

	id = hear_word(15, true);
	hear_word(15, false);
	kws_confirmation_answer(&confirmation, id, NO);
	assert_string_equal(fired, "ww");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, set_up)
	const struct CMUnitTest tests[] = {
		TEST(test_the_score_decides_a_doubtful_match),
		TEST(test_a_sure_match_is_not_asked_about),
		TEST(test_a_faint_match_is_asked_about_unless_it_is_in_english_talk),
		TEST(test_without_an_answer_the_first_stage_decides),
		TEST(test_events_keep_their_order),
		TEST(test_a_silent_confirmer_loses_no_event),
		TEST(test_a_removed_phrase_neither_fires_nor_holds_others),
		TEST(test_no_phrase_reuses_the_sound_of_the_one_before),
		TEST(test_a_match_that_did_not_fire_leaves_its_sound_free),
		TEST(test_two_spellings_of_one_sound_each_fire_once),
		TEST(test_a_near_miss_fires_only_if_confirmed_and_with_its_own_confidence),
		TEST(test_a_word_that_fires_after_its_near_miss_gives_one_event),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
