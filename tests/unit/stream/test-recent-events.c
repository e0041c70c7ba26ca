// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/recent-events.h"
#include "support.h"

#define EVENT(name, seconds, sureness, number)           \
	(&(struct kws_event){ .keyword = (name),         \
			      .model = "m",              \
			      .sample = (seconds)*16000, \
			      .confidence = (sureness),  \
			      .channel = (number) })

static void test_each_channel_tells_of_a_word_once(void **state)
{
	struct kws_recent_events words = { 0 };

	kws_recent_events_add(&words, EVENT("go", 5, 0.7, 1));
	assert_false(kws_recent_events_have(&words, EVENT("go", 5.5, 0.7, 1)));
	assert_false(kws_recent_events_have(&words, EVENT("go", 6, 0.7, 2)));
	assert_true(kws_recent_events_have(&words, EVENT("go", 5.1, 0.99, 64)));
	assert_true(kws_recent_events_have(&words, EVENT("go", 5.7, 0.7, 64)));
	kws_recent_events_note_repeat(&words, EVENT("go", 5.1, 0.99, 64));
	assert_false(kws_recent_events_have(&words, EVENT("go", 5.7, 0.7, 64)));
}

static void test_a_doubtful_word_yields_to_a_surer_one(void **state)
{
	struct kws_recent_events words = { 0 };

	kws_recent_events_add(&words, EVENT("go", 5, 0.8, 1));
	assert_true(kws_recent_events_have(&words, EVENT("no", 5.2, 0.6, 2)));
	assert_false(kws_recent_events_have(&words, EVENT("no", 5.2, 0.85, 2)));
	assert_false(kws_recent_events_have(&words, EVENT("no", 5.2, 0.6, 1)));
	assert_false(kws_recent_events_have(&words, EVENT("no", 5.5, 0.6, 2)));
	kws_recent_events_add(&words, EVENT("go", 9, 0.99, 1));
	assert_false(kws_recent_events_have(&words, EVENT("no", 9, 0.95, 2)));
}

static void test_only_the_played_word_is_vetoed_and_only_then(void **state)
{
	struct kws_recent_events words = { 0 };

	kws_recent_events_add(&words, EVENT("go", 5, 0.8, 2));
	assert_true(kws_recent_events_are_echoed(&words, EVENT("go", 4.75, 1, 1)));
	assert_true(kws_recent_events_are_echoed(&words, EVENT("go", 6, 1, 1)));
	assert_false(kws_recent_events_are_echoed(&words, EVENT("go", 4.5, 1, 1)));
	assert_false(kws_recent_events_are_echoed(&words, EVENT("go", 6.25, 1, 1)));
	assert_false(kws_recent_events_are_echoed(&words, EVENT("stop", 5, 1, 1)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_channel_tells_of_a_word_once),
		cmocka_unit_test(test_a_doubtful_word_yields_to_a_surer_one),
		cmocka_unit_test(test_only_the_played_word_is_vetoed_and_only_then),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
