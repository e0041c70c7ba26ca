// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The search for phrases, on frames that the test writes as a sure model would. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "decoder/decoder.h"

#define PAUSE " - - - - - - - - - - - - - - - - - - - - - - - -"
#define STOP "S T AA P"
#define TIMER "T AY M ER"
#define SURE 64 /* 8 nats */
#define MOST_SOUNDS 256
#define FRAME_SCORES (KWS_HALVES + 2 * KWS_SYMBOLS)

static struct kws_rarity_tables tables = { .decade.constant = 10, .foreign.english_share = 1 };
static struct kws_model model = {
	.card = { .rarity = &tables,
		  .class_count = KWS_SYMBOLS,
		  .frame_scores = FRAME_SCORES,
		  .output.scale = 0.125f },
};
static struct kws_keywords keywords;
static struct kws_decoder *decoder;
static char heard[256];
static struct kws_hit last_hit;
static int64_t position, hit_position;

static void on_hit(const struct kws_hit *hit, void *userdata)
{
	size_t used = strlen(heard);

	if (hit->is_near_miss)
		return;
	snprintf(heard + used, sizeof(heard) - used, "%s%s", used ? ", " : "", hit->keyword->name);
	last_hit = *hit;
	hit_position = position;
}

static int set_up(void **state)
{
	for (int i = 0; i < KWS_ENGLISH_SYMBOLS * KWS_ENGLISH_SYMBOLS; i++)
		tables.need[i / KWS_ENGLISH_SYMBOLS][i % KWS_ENGLISH_SYMBOLS] = 2;
	for (int symbol = 0; symbol < KWS_SYMBOLS; symbol++)
		model.card.class_of_symbol[symbol] = symbol;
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

static struct kws_keyword *listen_for(const char *text)
{
	struct kws_phrase phrase;
	struct kws_keyword entry = {
		.name = phrase.name, .phrase = &phrase, .threshold = 0.5, .ceiling = 1
	};
	struct kws_keyword *keyword;

	assert_int_equal(kws_phrase_parse(&phrase, text, NULL), 0);
	keyword = kws_keywords_add(&keywords, &entry, NULL);
	assert_int_equal(decoder->kind->add_keyword(decoder, keyword, NULL), 0);
	return keyword;
}

/* The symbols that the model finds equally likely: "N/F" has two, and "?" has them all. */
static uint64_t read_sound(const char *text)
{
	uint64_t symbols = 0;

	if (*text == '?')
		return (1ULL << KWS_SYMBOLS) - 1;
	for (size_t length; *text && *text != ' '; text += length + (text[length] == '/')) {
		length = strcspn(text, " /");
		symbols |= 1ULL << kws_symbol_find(text, length);
	}
	return symbols;
}

static void take_frame(const int8_t logits[FRAME_SCORES])
{
	int64_t horizon = decoder->kind->get_horizon(decoder);

	position += KWS_PHONEME_FRAME_SAMPLES;
	decoder->kind->take(decoder, &(struct kws_scores){ .position = position,
							   .values = logits,
							   .count = FRAME_SCORES });
	if (heard[0] && hit_position == position)
		assert_true(last_hit.end >= horizon);
}

static void say_half(const uint64_t *sound, int half)
{
	int8_t logits[FRAME_SCORES] = { 0 };

	for (int symbol = 0; symbol < KWS_SYMBOLS; symbol++) {
		const uint64_t before = *sound & 1 ? *sound : sound[-1];
		const uint64_t after = *sound & 1 ? *sound : sound[1];

		logits[symbol ? 2 * symbol - 1 + half : 0] = (*sound >> symbol & 1) * SURE;
		logits[KWS_HALVES + symbol] = (before >> symbol & 1) * SURE;
		logits[KWS_HALVES + KWS_SYMBOLS + symbol] = (after >> symbol & 1) * SURE;
	}
	/* In a murmur, no voice is likelier than all the phonemes together. */
	if (*sound & 1)
		logits[0] = logits[KWS_HALVES] = logits[KWS_HALVES + KWS_SYMBOLS] = SURE + 40;
	take_frame(logits);
}

/* A phoneme takes two frames, and "-" one. Returns the phrases that fired. */
static const char *say(const char *text)
{
	uint64_t sounds[MOST_SOUNDS] = { 1 };
	size_t count = 1;

	for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
		sounds[count++] = read_sound(text);
		text += strcspn(text, " ");
	}
	sounds[count] = 1;

	heard[0] = '\0';
	for (size_t i = 1; i < count; i++) {
		say_half(&sounds[i], 0);
		if (sounds[i] != 1)
			say_half(&sounds[i], 1);
	}
	return heard;
}

