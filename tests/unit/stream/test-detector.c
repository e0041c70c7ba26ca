// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A script has a letter for each window: Y and N are keywords at the threshold, y and n just under
 * it, a dot is "unknown", and a question mark is "unknown" with just too little confidence to keep
 * a gate shut. What is heard is written the same way, with a dot for no event.
 */
#include "scripted.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "driver/apu/timing.h"

#define MOST_WINDOWS 400

static const struct kws_model apu_rule = SCRIPTED_MODEL("apu", KWS_FILE_APUM, 3, 1);
static const struct kws_model card_rule = SCRIPTED_MODEL("card", KWS_FILE_APUM, 2, 3);
static const struct kws_model verifier = SCRIPTED_MODEL("verifier", KWS_FILE_TFLITE, 2, 1);

static struct kws_detector *detector;
static struct kws_event last_event;
static char heard[MOST_WINDOWS + 1];
static uint64_t first_sample, uncounted[KWS_COUNTER_EVENTS + 1];

static void on_event(const struct kws_event *event, void *userdata)
{
	uint64_t offset = event->sample - first_sample - KWS_WINDOW_SAMPLES;

	assert_true(event->sample > last_event.sample);
	assert_int_equal(offset % KWS_STEP_SAMPLES, 0);
	assert_in_range(offset / KWS_STEP_SAMPLES, 0, MOST_WINDOWS - 1);
	heard[offset / KWS_STEP_SAMPLES] = event->keyword[0] - 'a' + 'A';
	last_event = *event;
}

/* Fill the first whole window up to its last step. The windows before it are not counted. */
static void begin_stream(uint64_t sample)
{
	static const int16_t lead[KWS_WINDOW_SAMPLES - KWS_STEP_SAMPLES];

	kws_detector_restart(detector, sample);
	first_sample = sample;
	last_event.sample = 0;
	memset(heard, '.', MOST_WINDOWS);
	kws_detector_feed(detector, lead, ARRAY_SIZE(lead));
}

static int free_detector(void **state)
{
	kws_detector_free(TAKE(detector));
	return 0;
}

static void start(const struct kws_model *model, const struct kws_model *second)
{
	free_detector(NULL);
	scripted_apu = (struct scripted_apu){ 0 };
	detector = kws_detector_new(model, second, on_event, NULL, NULL);
	kws_detector_set_skip(detector, false);
	begin_stream(0);
	for (size_t i = 0; i < ARRAY_SIZE(uncounted); i++)
		uncounted[i] = kws_detector_get_counter(detector, i);
}

static int16_t encode(char letter)
{
	int winner = strchr("Yy", letter) ? YES : strchr("Nn", letter) ? NO : UNKNOWN;

	if (winner == UNKNOWN)
		return winner * 256 + (letter == '?' ? 179 : 180);
	return winner * 256 + (strchr("yn", letter) ? 127 : 128);
}

static void feed_window(char first, char second, size_t piece)
{
	int16_t step[KWS_STEP_SAMPLES] = { 0 };

	step[KWS_STEP_SAMPLES - 1] = encode(first);
	step[KWS_STEP_SAMPLES - 2] = encode(second);
	for (size_t at = 0; at < KWS_STEP_SAMPLES; at += piece)
		kws_detector_feed(detector, step + at, MIN(piece, KWS_STEP_SAMPLES - at));
}

static void feed(const char *script)
{
	for (; *script; script++)
		feed_window(*script, '.', KWS_STEP_SAMPLES);
}

static void assert_heard(const char *expected)
{
	char actual[MOST_WINDOWS + 1] = "";

	memcpy(actual, heard, strlen(expected));
	assert_string_equal(actual, expected);
	assert_int_equal(strspn(heard + strlen(expected), "."), MOST_WINDOWS - strlen(expected));
}

static uint64_t counter(enum kws_counter which)
{
	return kws_detector_get_counter(detector, which) - uncounted[which];
}

static void test_the_apus_rule(void **state)
{
	start(&apu_rule, NULL);
	feed("YY.YYYYYY.YYY.YYyYY.YYNNNYYY....");
	assert_heard(".....Y......Y...........N..Y");
	assert_true(last_event.confidence == 0.5);
	assert_int_equal(last_event.backend, KWS_BACKEND_CPU);
	assert_int_equal(counter(KWS_COUNTER_EVENTS), 4);
	assert_int_equal(counter(KWS_COUNTER_WINDOWS), 32);
}

static void test_one_utterance_fires_once(void **state)
{
	start(&card_rule, NULL);
	feed("YYY.YYY..YY...YYNNYY");
	assert_heard(".Y.............Y.N");

	start(&card_rule, NULL);
	for (int i = 0; i < MOST_WINDOWS; i++)
		feed("Y");
	assert_heard(".Y");
}

