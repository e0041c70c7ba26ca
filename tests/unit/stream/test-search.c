// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The search for phrases, on frames that the test writes: a phoneme, then a blank. */
#include "support.h"

#include <stdio.h>
#include <string.h>

#include "decoder/decoder.h"
#include "decoder/paths.h"

#define PAUSE " - - - - - - - - - - - - - - - - - - - - - - - -"
#define STOP "S - T - AA - P"
#define TIMER "T - AY - M - ER"

static struct kws_rarity_tables tables = { .decade = 2 };
static const struct kws_model model = { .card = { .rarity = &tables, .output.scale = 0.125f } };
static struct kws_keywords keywords;
static struct kws_decoder *decoder;
static char heard[256];
static struct kws_hit last_hit;
static int64_t position, hit_position;

static void on_hit(const struct kws_hit *hit, void *userdata)
{
	size_t used = strlen(heard);

	snprintf(heard + used, sizeof(heard) - used, "%s%s", used ? ", " : "", hit->keyword->name);
	last_hit = *hit;
	hit_position = position;
}

static int set_up(void **state)
{
	for (int i = 0; i < KWS_SYMBOLS * KWS_SYMBOLS; i++)
		tables.budget[i / KWS_SYMBOLS][i % KWS_SYMBOLS] = 2;
	decoder = kws_search_decoder.create(&model, NULL);
	decoder->on_hit = on_hit;
	position = 0;
	return 0;
}

static int tear_down(void **state)
{
	decoder->kind->destroy(decoder);
	kws_keywords_truncate(&keywords, 0);
	return 0;
}

/* The opposite comes as phonemes, since a build may have no lexicon. */
static struct kws_keyword *listen_against(const char *text, const char *opposite)
{
	struct kws_pronunciation way = { 0 };
	struct kws_phrase phrase;
	struct kws_keyword entry = { .name = phrase.name, .phrase = &phrase, .threshold = 0.5 };
	struct kws_keyword *keyword;

	assert_int_equal(kws_phrase_parse(&phrase, text, NULL), 0);
	assert_int_equal(kws_pronunciation_parse(&way, opposite, NULL), 0);
	phrase.opposites.count = 0;
	kws_pronunciations_add(&phrase.opposites, &way);
	keyword = kws_keywords_add(&keywords, &entry, NULL);
	assert_int_equal(decoder->kind->add_keyword(decoder, keyword, NULL), 0);
	return keyword;
}

static struct kws_keyword *listen_for(const char *text)
{
	return listen_against(text, "");
}

/* Any other symbol than the one said costs 6 nats. Returns the phrases that fired. */
static const char *say(const char *frames)
{
	heard[0] = '\0';
	for (size_t length; *frames; frames += length + !!frames[length]) {
		int8_t logits[KWS_SYMBOLS] = { 0 };
		int64_t horizon = decoder->kind->get_horizon(decoder);

		length = strcspn(frames, " ");
		logits[kws_symbol_find(frames, length)] = 48;
		position += KWS_PHONEME_FRAME_SAMPLES;
		decoder->kind->take(decoder, &(struct kws_scores){ .position = position,
								   .values = logits,
								   .count = KWS_SYMBOLS });
		if (heard[0] && hit_position == position)
			assert_true(last_hit.end >= horizon);
	}
	return heard;
}

static void test_a_phrase_fires_once_and_soon(void **state)
{
	listen_for("stop=S T AA P");
	assert_string_equal(say("HH - EY - " STOP PAUSE), "stop");
	assert_in_range(last_hit.start, 0, 4 * KWS_PHONEME_FRAME_SAMPLES);
	assert_in_range(last_hit.end, 11 * KWS_PHONEME_FRAME_SAMPLES,
			14 * KWS_PHONEME_FRAME_SAMPLES);
	assert_int_equal(hit_position, 13 * KWS_PHONEME_FRAME_SAMPLES);
	assert_string_equal(say("S S S T AA AA P P P P P P P P" PAUSE), "stop");
	assert_string_equal(say(STOP " " STOP " " STOP PAUSE), "stop, stop, stop");
	assert_string_equal(say("S - L - IY - P" PAUSE), "");
}

static void test_confidence_counts_decades_under_the_budget(void **state)
{
	struct kws_keyword *stop = listen_for("stop=S T AA P");

	assert_string_equal(say("S - T - IY - P" PAUSE), "stop");
	/* 6 nats of 8 leave one decade, less a little for each frame. */
	assert_float_equal(last_hit.confidence, 0.595, 0.005);
	stop->threshold = 0.6;
	assert_string_equal(say("S - T - IY - P" PAUSE), "");
	stop->leniency = 1;
	assert_string_equal(say("S - T - IY - P" PAUSE), "stop");
	stop->threshold = 1;
	assert_string_equal(say(STOP PAUSE), "");
}

static void test_only_the_phrase_that_was_said_fires(void **state)
{
	listen_for("stop=S T AA P");
	listen_for("timer=T AY M ER");
	listen_for("stop timer=S T AA P T AY M ER");
	listen_for("stop timer now=S T AA P T AY M ER N AW");
	assert_string_equal(say(STOP PAUSE), "stop");
	assert_string_equal(say(TIMER PAUSE), "timer");
	assert_string_equal(say(STOP " - " TIMER PAUSE), "stop timer");
	assert_string_equal(say(STOP " - - - - - - - - - - " TIMER PAUSE), "stop timer");
	assert_string_equal(say(STOP " - " TIMER " - N - AW" PAUSE), "stop timer now");
	assert_string_equal(say(TIMER " - " STOP PAUSE), "timer, stop");
}

