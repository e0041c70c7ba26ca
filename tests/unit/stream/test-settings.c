// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "support.h"

#include <stdio.h>
#include <string.h>

#include "util/error.h"
#include "util/settings.h"
#include "util/text.h"

static char found[2 * KWS_SETTINGS_MAX_LINE];

static int on_setting(const struct kws_setting *setting, void *userdata, struct kws_error *error)
{
	if (kws_setting_is(setting->key, "bad-key"))
		return kws_fail(error, EINVAL, "unknown");
	snprintf(found, sizeof(found), "%s/%s/%s", setting->section, setting->key, setting->value);
	return 0;
}

/* The last setting, or the error. */
static const char *parse(const char *text)
{
	static struct kws_error error;

	found[0] = '\0';
	return kws_settings_parse("f", text, strlen(text), on_setting, NULL, &error) ?
		       error.message :
		       found;
}

static void test_files_as_people_save_them(void **state)
{
	static const char *const forms[] = {
		"[s]\nk=a b",
		"\xef\xbb\xbf[s]\r\nk = a b\r\n",
		"# note\n; note\n\n  [ s ]\n  j = 1\n\tk\t=\ta b \t\n",
		"[s]\nk = \"a b\"\n",
		"[s]\nk = 'a b' # note\n",
		"[s] ; note\nk: a b ; note\n",
		"[s]\nk = a b\nk = a b\n",
		"[s]\nj = a b\n\fk = a b",
		"# note\r[s]\r\rk = a b\r",
		"[s]\n\302\240k\302\240=\302\240a\302\240b\302\240",
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		assert_string_equal(parse(forms[i]), "s/k/a b");
	assert_string_equal(parse("k = \"a ; b # c\""), "/k/a ; b # c");
	assert_string_equal(parse("k = hw:CARD=x#1,0"), "/k/hw:CARD=x#1,0");
	assert_string_equal(parse("k = # note"), "/k/");
	assert_string_equal(parse("k =\r\n"), "/k/");
}

static void test_errors_name_the_line(void **state)
{
	struct kws_error error;

	assert_string_equal(parse("[s]\n\nBad_Key = 1"), "f:3: Bad_Key: unknown");
	assert_string_equal(parse("[s]\r\n\rbad-key = 1"), "f:3: bad-key: unknown");
	assert_string_equal(parse("[s]\nwords\n"), "f:2: expected [section] or key = value");
	assert_string_equal(parse("[s] k = 1"), "f:1: a [section] needs a line of its own");
	assert_contains(parse("\xef\xbb\xbf[s] k = 1"), "a line of its own");
	assert_string_equal(parse("k = 1\nK = 2"), "f:2: K: already set to '1' on line 1");
	assert_string_equal(parse("k = caf\xe9"), "f:1: k: the value is not printable UTF-8");
	assert_int_equal(kws_settings_parse("f", "k\0=\0", 4, on_setting, NULL, &error), -EILSEQ);
	assert_contains(error.message, "save it as UTF-8");
}

static void test_long_lines_are_whole_up_to_the_limit(void **state)
{
	static char text[KWS_SETTINGS_MAX_LINE + 2] = "k=";

	memset(text + 2, 'v', KWS_SETTINGS_MAX_LINE - 2);
	assert_string_equal(parse(text) + 3, text + 2);
	text[KWS_SETTINGS_MAX_LINE] = 'v';
	assert_contains(parse(text), "limit of 8192");
	text[0] = '#';
	memcpy(text + 300, "\nk=1", 5);
	assert_string_equal(parse(text), "/k/1");
	sprintf(text, "k = %300s", "v");
	assert_string_equal(parse(text), "/k/v");
}

static void test_values(void **state)
{
	static const char *const bad_reals[] = { "", "nan", "1.5", "0,5,1", "0.5x", "50%" };
	double real;
	bool truth;
	long whole;

	assert_int_equal(kws_parse_real("0,75", 0, 1, &real, NULL), 0);
	assert_true(real == 0.75);
	for (size_t i = 0; i < ARRAY_SIZE(bad_reals); i++)
		assert_int_equal(kws_parse_real(bad_reals[i], 0, 1, &real, NULL), -EINVAL);

	assert_int_equal(kws_parse_integer("010", 1, 10, &whole, NULL), 0);
	assert_int_equal(whole, 10);
	assert_int_equal(kws_parse_integer("11", 1, 10, &whole, NULL), -EINVAL);
	assert_int_equal(kws_parse_integer("1.5", 1, 10, &whole, NULL), -EINVAL);

	assert_true(kws_parse_bool("On", &truth, NULL) == 0 && truth);
	assert_true(kws_parse_bool("FALSE", &truth, NULL) == 0 && !truth);
	assert_int_equal(kws_parse_bool("maybe", &truth, NULL), -EINVAL);
}

static void test_text_stays_one_line_of_utf8(void **state)
{
	char out[64];

	assert_true(kws_text_is_printable("gr\xc3\xbc\xc3\x9f \xe4\xbd\xa0 \xf0\x9f\x8e\xa4"));
	assert_string_equal(
		kws_text_escape(out, sizeof(out), "a\n\033[\xc0\xaf\xed\xa0\x80\xc2\x9b"),
		"a\\x0a\\x1b[\\xc0\\xaf\\xed\\xa0\\x80\\xc2\\x9b");
	assert_false(kws_text_is_printable("\xef\xbf\xbf"));
	assert_string_equal(kws_text_escape(out, 4, "ab\xc3\xbc"), "ab");
}

static void test_a_key_has_one_value_in_a_section(void **state)
{
	assert_string_equal(parse("a-b = 1\na_b = 2"), "f:2: a_b: already set to '1' on line 1");
	assert_string_equal(parse("a-b = 1\na_b = 1"), "/a_b/1");
	assert_string_equal(parse("[s]\nk = 1\n[t]\nk = 2"), "t/k/2");
	assert_contains(parse("[s]\nk = 1\n[t]\n[S]\nk = 2"), "already set");
}

static void test_lists(void **state)
{
	char list[] = " a b ,\"c, d\" , 'e's', “f”,,'tis, g, ", *rest = list;
	static const char *const items[] = { "a b", "c, d", "e's", "f", "", "'tis", "g" };

	for (size_t i = 0; i < ARRAY_SIZE(items); i++)
		assert_string_equal(kws_list_next(&rest), items[i]);
	assert_null(kws_list_next(&rest));
	assert_string_equal(parse("model = a\nmodel = b"), "/model/b");
}

static void test_a_gain_may_have_its_unit(void **state)
{
	static const char *const forms[] = { "6", "6 dB", "+6dB", "6,0 DB" };
	double gain;

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		assert_true(kws_parse_decibels(forms[i], &gain, NULL) == 0 && gain == 6);
	assert_int_equal(kws_parse_decibels("dB", &gain, NULL), -EINVAL);
	assert_int_equal(kws_parse_decibels("61 dB", &gain, NULL), -EINVAL);
}

static void test_a_long_name_leaves_room_for_the_cause(void **state)
{
	struct kws_error error;

	kws_error_set(&error, EINVAL, "the cause");
	kws_error_prefix(&error, "%4000s", "name");
	assert_contains(error.message, ": the cause");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_files_as_people_save_them),
		cmocka_unit_test(test_errors_name_the_line),
		cmocka_unit_test(test_long_lines_are_whole_up_to_the_limit),
		cmocka_unit_test(test_values),
		cmocka_unit_test(test_text_stays_one_line_of_utf8),
		cmocka_unit_test(test_a_key_has_one_value_in_a_section),
		cmocka_unit_test(test_lists),
		cmocka_unit_test(test_a_gain_may_have_its_unit),
		cmocka_unit_test(test_a_long_name_leaves_room_for_the_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