static void test_each_keyword_has_its_threshold(void **state)
{
	struct kws_error error;

	start(&card_rule, NULL);
	assert_int_equal(kws_detector_set_threshold(detector, "No", 0.49, NULL), 0);
	feed("yyynnn");
	assert_heard("....N");
	assert_true(kws_detector_get_threshold(detector, "yes") == 0.5);

	assert_int_equal(kws_detector_set_threshold(detector, "unknown", 0.5, &error), -ENOENT);
	assert_contains(error.message, "no keyword 'unknown'");
	assert_int_equal(kws_detector_set_threshold(detector, "yes", 1.01, NULL), -EINVAL);
	assert_int_equal(kws_detector_set_threshold(detector, "yes", NAN, NULL), -EINVAL);
	assert_int_equal(kws_detector_set_debounce(detector, 0, NULL), -EINVAL);
	assert_int_equal(kws_detector_set_debounce(detector, 8, NULL), -EINVAL);
	assert_int_equal(kws_detector_set_release(detector, 256, NULL), -EINVAL);
}

static void test_only_what_can_fire_is_a_keyword(void **state)
{
	start(&apu_rule, NULL);
	kws_detector_set_threshold(detector, NULL, 249.0 / 256, NULL);
	assert_string_equal(kws_detector_get_keyword(detector, 1), "no");
	assert_null(kws_detector_get_keyword(detector, 2));
	kws_detector_set_threshold(detector, "yes", 250.0 / 256, NULL);
	assert_string_equal(kws_detector_get_keyword(detector, 0), "no");

	start(&apu_rule, &verifier);
	kws_detector_set_threshold(detector, "yes", 255.0 / 256, NULL);
	kws_detector_set_threshold(detector, "no", 1, NULL);
	assert_string_equal(kws_detector_get_keyword(detector, 0), "yes");
	assert_null(kws_detector_get_keyword(detector, 1));
}

static void test_a_gap_ends_the_run_and_the_hold(void **state)
{
	start(&card_rule, NULL);
	feed("NNY");
	begin_stream(UINT64_C(1) << 32);
	feed("Y.");
	begin_stream(5);
	feed("NN");
	assert_heard(".N");
	assert_int_equal(counter(KWS_COUNTER_EVENTS), 2);

	begin_stream(UINT64_C(1) << 40);
	feed("NN");
	assert_heard(".N");
}

static void feed_pair(const char *gate, const char *second)
{
	for (size_t i = 0; gate[i]; i++)
		feed_window(gate[i], second[i], KWS_STEP_SAMPLES);
}

static void test_the_gate_opens_for_half_a_second(void **state)
{
	start(&apu_rule, &verifier);
	feed_pair("...y..........y.........YYYY", "NNNNN..YY...........YY..yyyy");
	assert_heard("....N...Y");
}

static void test_doubt_opens_the_gate_and_a_word_holds_it_open(void **state)
{
	start(&apu_rule, &verifier);
	feed_pair("..?...................", "YY.....nnnNN..YY......");
	assert_heard("...........N");
}

static void test_the_verifier_judges_every_second_window_if_a_word_needs_two(void **state)
{
	start(&apu_rule, &verifier);
	feed_pair("??????????", "..........");
	assert_int_equal(counter(KWS_COUNTER_VERIFIED), 5);

	start(&apu_rule, &verifier);
	kws_detector_set_debounce(detector, 1, NULL);
	feed_pair("??????", "Y..N..");
	assert_heard("Y..N");
}

static void test_an_open_gate_changes_no_event(void **state)
{
	for (uint64_t round = 0; round < 30; round++) {
		char script[MOST_WINDOWS + 1] = "", doubt[MOST_WINDOWS + 1] = "";
		char expected[MOST_WINDOWS + 1];
		uint64_t seed = round;

		for (int i = 0; i < MOST_WINDOWS; i++) {
			script[i] = "YYYNy...."[random_next(&seed) % 9];
			doubt[i] = '?';
		}
		start(&verifier, NULL);
		feed_pair(doubt, script);
		assert_true(counter(KWS_COUNTER_EVENTS) > 5);
		memcpy(expected, heard, sizeof(heard));

		start(&apu_rule, &verifier);
		feed_pair(doubt, script);
		assert_heard(expected);
	}
}

