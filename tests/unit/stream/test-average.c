// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* ESPHome's rule, on scores that the test writes. */
#include "support.h"

#include "decoder/near-miss.h"

#define RUN_SAMPLES 480

static const struct kws_model model = { .rows = 3, .card = { .class_count = 1, .average = 5 } };
static const struct kws_history no_audio;
static struct kws_decoder *decoder;
static struct kws_keyword keyword;
static struct kws_hit last_hit;
static int64_t position;
static int hits;

static void on_hit(const struct kws_hit *hit, void *userdata)
{
	last_hit = *hit;
	hits++;
}

static int set_up(void **state)
{
	keyword = (struct kws_keyword){ .threshold = 0.97, .ceiling = 1 };
	decoder = kws_average_decoder.create(&model, NULL);
	decoder->on_hit = on_hit;
	decoder->history = &no_audio;
	return decoder->kind->add_keyword(decoder, &keyword, NULL);
}

static int tear_down(void **state)
{
	decoder->kind->destroy(decoder);
	return 0;
}

/* Returns the number of hits. */
static int play(int byte, int runs)
{
	const int8_t score = byte + INT8_MIN;

	for (hits = 0; runs--;) {
		position += RUN_SAMPLES;
		decoder->kind->take(
			decoder,
			&(struct kws_scores){ .position = position, .values = &score, .count = 1 });
	}
	return hits;
}

static void test_the_least_sum_that_fires_is_1236(void **state)
{
	assert_int_equal(play(247, 50), 0);
	assert_int_equal(play(248, 1), 1);
	assert_int_equal(last_hit.end, position);
	assert_true(last_hit.start < position - KWS_SAMPLE_RATE);
	assert_float_equal(last_hit.confidence, 1236.0 / 1275, 1e-6);
}

static void test_it_hears_from_the_first_run(void **state)
{
	assert_int_equal(play(255, 4), 0);
	assert_int_equal(play(255, 1), 1);
	decoder->kind->finish(decoder);
	assert_int_equal(play(255, 4), 0);
	assert_int_equal(play(255, 1), 1);
}

static void test_only_low_scores_count_as_rest(void **state)
{
	assert_int_equal(play(255, 500), 1);
	/* Two rows followed the event, and these are 96 more. */
	assert_int_equal(play(246, 32), 0);
	assert_int_equal(play(255, 50), 0);
	assert_int_equal(play(246, 1), 0);
	assert_int_equal(play(255, 1), 1);
}

static void test_a_threshold_of_1_is_off(void **state)
{
	keyword.threshold = 1;
	assert_int_equal(play(255, 50), 0);
}

static void test_a_near_miss_is_given_once_and_only_for_a_confirmer(void **state)
{
	assert_int_equal(play(150, 10) + play(0, 100), 0);
	keyword.leniency = 1;
	assert_int_equal(play(70, 10) + play(0, 100), 0);
	assert_int_equal(play(150, 500), 1);
	assert_true(last_hit.is_near_miss);
	assert_float_equal(last_hit.confidence, 150.0 / 255, 1e-6);
	assert_int_equal(play(0, 100), 0);
	assert_int_equal(play(150, 10) + play(0, 100), 1);
	keyword.threshold = 1;
	assert_int_equal(play(255, 10) + play(0, 100), 0);
}

static void test_a_word_that_fires_is_no_near_miss(void **state)
{
	keyword.leniency = 1;
	assert_int_equal(play(255, 50) + play(150, 10) + play(0, 100), 1);
	assert_false(last_hit.is_near_miss);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(test_the_least_sum_that_fires_is_1236, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(test_it_hears_from_the_first_run, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(test_only_low_scores_count_as_rest, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(test_a_threshold_of_1_is_off, set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			test_a_near_miss_is_given_once_and_only_for_a_confirmer, set_up, tear_down),
		cmocka_unit_test_setup_teardown(test_a_word_that_fires_is_no_near_miss, set_up,
						tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