static void test_a_phrase_fires_once_and_soon(void **state)
{
	listen_for("stop");
	assert_string_equal(say("HH EY " STOP PAUSE), "stop");
	assert_in_range(last_hit.start, 3 * KWS_PHONEME_FRAME_SAMPLES,
			4 * KWS_PHONEME_FRAME_SAMPLES);
	assert_in_range(last_hit.end, 12 * KWS_PHONEME_FRAME_SAMPLES,
			14 * KWS_PHONEME_FRAME_SAMPLES);
	assert_int_equal(hit_position, 13 * KWS_PHONEME_FRAME_SAMPLES);
	assert_int_equal(last_hit.pause_before, 0);

	assert_string_equal(say(STOP " " STOP " " STOP PAUSE), "stop, stop, stop");
	assert_string_equal(say(STOP PAUSE), "stop");
	assert_true(last_hit.pause_before > KWS_SAMPLE_RATE / 2);
	assert_string_equal(say("S L IY P" PAUSE), "");
}

static void test_a_foreign_sound_is_heard_in_its_english_look_alikes(void **state)
{
	listen_for("[fr] un ballon=EN B A L ON");
	listen_for("sato=S AE T OW");
	assert_string_equal(say("EN B A L ON" PAUSE), "un ballon");
	assert_string_equal(say("AE N B AA L OW N" PAUSE), "un ballon");
	assert_string_equal(say("IY B IY L IY" PAUSE), "");
	assert_string_equal(say("S AE T OW" PAUSE), "sato");
	assert_string_equal(say("S EN T ON" PAUSE), "");
}

static void test_a_murmur_matches_nothing(void **state)
{
	listen_for("stop timer")->threshold = 0.35;
	assert_string_equal(say("? ? ? ? ? ? ? ? ? ? ? ? ? ? ? ? ? ? ? ?" PAUSE), "");
	assert_string_equal(say(STOP " " TIMER PAUSE), "stop timer");
}

static void test_clear_sounds_do_not_hide_a_wrong_one(void **state)
{
	listen_for("nana=N AE N AH");
	assert_string_equal(say("N AE S AH" PAUSE), "");
	assert_string_equal(say("N AE S/N AH" PAUSE), "nana");
}

static void test_a_foreign_phrase_may_have_a_wrong_sound(void **state)
{
	listen_for("[es] nana=N AE N AH");
	assert_string_equal(say("N AE S AH" PAUSE), "nana");
}

static void test_every_word_must_be_heard(void **state)
{
	static const char *const words[] = { "T ER N", "DH AH", "K IH CH AH N", "F AE N",
					     "R EH D" };

	listen_for("turn the kitchen fan red");
	for (size_t changed = 0; changed <= ARRAY_SIZE(words); changed++) {
		for (int lost = 0; lost < 2; lost++) {
			char text[256] = "", *end = text;

			for (size_t i = 0; i < ARRAY_SIZE(words); i++)
				end += sprintf(end, " %s",
					       i != changed ? words[i] :
					       lost	    ? "- - - -" :
							      "M UW Z");
			stpcpy(end, PAUSE PAUSE);
			assert_int_equal(!!*say(text), changed == ARRAY_SIZE(words));
		}
	}
}

