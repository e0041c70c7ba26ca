// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Phrases as users type them, to phonemes. */
#include "support.h"

#include <errno.h>
#include <string.h>

#include "phrase/commas.h"
#include "phrase/phrase.h"
#include "phrase/words.h"

static struct kws_phrase parse(const char *text)
{
	struct kws_phrase phrase;
	struct kws_error error;

	if (kws_phrase_parse(&phrase, text, &error) < 0)
		fail_msg("%s", error.message);
	return phrase;
}

static void assert_said(const char *text, unsigned int way, const char *phonemes)
{
	struct kws_phrase phrase = parse(text);
	char names[3 * KWS_MAX_PHONEMES];

	assert_true(way < phrase.sounds.count);
	assert_string_equal(kws_pronunciation_format(&phrase.sounds.ways[way], names), phonemes);
}

static void test_typing_does_not_change_the_sounds(void **state)
{
	static const char *const pairs[][2] = {
		{ "hey oven", "  Hey,   OVEN!\r\n" },
		{ "hey oven", "“hey\u00a0oven”" },
		{ "hey oven", "'hey-oven'" },
		{ "hey oven", "\ufeffhey\toven…" },
		{ "what's up", "What’s up?" },
		{ "cafe zoe", "Café Zoe\u0308" },
		{ "lodz", "Łódź" },
		{ "timer two", "timer 2" },
		{ "twenty one", "21" },
		{ "second floor", "2ND floor" },
		{ "r two d two", "R2D2" },
		{ "one point five", "1.5" },
		{ "one point two five for twelve", "1.25 for 12" },
		{ "minus five degrees", "-5°" },
		{ "to minus five", "to \u22125" },
		{ "room five six", "room-5 - 6" },
		{ "salt and pepper", "salt&pepper" },
		{ "fifty percent", "50 %" },
		{ "t v on", "TV on" },
		{ "at seven thirty", "at 07:30" },
		{ "seven oh five pm", "7:05pm" },
		{ "pay five dollars", "pay $5." },
		{ "one euro", "€1.00" },
		{ "five euros", "5 €" },
		{ "fifty pence", "£0.5" },
		{ "lights on", "$(lights on)" },
		{ "20000 dollars", "$20,000" },
		{ "number one", "#1" },
		{ "one two twelve", "1/2/12" },
		{ "eleven two", "11/2" },
		{ "s s h", "ssh" },
		{ "hey hm", "heyyy hmmm" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		struct kws_phrase clean = parse(pairs[i][0]), typed = parse(pairs[i][1]);

		if (!kws_phrase_sounds_like(&clean, &typed))
			fail_msg("'%s' is not said as '%s'", pairs[i][1], pairs[i][0]);
	}
}

static void test_words_and_their_variants(void **state)
{
	assert_said("jarvis", 0, "JH AA R V AH S");
	assert_said("snowboy", 0, "S N OW B OY");
	assert_said("I'll", 0, "AY L");
	assert_said("don't", 0, "D OW N T");
	assert_said("Max's cat's", 0, "M AE K S IH Z K AE T S");
	assert_said("close", 0, "K L OW S");
	assert_said("close", 1, "K L OW Z");
	assert_said("the end", 1, "DH IY EH N D");
	assert_said("our oven", 1, "AA R AH V AH N");
	assert_said("amelia", 1, "AH M IY L IY AH");
	assert_said("hey AI", 0, "HH EY EY AY");
	assert_said("Wi-Fi", 1, "W AY F AY");
	assert_said("isn't", 1, "IH Z AH N T");
	assert_said("Dr. Who", 1, "D AA K T ER HH UW");
	assert_said("7:00", 0, "S EH V AH N AH K L AA K");
	assert_said("7:00", 1, "S EH V AH N");
	assert_said("7am", 1, "S EH V AH N EY EH M");
	assert_said("$2.10", 0, "T UW D AA L ER Z T EH N");
	assert_said("$2.10", 2, "T UW T EH N");
	assert_said("2°C", 0, "T UW D IH G R IY Z S EH L S IY AH S");
	assert_said("1/2 hour", 0, "HH AE F AW ER");
	assert_said("hmm", 0, "HH M");
	assert_said("psst", 0, "P S T");
	assert_said("911", 1, "N AY N W AH N W AH N");
	assert_said("1,000", 0, "W AH N TH AW Z AH N D");
}

static void test_capitals_part_words_and_may_be_spelt(void **state)
{
	static const char *const cases[][2] = {
		{ "ChatGPT", "chat gpt" },
		{ "chatgpt", "chat gpt" },
		{ "open FIRETV", "open fire tv" },
		{ "TVRoom's SmartLamp", "tv room's smart lamp" },
		{ "myPC", "my pc" },
		{ "RoboVAC", "robo vac|v_a_c" },
		{ "call IT", "call it|i_t" },
		{ "J.A.R.V.I.S.", "jarvis|j_a_r_v_i_s" },
		{ "hey h.a.l, wake up", "hey hal|h_a_l wake up" },
		{ "U.S. news at 7 a.m.", "u s news at 7 a m" },
		{ "McDonald O'Brien iPhone", "mcdonald o'brien iphone" },
		{ "NASA's LEDs", "nasa's leds" },
		{ "HEY OVEN, DO IT", "hey oven do it" },
		{ "turn ON the ÉCOLE CAFÉ", "turn on the ecole cafe" },
		{ "HEy oven", "hey oven" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *words = kws_words_split(cases[i][0], NULL);

		assert_string_equal(words, cases[i][1]);
		free(words);
	}
}

static void test_names_are_said_as_people_say_them(void **state)
{
	assert_said("ChatGPT", 0, "CH AE T JH IY P IY T IY");
	assert_said("FireTV", 0, "F AY ER T IY V IY");
	assert_said("J.A.R.V.I.S.", 0, "JH AA R V AH S");
	assert_said("U.S.A.", 0, "Y UW EH S EY");
	assert_said("McDonald", 0, "M AH K D AA N AH L D");
	assert_said("iPhone", 0, "AY F OW N");
	assert_said("Mycroft", 0, "M AY K R AO F T");
	assert_said("mycroft's", 1, "M AY K R AA F T S");
	assert_said("SPOTIFY", 0, "S P AA T AH F AY");
	assert_said("XBox", 0, "EH K S B AA K S");
}

static void test_a_list_is_told_from_a_phrase_with_a_comma(void **state)
{
	static const char *const lists[] = {
		"hey oven, stop timer",
		"hey oven,stop timer",
		"yes, no",
		"alexa, computer",
		"room 1,2",
		"hey, oven, stop timer",
		"lights on, what time is it?",
		"yes, no, stop!",
		"hey oven, x=EH K S",
	};
	static const char *const phrases[] = {
		"hey oven",	      "Hey, chatterbox",   "OK, Google",      "Stop,  \"TIMER\"!",
		"Jarvis, lights on.", "lights on, please", "add 1,000 steps", "hey oven,",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		assert_int_equal(kws_phrase_check_commas(lists[i], NULL), -EINVAL);
	for (size_t i = 0; i < ARRAY_SIZE(phrases); i++)
		assert_int_equal(kws_phrase_check_commas(phrases[i], NULL), 0);
}

static void test_given_phonemes_take_the_place_of_the_words(void **state)
{
	assert_string_equal(parse(" Привет  Mir = P R IY V EH T").name, "Привет  Mir");
	assert_said("mycroft = m AY1  k r ax0 f t", 0, "M AY K R AH F T");
	assert_said("x=EH K S | IH K S", 1, "IH K S");
	assert_int_equal(parse("x=EH K S | EH K S").sounds.count, 1);
}

static void test_the_words_are_kept_as_they_were_read(void **state)
{
	assert_string_equal(parse("Rock & Roll!").words, "rock and roll");
	assert_string_equal(parse("pay $5").words, "pay five dollars");
	assert_string_equal(parse("at 7:00, room 21").words, "at seven o'clock room twenty one");
	assert_string_equal(parse("Hey, Mycroft=HH EY M IH K").words, "hey mycroft");
	assert_string_equal(parse("Привет=P R IY V EH T").words, "Привет");
}

static void test_other_languages_are_read_by_their_own_rules(void **state)
{
	assert_said("[de] Hallo Küche", 0, "HH A L O K UE X AH");
	assert_said(" [de_AT]hallo ku\u0308che!", 0, "HH A L O K UE X AH");
	assert_said("[de] 3 Grad", 0, "D RU AY G RU A T");
	assert_said("[es] ¡oye, cocina!", 0, "O Y E K O TH IY N A");
	assert_said("[es] oye cocina", 1, "O Y E K O S IY N A");
	assert_said("[fr] -bon vin", 0, "B ON V EN");
	assert_said("[it] pizza", 0, "P IY T S A");
	assert_said("[en] hey oven", 0, "HH EY AH V AH N");
	assert_string_equal(parse("[de] Hallo Küche").name, "Hallo Küche");
	assert_string_equal(parse("[nl] goede morgen").language->code, "nl");
	assert_int_equal(parse("[de] mach das Licht an").graph.size.arcs, 5);
	assert_int_equal(parse("[de] mach das Licht an").graph.arcs[4].kind, KWS_ARC_RIVAL);
	assert_string_equal(parse("[big] red button=R EH D").name, "[big] red button");
}

static void test_sounds_can_be_given_in_ipa(void **state)
{
	assert_said("[de] Küche=/ˈkʏçə/", 0, "K UE X AH");
	assert_said("hey oven=heɪ ˈʌvən", 0, "HH EY AH V AH N");
	assert_said("Ala=/ala/ | /ola/", 1, "O L A");
	assert_said("[fr] vin=V EN", 0, "V EN");
	assert_int_equal(parse("[es] oye casa=/oje kasa/").graph.size.arcs, 2);
}

static const struct kws_language *guess(const char *text)
{
	return kws_language_guess(text, parse(text).words);
}

static void test_another_language_is_told_from_english(void **state)
{
	assert_string_equal(guess("oye cocina")->code, "es");
	assert_string_equal(guess("mach das licht an")->code, "de");
	assert_string_equal(guess("Allume la lumière")->code, "fr");
	assert_string_equal(guess("hey oven")->code, "en");
	assert_string_equal(guess("okay café")->code, "en");
	assert_null(guess("hej köket"));
}

static void test_refusals_name_the_phrase_and_the_cause(void **state)
{
	static const char *const cases[][3] = {
		{ "", "''", "empty" },
		{ "=HH EY", "'=HH EY'", "empty" },
		{ "?!", "'?!'", "no word" },
		{ "привет", "'привет'", "no English letter" },
		{ "hey 🙂", "'hey 🙂'", "no English letter" },
		{ "caf\xe9", "'caf\\x", "UTF-8" },
		{ "hey\033oven", "'hey\\x", "printable" },
		{ "oh", "'oh'", "too short" },
		{ "oven=", "'oven'", "phonemes must follow" },
		{ "oven=AH VV", "'oven'", "'VV' is not an ARPAbet" },
		{ "oven=AH - V", "'oven'", "'-' is not an ARPAbet" },
		{ "[sv] hej", "'hej'", "kwsctl teach" },
		{ "[de] ?!", "'?!'", "no word" },
		{ "click=/ʘa/", "'click'", "no sound of IPA" },
		{ "hallo=/ha\xff/", "'hallo'", "UTF-8" },
		{ "room 1234567890123", "'room 1234567890123'", "digits" },
		{ "the quick brown fox jumps over the lazy dog and runs straight back into the forest",
		  "'the quick", "48 phonemes" },
	};
	char long_text[4096] = "";
	struct kws_phrase phrase;
	struct kws_error error;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(kws_phrase_parse(&phrase, cases[i][0], &error) < 0);
		assert_contains(error.message, cases[i][1]);
		assert_contains(error.message, cases[i][2]);
	}
	memset(long_text, 'a', sizeof(long_text) - 1);
	assert_int_equal(kws_phrase_parse(&phrase, long_text, &error), -E2BIG);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_typing_does_not_change_the_sounds),
		cmocka_unit_test(test_words_and_their_variants),
		cmocka_unit_test(test_capitals_part_words_and_may_be_spelt),
		cmocka_unit_test(test_names_are_said_as_people_say_them),
		cmocka_unit_test(test_a_list_is_told_from_a_phrase_with_a_comma),
		cmocka_unit_test(test_given_phonemes_take_the_place_of_the_words),
		cmocka_unit_test(test_the_words_are_kept_as_they_were_read),
		cmocka_unit_test(test_other_languages_are_read_by_their_own_rules),
		cmocka_unit_test(test_sounds_can_be_given_in_ipa),
		cmocka_unit_test(test_another_language_is_told_from_english),
		cmocka_unit_test(test_refusals_name_the_phrase_and_the_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