static void test_without_an_apu_the_gate_can_stay_open(void **state)
{
	start(&apu_rule, &verifier);
	kws_detector_set_cpu_gate(detector, false);
	for (int i = 0; i < 16; i++) {
		if (i == 3)
			kws_detector_attach_apu(detector, "", NULL);
		if (i == 14)
			kws_detector_detach_apu(detector);
		feed_window('.', "NNYY......NN..YY"[i], KWS_STEP_SAMPLES);
		kws_detector_dispatch(detector, true, NULL);
	}
	assert_heard(".N.Y...........Y");
	assert_int_equal(counter(KWS_COUNTER_APU), 11);
}

static void count_shut(const struct kws_scores *scores, void *userdata)
{
	*(int *)userdata += scores->gate_shut && scores->values[NO] == 0;
}

static void test_an_observer_sees_behind_the_gate(void **state)
{
	int shut = 0;

	start(&apu_rule, &verifier);
	kws_detector_set_observer(detector, count_shut, &shut);
	for (int i = 0; i < 5; i++)
		feed_window("...y."[i], 'N', KWS_STEP_SAMPLES);
	assert_heard("....N");
	assert_int_equal(shut, 3);
}

static void test_a_late_apu_holds_back_the_other_models(void **state)
{
	start(&apu_rule, NULL);
	assert_int_equal(kws_detector_add_model(detector, &verifier, NULL, NULL), 0);
	feed("YY");
	kws_detector_attach_apu(detector, "", NULL);
	feed_window('Y', 'N', KWS_STEP_SAMPLES);
	feed_window('.', 'N', KWS_STEP_SAMPLES);
	assert_heard("");
	assert_int_equal(kws_detector_dispatch(detector, true, NULL), 0);
	assert_heard("..YN");
	assert_string_equal(last_event.model, "verifier");
}

static void test_a_word_of_two_models_is_one_keyword(void **state)
{
	start(&apu_rule, NULL);
	kws_detector_add_model(detector, &verifier, NULL, NULL);
	assert_null(kws_detector_get_keyword(detector, 2));
	kws_detector_set_threshold(detector, "yes", 0.49, NULL);
	for (int i = 0; i < 3; i++)
		feed_window('y', 'y', KWS_STEP_SAMPLES);
	assert_heard(".YY");
}

static void test_models_have_a_limit(void **state)
{
	free_detector(NULL);
	detector = kws_detector_new(NULL, NULL, on_event, NULL, NULL);
	begin_stream(0);
	assert_null(kws_detector_get_keyword(detector, 0));
	for (int i = 0; i < KWS_MAX_MODELS; i++)
		assert_int_equal(kws_detector_add_model(detector, &verifier, NULL, NULL), 0);
	assert_int_equal(kws_detector_add_model(detector, &verifier, NULL, NULL), -E2BIG);
}

static void test_silence_is_skipped(void **state)
{
	static const int16_t zeros[10 * KWS_STEP_SAMPLES];

	start(&card_rule, NULL);
	kws_detector_set_skip(detector, true);
	kws_detector_feed(detector, zeros, ARRAY_SIZE(zeros));
	feed("NN");
	assert_heard("...........N");
	assert_int_equal(counter(KWS_COUNTER_SKIPPED), 10);
	assert_int_equal(counter(KWS_COUNTER_CPU), 2);
}

/* Ten seconds in real time, in which each job takes what it takes at that clock. */
static void share_with_clock(int mhz, unsigned int least, unsigned int most)
{
	const int tick = 10;
	int64_t worked = 0;
	unsigned int ended = 0;

	start(&apu_rule, NULL);
	scripted_apu.job_samples = (int64_t)APU_JOB_CYCLES * KWS_SAMPLE_RATE / 1000000 / mhz;
	kws_detector_attach_apu(detector, "", NULL);
	for (int now = 0; now < 100 * KWS_STEP_SAMPLES; now += tick) {
		if (now % KWS_STEP_SAMPLES == 0)
			feed("Y");
		worked = ended < scripted_apu.submitted ? worked + tick : 0;
		scripted_apu.answers = worked >= scripted_apu.job_samples;
		ended += scripted_apu.answers;
		worked %= scripted_apu.job_samples;
		assert_int_equal(kws_detector_dispatch(detector, false, NULL), 0);
	}
	assert_int_equal(kws_detector_dispatch(detector, true, NULL), 0);
	assert_int_equal(counter(KWS_COUNTER_APU), scripted_apu.submitted);
	assert_in_range(counter(KWS_COUNTER_APU), least, most);
	assert_int_equal(counter(KWS_COUNTER_APU) + counter(KWS_COUNTER_CPU), 100);
	assert_in_range(scripted_apu.most_in_flight, 1, 2);
}

static void test_a_slow_apu_gets_all_that_it_can_end_in_time(void **state)
{
	share_with_clock(24, 45, 47);
	share_with_clock(48, 91, 93);
	share_with_clock(72, 100, 100);
}

