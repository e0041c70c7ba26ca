// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <string.h>

#include "runtime/config.h"
#include "support.h"

static struct kws_config *parse(const char *text)
{
	struct kws_error error = { 0 };
	struct kws_config *config = kws_config_new(&error);

	if (kws_config_parse(config, "/etc/kwsd.conf", text, strlen(text), &error) < 0)
		fail_msg("%s", error.message);
	return config;
}

static void test_every_key_reaches_its_field(void **state)
{
	const char *text = "device = hw:CARD=Mic,DEV=0\nrate = 48000\nformat = s24_3le\n"
			   "channels = 4\nchannel = 3\ngain = -2,5 dB\nmodel = wake-words\n"
			   "verifier = /opt/v.tflite\nbackend = APU_Listen\n"
			   "threshold = 0.25\ndebounce = 4\nrelease = 9\nskip_quiet = off\n"
			   "[thresholds]\nhey there = 1\n";
	CLEANUP(kws_config_free) struct kws_config *config = parse(text);

	assert_string_equal(config->audio.device, "hw:CARD=Mic,DEV=0");
	assert_false(config->audio.any_device);
	assert_int_equal(config->audio.rate, 48000);
	assert_int_equal(config->audio.format, KWS_FORMAT_S24_3LE);
	assert_int_equal(config->audio.channels, 4);
	assert_int_equal(config->audio.channel, 3);
	assert_true(config->audio.gain == -2.5);
	assert_string_equal(config->models[0], "wake-words");
	assert_string_equal(config->verifier, "/opt/v.tflite");
	assert_int_equal(config->backend, KWS_BACKEND_APU_LISTEN);
	assert_true(config->threshold == 0.25);
	assert_int_equal(config->debounce, 4);
	assert_int_equal(config->release, 9);
	assert_false(config->skip_quiet);
	assert_int_equal(config->threshold_count, 1);
	assert_string_equal(config->thresholds[0].keyword, "hey there");
	assert_true(config->thresholds[0].value == 1);
	assert_int_equal(config->thresholds[0].line, 15);
}

static void test_a_flag_of_auto_undoes_the_file(void **state)
{
	static const char *const keys[] = { "device", "model", "verifier", "backend" };
	const char *text = "device = usb\nmodel = a\nverifier = none\nbackend = cpu";
	CLEANUP(kws_config_free) struct kws_config *fresh = parse("");
	CLEANUP(kws_config_free) struct kws_config *config = parse(text);

	assert_true(config->no_verifier);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		assert_int_equal(kws_config_set(config, keys[i], "auto", NULL), 0);
	assert_true(kws_audio_config_equal(&config->audio, &fresh->audio));
	assert_null(config->models[0]);
	assert_false(config->no_verifier);
	assert_int_equal(config->backend, KWS_BACKEND_AUTO);
}

static void test_each_audio_key_makes_a_difference(void **state)
{
	static const char *const lines[] = { "device = usb", "device = default", "rate = 8000",
					     "format = U8",  "channels = 1",	 "channel = 1",
					     "gain = 1" };
	CLEANUP(kws_config_free) struct kws_config *fresh = parse("");

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		CLEANUP(kws_config_free) struct kws_config *config = parse(lines[i]);

		assert_false(kws_audio_config_equal(&config->audio, &fresh->audio));
	}
}

static void test_paths_start_at_the_file_or_the_working_directory(void **state)
{
	CLEANUP(kws_config_free)
	struct kws_config *config = parse("model = a.tflite\nverifier = more/b");
	CLEANUP(free) char *cwd = getcwd(NULL, 0);
	const char *text = "model = d.apum";
	char expected[PATH_MAX];

	assert_string_equal(config->models[0], "/etc/a.tflite");
	assert_string_equal(config->verifier, "/etc/more/b");

	assert_int_equal(kws_config_set(config, "verifier", "c.tosa", NULL), 0);
	assert_string_equal(config->verifier, "c.tosa");
	config->wants_absolute_paths = true;
	assert_int_equal(kws_config_set(config, "model", "c.tosa", NULL), 0);
	snprintf(expected, sizeof(expected), "%s/c.tosa", cwd);
	assert_string_equal(config->models[0], expected);

	assert_int_equal(kws_config_parse(config, "conf/kwsd.conf", text, strlen(text), NULL), 0);
	snprintf(expected, sizeof(expected), "%s/conf/d.apum", cwd);
	assert_string_equal(config->models[1], expected);
}

