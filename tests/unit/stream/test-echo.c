// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "support.h"

#include <math.h>
#include <string.h>

#include "audio/residue.h"

#define BLOCK KWS_ECHO_BLOCK
#define SECOND (KWS_SAMPLE_RATE / BLOCK)

/* Play bursts of noise into an echo @delay samples late. Returns the last second's reduction. */
static double play(struct kws_echo *echo, int seconds, int level, int delay)
{
	int16_t played[2 * BLOCK] = { 0 }, cleaned[BLOCK];
	const int16_t *heard = played + BLOCK - delay;
	double before = 1, after = 1;

	for (int left = seconds * SECOND; left--;) {
		memcpy(played, played + BLOCK, sizeof(cleaned));
		for (int i = 0; i < BLOCK; i++)
			played[BLOCK + i] = left % 7 < 2 ? 0 : random() % (2 * level + 1) - level;
		kws_echo_cancel(echo, played + BLOCK, heard, cleaned, 12);
		for (int i = 0; i < BLOCK && left < SECOND; i++) {
			before += heard[i] * heard[i];
			after += cleaned[i] * cleaned[i];
		}
	}
	return 10 * log10(before / after);
}

static int set_up(void **state)
{
	*state = kws_echo_new(NULL);
	assert_true(play(*state, 5, 1000, 300) > 20);
	return 0;
}

static int tear_down(void **state)
{
	kws_echo_free(*state);
	return 0;
}

static void test_lost_audio_keeps_the_room_and_no_sound(void **state)
{
	kws_echo_interrupt(*state);
	assert_true(play(*state, 1, 0, 300) == 0);
	assert_true(play(*state, 1, 1000, 300) > 20);
	kws_echo_reset(*state);
	assert_true(play(*state, 1, 1000, 300) < 15);
}

static void test_louder_playback_is_not_clipped(void **state)
{
	assert_true(play(*state, 5, 20000, 300) > 20);
}

static void test_a_changed_room_is_learnt_again(void **state)
{
	play(*state, 10, 1000, 300);
	assert_true(play(*state, 14, 1000, 700) > 20);
}

/* Whether a second with @during left of 10000 is residue, after seconds with @before left. */
static bool is_residue(int before, int during)
{
	struct kws_residue residue = { 0 };
	int16_t heard[BLOCK] = { 10000 }, cleaned[BLOCK] = { 0 };

	for (int i = 0; i < 31 * SECOND; i++) {
		cleaned[0] = i / SECOND == 29 ? during : before;
		kws_residue_add(&residue, i * BLOCK, heard, cleaned);
	}
	return kws_residue_explains(&residue, 29 * KWS_SAMPLE_RATE, 30 * KWS_SAMPLE_RATE);
}

static void test_a_person_is_what_stands_out_from_the_residue(void **state)
{
	assert_true(is_residue(300, 400));
	assert_false(is_residue(300, 2000));
	assert_false(is_residue(50, 400));
	assert_false(is_residue(10000, 10000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(test_lost_audio_keeps_the_room_and_no_sound, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(test_louder_playback_is_not_clipped, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(test_a_changed_room_is_learnt_again, set_up,
						tear_down),
		cmocka_unit_test(test_a_person_is_what_stands_out_from_the_residue),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
