// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "support.h"

#include <math.h>

#include "scorer/quiet.h"

static int16_t audio[3 * KWS_WINDOW_SAMPLES];

static void fill_with_noise(int amplitude)
{
	uint64_t seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(audio); i++)
		audio[i] = random_between(&seed, -amplitude, amplitude);
}

static void add_tone(double hertz, double amplitude, size_t from, size_t to)
{
	for (size_t i = from; i < to; i++)
		audio[i] += lround(amplitude * sin(2 * M_PI * hertz * i / KWS_SAMPLE_RATE));
}

static struct kws_history history;

static void start(void)
{
	assert_int_equal(kws_history_reserve(&history, KWS_WINDOW_SAMPLES, NULL), 0);
	kws_history_restart(&history);
}

/* How many windows are judged, those at the edges too, whether they come in turn or each alone. */
static int count_judged(void)
{
	struct kws_quiet stream = { 0 };
	int judged = 0;

	start();
	for (size_t at = 0; at < ARRAY_SIZE(audio) + KWS_WINDOW_SAMPLES; at += KWS_STEP_SAMPLES) {
		if (at == ARRAY_SIZE(audio))
			history.end = at;
		kws_history_append(&history, at < ARRAY_SIZE(audio) ? audio + at : NULL,
				   KWS_STEP_SAMPLES);

		bool quiet = kws_quiet_check(&stream, &history);

		assert_int_equal(quiet, kws_quiet_check(&(struct kws_quiet){ 0 }, &history));
		judged += !quiet;
	}
	return judged;
}

static void test_steady_sound_is_quiet_at_any_level(void **state)
{
	for (int amplitude = 0; amplitude <= INT16_MAX; amplitude = 2 * amplitude + 1) {
		fill_with_noise(amplitude);
		assert_int_equal(count_judged(), 0);
	}
	fill_with_noise(3);
	add_tone(50, 20000, 0, ARRAY_SIZE(audio));
	assert_int_equal(count_judged(), 0);
}

static void test_a_soft_syllable_is_not(void **state)
{
	static const double hertz[] = { 500, 1000, 6000 };

	for (size_t i = 0; i < ARRAY_SIZE(hertz); i++) {
		fill_with_noise(1);
		add_tone(hertz[i], 4, 20800, 24000);
		assert_int_equal(count_judged(), 11);

		fill_with_noise(1000);
		add_tone(hertz[i], 1200, 20800, 24000);
		assert_int_equal(count_judged(), 11);
	}
}

/* Its energy is that of the hiss, but lies where the wide bands hardly look. */
static void test_a_low_vowel_in_hiss_is_not(void **state)
{
	fill_with_noise(1000);
	add_tone(400, 800, 20800, 24000);
	assert_int_equal(count_judged(), 11);
}

static void test_a_syllable_under_louder_whines_is_not(void **state)
{
	for (int hertz = 100; hertz < 2500; hertz += 300) {
		uint64_t seed = 2;

		fill_with_noise(20);
		for (int harmonic = 1; harmonic <= 3; harmonic++)
			add_tone(harmonic * hertz, 6000, 0, ARRAY_SIZE(audio));
		assert_int_equal(count_judged(), 0);
		for (size_t i = 20800; i < 24000; i++)
			audio[i] += random_between(&seed, -100, 100);
		assert_int_equal(count_judged(), 11);
	}
}

static void test_the_level_is_the_loudest_steps(void **state)
{
	start();
	assert_true(isfinite(kws_history_get_level(&history, 0)));
	fill_with_noise(0);
	add_tone(1000, 16384, 0, KWS_STEP_SAMPLES);
	kws_history_append(&history, audio, KWS_STEP_SAMPLES);
	kws_history_append(&history, NULL, KWS_STEP_SAMPLES);
	assert_float_equal(kws_history_get_level(&history, history.position), -9.03, 0.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_steady_sound_is_quiet_at_any_level),
		cmocka_unit_test(test_a_soft_syllable_is_not),
		cmocka_unit_test(test_a_low_vowel_in_hiss_is_not),
		cmocka_unit_test(test_a_syllable_under_louder_whines_is_not),
		cmocka_unit_test(test_the_level_is_the_loudest_steps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