static void test_models_add_up_until_a_flag_replaces_them(void **state)
{
	CLEANUP(kws_config_free)
	struct kws_config *config = parse("model = a, \"b, c.json\"\nmodel = d");

	assert_int_equal(config->model_count, 3);
	assert_string_equal(config->models[0], "a");
	assert_string_equal(config->models[1], "/etc/b, c.json");
	assert_string_equal(config->models[2], "d");

	assert_int_equal(kws_config_set(config, "model", "e", NULL), 0);
	assert_int_equal(kws_config_set(config, "model", "/f, g", NULL), 0);
	assert_int_equal(config->model_count, 2);
	assert_string_equal(config->models[0], "e");
	assert_string_equal(config->models[1], "/f, g");
}

static void test_a_later_override_wins_but_the_files_thresholds_stay(void **state)
{
	CLEANUP(kws_config_free) struct kws_config *config = parse("[thresholds]\nup = 1");

	assert_int_equal(kws_config_set(config, "threshold", "go=0.1", NULL), 0);
	assert_int_equal(kws_config_set(config, "threshold", "0.2", NULL), 0);
	assert_int_equal(kws_config_set(config, "threshold", "a=b=0.3", NULL), 0);
	assert_true(config->threshold == 0.2);
	assert_int_equal(config->threshold_count, 2);
	assert_string_equal(config->thresholds[0].keyword, "up");
	assert_string_equal(config->thresholds[1].keyword, "a=b");
}

static void test_refusals_name_the_line_the_key_and_the_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "stop = 0.5", "f:1: stop: unknown setting" },
		{ "[audio]\ndevice = x", "f:2: device: unknown section [audio]" },
		{ "[thresholds]\ndevice = hw:1", "f:2: device: as a keyword under [thresholds]" },
		{ "[thresholds]\nstop = 2", "'2' is not a number from 0 to 1" },
		{ "confirmer-program = /bin/sh", "unknown setting" },
		{ "device =", "f:1: device: the value is missing" },
		{ "rate = 48 kHz", "f:1: rate: '48 kHz' is not a whole number" },
		{ "rate = 44.1", "'44.1' is not a whole number" },
		{ "channel = 0", "from 1 to 64" },
		{ "format = mp3", "'mp3' is not a sample format" },
		{ "gain = 61", "from -60 to 60" },
		{ "threshold = nan", "'nan' is not a number" },
		{ "debounce = 8", "f:1: debounce: a debounce of 8 windows is not from 1 to 5" },
		{ "release = 256", "from 1 to 255" },
		{ "model = a,,b", "f:1: model: the list has an empty item" },
		{ "skip-quiet = maybe", "neither yes nor no" },
		{ "gain = 1\nGain = 2", "f:2: Gain: already set to '1' on line 1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CLEANUP(kws_config_free) struct kws_config *config = kws_config_new(NULL);
		const char *text = cases[i][0];
		struct kws_error error;

		assert_true(kws_config_parse(config, "f", text, strlen(text), &error) < 0);
		assert_contains(error.message, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_every_key_reaches_its_field),
		cmocka_unit_test(test_a_flag_of_auto_undoes_the_file),
		cmocka_unit_test(test_each_audio_key_makes_a_difference),
		cmocka_unit_test(test_paths_start_at_the_file_or_the_working_directory),
		cmocka_unit_test(test_models_add_up_until_a_flag_replaces_them),
		cmocka_unit_test(test_a_later_override_wins_but_the_files_thresholds_stay),
		cmocka_unit_test(test_refusals_name_the_line_the_key_and_the_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