static void test_each_word_of_a_number_and_of_given_sounds_must_be_heard(void **state)
{
	listen_for("hey mycroft=HH EY M IH K R AO F T");
	listen_for("channel 25");
	assert_string_equal(say("M IH K R AO F T" PAUSE), "");
	assert_string_equal(say("HH EY - - - M IH K R AO F T" PAUSE), "hey mycroft");
	assert_string_equal(say("CH AE N AH L T W EH N T IY" PAUSE PAUSE), "");
	assert_string_equal(say("CH AE N AH L T W EH N T IY F AY V" PAUSE), "channel 25");
}

static void test_the_confidence_does_not_depend_on_the_threshold(void **state)
{
	static const char doubtful[] = "S/Z T/D AA/AE/AH P/B T/K AY/EY/AA M/N ER/AH" PAUSE;
	struct kws_keyword *keyword = listen_for("stop timer");
	double confidence;

	keyword->threshold = 0.3;
	assert_string_equal(say(doubtful), "stop timer");
	confidence = last_hit.confidence;
	assert_true(confidence > 0.4 && confidence < 0.9);

	keyword->threshold = confidence;
	assert_string_equal(say(doubtful), "stop timer");
	assert_true(last_hit.confidence == confidence);
	keyword->threshold = confidence + 0.001;
	assert_string_equal(say(doubtful), "");
	keyword->leniency = 1;
	assert_string_equal(say(doubtful), "stop timer");
	assert_true(last_hit.confidence == confidence);
	keyword->threshold = 1;
	assert_string_equal(say(STOP " " TIMER PAUSE), "");
}

static void test_only_the_phrase_that_was_said_fires(void **state)
{
	listen_for("stop");
	listen_for("timer");
	listen_for("stop timer");
	listen_for("stop timer now");
	assert_string_equal(say(STOP PAUSE PAUSE), "stop");
	assert_string_equal(say(TIMER PAUSE), "timer");
	assert_string_equal(say(STOP " " TIMER PAUSE PAUSE), "stop timer");
	assert_string_equal(say(STOP " - - - - - - - - - - " TIMER PAUSE PAUSE), "stop timer");
	assert_string_equal(say(STOP " " TIMER " N AW" PAUSE), "stop timer now");
	assert_string_equal(say(TIMER " " STOP PAUSE), "timer, stop");
}

static void test_of_twins_the_closer_fires_or_neither(void **state)
{
	listen_for("channel five");
	listen_for("channel nine");
	assert_string_equal(say("CH AE N AH L F AY V" PAUSE), "channel five");
	assert_string_equal(say("CH AE N AH L N AY N" PAUSE), "channel nine");
	assert_string_equal(say("CH AE N AH L F/N AY V/N" PAUSE), "");
}

static void test_the_beaten_phrase_fires_at_no_threshold(void **state)
{
	listen_for("kitchen light")->threshold = 0.2;
	listen_for("kitchen lights")->threshold = 0.2;
	assert_string_equal(say("K IH CH AH N L AY T S" PAUSE), "kitchen lights");
}

static void test_the_end_of_one_phrase_is_not_the_start_of_the_next(void **state)
{
	listen_for("hey oven");
	listen_for("lock it");
	listen_for("unlock it");
	assert_string_equal(say("HH EY AH V AH N L AA K IH T" PAUSE), "hey oven, lock it");
	assert_string_equal(say("HH EY AH V AH N AH N L AA K IH T" PAUSE), "hey oven, unlock it");
}

static void test_two_spellings_do_not_silence_each_other(void **state)
{
	listen_for("stop timer");
	listen_for("Stop, timer!");
	assert_string_equal(say(STOP " " TIMER PAUSE), "stop timer, Stop, timer!");
}

static void test_the_opposite_of_a_phrase_fires_nothing(void **state)
{
	listen_for("stop timer");
	listen_for("lock it");
	listen_for("kitchen lights on");
	assert_string_equal(say("S T AA R T " TIMER PAUSE), "");
	assert_string_equal(say(STOP " " TIMER PAUSE), "stop timer");
	assert_string_equal(say("AH N L AA K IH T" PAUSE), "");
	assert_string_equal(say("L AA K IH T" PAUSE), "lock it");
	assert_string_equal(say("K IH CH AH N L AY T S AA/AO N/F" PAUSE), "");
	assert_string_equal(say("K IH CH AH N L AY T S AA N" PAUSE), "kitchen lights on");
}