static void test_lag_is_bounded_and_trouble_is_told_once(void **state)
{
	start(&apu_rule, NULL);
	kws_detector_attach_apu(detector, "", NULL);
	feed("..........");
	assert_int_equal(counter(KWS_COUNTER_WINDOWS), 10);

	for (int i = 0; i < 4; i++) {
		assert_int_equal(kws_detector_dispatch(detector, false, NULL), 0);
		scripted_apu.answers = 2;
		feed("......");
	}
	assert_int_equal(kws_detector_dispatch(detector, true, NULL), 0);

	scripted_apu.failures = 1;
	feed("Y");
	assert_int_equal(kws_detector_dispatch(detector, true, NULL), -EIO);
	assert_int_equal(counter(KWS_COUNTER_WINDOWS), 35);
	feed("YY");
	assert_int_equal(kws_detector_dispatch(detector, true, NULL), 0);
	assert_int_equal(last_event.backend, KWS_BACKEND_APU);
}

static void test_trouble_goes_with_its_apu(void **state)
{
	start(&apu_rule, NULL);
	kws_detector_attach_apu(detector, "", NULL);
	scripted_apu.gone = true;
	feed(".");
	scripted_apu.gone = false;
	kws_detector_attach_apu(detector, "", NULL);
	assert_int_equal(kws_detector_dispatch(detector, true, NULL), 0);
}

static void misbehave(uint64_t *seed)
{
	int chance = random_between(seed, 0, 99);

	scripted_apu.answers = chance % 3 ? 0 : random_between(seed, 0, 4);
	scripted_apu.failures |= chance < 5;
	scripted_apu.gone = chance >= 97;
	if (chance == 50)
		kws_detector_detach_apu(detector);
	if (chance > 85)
		kws_detector_attach_apu(detector, "", NULL);
	if (chance % 2)
		kws_detector_dispatch(detector, chance == 21, NULL);
}

static void test_events_depend_on_neither_buffers_nor_the_apu(void **state)
{
	for (uint64_t round = 0; round < 50; round++) {
		char script[MOST_WINDOWS + 1], expected[MOST_WINDOWS + 1];
		const struct kws_model *second = round % 2 ? &verifier : NULL;
		uint64_t seed = round;

		for (int i = 0; i <= MOST_WINDOWS; i++)
			script[i] = i && random_next(&seed) % 3 ? script[i - 1] :
								  "YNyn.?"[random_next(&seed) % 6];
		start(&apu_rule, second);
		for (int i = 0; i < MOST_WINDOWS; i++)
			feed_window(script[i], script[i + 1], KWS_STEP_SAMPLES);
		assert_true(counter(KWS_COUNTER_EVENTS) > 5);
		memcpy(expected, heard, sizeof(heard));

		start(&apu_rule, second);
		for (int i = 0; i < MOST_WINDOWS; i++) {
			feed_window(script[i], script[i + 1], random_between(&seed, 1, 1700));
			misbehave(&seed);
		}
		kws_detector_detach_apu(detector);
		assert_heard(expected);
		assert_int_equal(counter(KWS_COUNTER_WINDOWS), MOST_WINDOWS);
		assert_true(counter(KWS_COUNTER_APU) > 20);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_apus_rule),
		cmocka_unit_test(test_one_utterance_fires_once),
		cmocka_unit_test(test_each_keyword_has_its_threshold),
		cmocka_unit_test(test_only_what_can_fire_is_a_keyword),
		cmocka_unit_test(test_a_gap_ends_the_run_and_the_hold),
		cmocka_unit_test(test_the_gate_opens_for_half_a_second),
		cmocka_unit_test(test_doubt_opens_the_gate_and_a_word_holds_it_open),
		cmocka_unit_test(test_the_verifier_judges_every_second_window_if_a_word_needs_two),
		cmocka_unit_test(test_an_open_gate_changes_no_event),
		cmocka_unit_test(test_without_an_apu_the_gate_can_stay_open),
		cmocka_unit_test(test_an_observer_sees_behind_the_gate),
		cmocka_unit_test(test_a_late_apu_holds_back_the_other_models),
		cmocka_unit_test(test_a_word_of_two_models_is_one_keyword),
		cmocka_unit_test(test_models_have_a_limit),
		cmocka_unit_test(test_silence_is_skipped),
		cmocka_unit_test(test_a_slow_apu_gets_all_that_it_can_end_in_time),
		cmocka_unit_test(test_lag_is_bounded_and_trouble_is_told_once),
		cmocka_unit_test(test_trouble_goes_with_its_apu),
		cmocka_unit_test(test_events_depend_on_neither_buffers_nor_the_apu),
	};

	return cmocka_run_group_tests(tests, NULL, free_detector);
}