static void test_of_two_alike_the_closer_fires(void **state)
{
	listen_for("lights on=L AY T S AA N");
	listen_for("lights off=L AY T S AA F");
	assert_string_equal(say("L - AY - T - S - AA - - - N" PAUSE), "lights on");
	assert_string_equal(say("L - AY - T - S - AA - - - F" PAUSE), "lights off");
}

static void test_the_opposite_of_a_phrase_fires_nothing(void **state)
{
	listen_against("stop timer=S T AA P T AY M ER", "S T AA R T T AY M ER");
	listen_against("lock it=L AA K IH T", "AH N L AA K IH T");
	assert_string_equal(say("S - T - AA - R - T - " TIMER PAUSE), "");
	assert_string_equal(say(STOP " - " TIMER PAUSE), "stop timer");
	assert_string_equal(say("AH - N - L - AA - K - IH - T" PAUSE), "");
	assert_string_equal(say("L - AA - K - IH - T" PAUSE), "lock it");
}

static void test_a_long_pause_ends_a_phrase(void **state)
{
	listen_for("stop timer=S T AA P T AY M ER")->threshold = 0.65;
	assert_string_equal(say(STOP PAUSE " " TIMER PAUSE), "stop timer");
	assert_string_equal(say(STOP PAUSE " - " TIMER PAUSE), "");
}

static void test_phrases_that_only_overlap_both_fire(void **state)
{
	listen_for("the old=DH IY OW L D");
	listen_for("old man=OW L D M AE N");
	assert_string_equal(say("DH - IY - - OW - L - D - M - AE - N" PAUSE), "the old, old man");
}

static void test_any_pronunciation_fires_once(void **state)
{
	listen_for("x=S T AA P | S T AA B | K IH CH AH N");
	assert_string_equal(say(STOP PAUSE), "x");
	assert_string_equal(say("K IH CH AH N" PAUSE), "x");
}

static void test_nothing_crosses_the_end_of_a_stream(void **state)
{
	listen_for("stop timer=S T AA P T AY M ER");
	assert_string_equal(say(STOP " - " TIMER), "");
	decoder->kind->finish(decoder);
	assert_string_equal(heard, "stop timer");
	say(STOP);
	decoder->kind->finish(decoder);
	assert_string_equal(say(TIMER PAUSE), "");
}

static void test_a_removed_phrase_silences_no_other(void **state)
{
	struct kws_keyword *longer = listen_for("stop timer=S T AA P T AY M ER");

	listen_for("stop=S T AA P");
	assert_string_equal(say(STOP " - T - AY"), "");
	decoder->kind->remove_keyword(decoder, longer);
	kws_keywords_remove(&keywords, longer);
	assert_string_equal(say("M - ER" PAUSE), "stop");
}

/* The limit only saves work: under it, the cost is that of a search that follows every path. */
static void test_the_limit_changes_no_cost_under_it(void **state)
{
	const struct kws_pronunciation way = { 5, { KWS_S, KWS_S, KWS_AA, KWS_P, KWS_S } };
	kws_path states[2][10] = { 0 };
	struct kws_paths limited = { .way = &way, .states = states[0] };
	struct kws_paths all = { .way = &way, .states = states[1] };
	const int limit = 9 * KWS_COST_OF_A_NAT;
	uint64_t seed = 1;
	int matches = 0;

	kws_paths_forget(&limited, 0);
	kws_paths_forget(&all, 0);
	for (int i = 0; i < 20000; i++) {
		int8_t logits[KWS_SYMBOLS];
		struct kws_frame frame;
		kws_path expected;

		for (int symbol = 0; symbol < KWS_SYMBOLS; symbol++)
			logits[symbol] = random_between(&seed, 0, 60);
		kws_frame_init(&frame, logits, KWS_COST_OF_A_NAT * 256 / 8);
		expected = kws_paths_extend(&all, &frame, KWS_MAX_COST);
		if (kws_path_get_cost(expected) > limit)
			expected = KWS_NO_PATH;
		assert_int_equal(kws_paths_extend(&limited, &frame, limit), expected);
		matches += expected != KWS_NO_PATH;
	}
	assert_in_range(matches, 100, 10000);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		TEST(test_a_phrase_fires_once_and_soon),
		TEST(test_confidence_counts_decades_under_the_budget),
		TEST(test_only_the_phrase_that_was_said_fires),
		TEST(test_of_two_alike_the_closer_fires),
		TEST(test_the_opposite_of_a_phrase_fires_nothing),
		TEST(test_a_long_pause_ends_a_phrase),
		TEST(test_phrases_that_only_overlap_both_fire),
		TEST(test_any_pronunciation_fires_once),
		TEST(test_nothing_crosses_the_end_of_a_stream),
		TEST(test_a_removed_phrase_silences_no_other),
		TEST(test_the_limit_changes_no_cost_under_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