static void test_a_pause_may_come_between_words_but_not_inside_one(void **state)
{
	listen_for("unlock it");
	assert_string_equal(say("AH N L AA K" PAUSE " IH T" PAUSE), "unlock it");
	assert_string_equal(say("AH N L AA K" PAUSE PAUSE " IH T" PAUSE), "");
	assert_string_equal(say("AH N - - - - - L AA K IH T" PAUSE), "");
}

static void test_any_pronunciation_fires_once(void **state)
{
	listen_for("x=S T AA P | S T AA B | K IH CH AH N");
	assert_string_equal(say(STOP PAUSE), "x");
	assert_string_equal(say("K IH CH AH N" PAUSE), "x");
	assert_string_equal(say("K IH - - - - - CH AH N" PAUSE), "x");
}

static void test_nothing_crosses_the_end_of_a_stream(void **state)
{
	listen_for("stop timer");
	assert_string_equal(say(STOP " " TIMER), "");
	decoder->kind->finish(decoder);
	assert_string_equal(heard, "stop timer");
	say(STOP);
	decoder->kind->finish(decoder);
	assert_string_equal(say(TIMER PAUSE), "");
}

static void test_a_removed_phrase_silences_no_other(void **state)
{
	struct kws_keyword *longer = listen_for("stop timer");

	listen_for("stop");
	assert_string_equal(say(STOP " T AY"), "");
	decoder->kind->remove_keyword(decoder, longer);
	kws_keywords_remove(&keywords, longer);
	assert_string_equal(say("M ER" PAUSE), "stop");
}

static void test_any_logits_give_a_confidence(void **state)
{
	struct kws_keyword *keyword = listen_for("turn on channel 1205 at 7:00");
	uint64_t seed = 1;
	int matches = 0;

	keyword->threshold = 0;
	for (int i = 0; i < 5000; i++) {
		const int reach = (int[]){ 1, 20, INT8_MAX }[i / 500 % 3];
		int8_t logits[FRAME_SCORES];

		for (int n = 0; n < FRAME_SCORES; n++)
			logits[n] = random_between(&seed, -reach - 1, reach);
		heard[0] = '\0';
		take_frame(logits);
		assert_true(keyword->confidence >= 0 && keyword->confidence < 0.5);
		matches += heard[0] != '\0';
	}
	assert_true(matches > 10);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		TEST(test_a_phrase_fires_once_and_soon),
		TEST(test_a_foreign_sound_is_heard_in_its_english_look_alikes),
		TEST(test_a_murmur_matches_nothing),
		TEST(test_clear_sounds_do_not_hide_a_wrong_one),
		TEST(test_a_foreign_phrase_may_have_a_wrong_sound),
		TEST(test_every_word_must_be_heard),
		TEST(test_each_word_of_a_number_and_of_given_sounds_must_be_heard),
		TEST(test_the_confidence_does_not_depend_on_the_threshold),
		TEST(test_only_the_phrase_that_was_said_fires),
		TEST(test_of_twins_the_closer_fires_or_neither),
		TEST(test_the_beaten_phrase_fires_at_no_threshold),
		TEST(test_the_end_of_one_phrase_is_not_the_start_of_the_next),
		TEST(test_two_spellings_do_not_silence_each_other),
		TEST(test_the_opposite_of_a_phrase_fires_nothing),
		TEST(test_a_pause_may_come_between_words_but_not_inside_one),
		TEST(test_any_pronunciation_fires_once),
		TEST(test_nothing_crosses_the_end_of_a_stream),
		TEST(test_a_removed_phrase_silences_no_other),
		TEST(test_any_logits_give_a_confidence),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
