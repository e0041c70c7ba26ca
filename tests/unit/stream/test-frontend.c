// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The tables' hashes are from retroSoC, and the features' are from an independent model. */
#include "support.h"

#include <math.h>

#include "frontend/dsp/logmel.h"
#include "frontend/dsp/tables.h"

enum signal {
	SILENCE,
	HIGHEST,
	LOWEST,
	ALL_NEGATIVE,
	IMPULSE,
	NOISE,
	FASTEST,
	LAST_BIT
};

static int16_t sample_of(enum signal signal, int index, uint32_t random)
{
	const int samples[] = {
		[SILENCE] = 0,
		[HIGHEST] = INT16_MAX,
		[LOWEST] = INT16_MIN,
		[ALL_NEGATIVE] = -1 - (int)(random % 32768),
		[IMPULSE] = index == 8000 ? INT16_MAX : 0,
		[NOISE] = (int)(random % 65536) - 32768,
		[FASTEST] = index % 2 ? INT16_MAX : INT16_MIN,
		[LAST_BIT] = (int)(random % 3) - 1,
	};

	return samples[signal];
}

static void test_tables(void **state)
{
	static int32_t mel[KWS_BANDS][KWS_BINS], dct[KWS_MFCC_COLUMNS][KWS_BANDS];
	int32_t hann[KWS_FRAME_SAMPLES], real[KWS_TWIDDLES], imaginary[KWS_TWIDDLES];
	int32_t logarithms[KWS_LOG_STEPS + 1], taps[KWS_DECIMATOR_TAPS];

	kws_table_hann(hann);
	assert_sha256(hann, sizeof(hann),
		      "5fb8748b60ff53c721d3f97c2516b9f77aebd8bb15103a072219505769d4af61");
	kws_table_twiddles(real, imaginary);
	assert_sha256(real, sizeof(real),
		      "49faa57826aa487032eef985d7d25f29b5346692f22ab9780209cb118c9c5b8a");
	assert_sha256(imaginary, sizeof(imaginary),
		      "3552f5ed86694388ee674dcb988509e1f8fec5c61c7435e289a27591a2c817ec");
	for (int band = 0; band < KWS_BANDS; band++)
		kws_table_mel((struct kws_mel_range)KWS_MFCC_RANGE, band, mel[band]);
	assert_sha256(mel, sizeof(mel),
		      "a13dc9eaf00e6e2be9710c4a1bd432239c0181b5d2ee9903250c667d906f16be");
	kws_table_dct(dct);
	assert_sha256(dct, sizeof(dct),
		      "93a71d890110064feb515cb7527740ce3ff0116451931e27925ac1c36339153e");
	kws_table_log(logarithms);
	assert_sha256(logarithms, sizeof(logarithms),
		      "20b0b265de2c9e319dc70b2fa0ee136add8693937108c5f0c65ccc0ca146050a");
	kws_table_decimator(3, taps);
	assert_sha256(taps, sizeof(taps),
		      "77ccbd59d8346f709d299ce762c1976dd8abbba3263d47ed65ef394db570870a");
	kws_table_decimator(6, taps);
	assert_sha256(taps, sizeof(taps),
		      "a00ceab9105dddbed5e6d2426753dd5dbc99c9b0c166b1f19f43c530ceb9faac");
}

static void test_extreme_signals(void **state)
{
	static const char *const hashes[] = {
		[SILENCE] = "fde8f27fb89a9a3c94bd61a6eca4b7c03bcc79b031388a77697dd8d81bc73f1e",
		[HIGHEST] = "7bd12a0d7d313c5cc157fdcfbb501cf16b1bd5164343f476326809a063a81bcf",
		[LOWEST] = "0470931b6a282ca1da6718ff2cdf4e3a2c0bdf67c6d9efe446bf87cbe9180c8c",
		[ALL_NEGATIVE] = "80c708c840e645289b7c040843e2465ebbf78ef543ea9907455cc8fc707932ad",
		[IMPULSE] = "535deed4dd89750bd24290045314908e1ebdade7fe59cf94e1bd468e1086f095",
		[NOISE] = "15288e3efae74a3c1f2d0f9a90aea19e12a6a1f9f70277a42468c2275ea334f2",
		[FASTEST] = "3a7b959f6e1f709e9e06101a6f212195cb4fa426a6f44befdb10c7bf22822e46",
		[LAST_BIT] = "b56ed4c84a8e681ee0afcec67a0ea2ea2ecfd36fd2824b0a09d1afe891df3661",
	};
	struct kws_frontend *frontend = kws_frontend_new("mfcc", NULL);
	int8_t features[KWS_ROWS * KWS_MFCC_COLUMNS];
	int16_t window[KWS_WINDOW_SAMPLES];

	assert_int_equal(kws_frontend_get_size(frontend), sizeof(features));
	for (size_t signal = 0; signal < ARRAY_SIZE(hashes); signal++) {
		uint64_t seed = 1;

		for (int i = 0; i < KWS_WINDOW_SAMPLES; i++)
			window[i] = sample_of(signal, i, random_next(&seed));
		kws_frontend_compute(frontend, window, 0, features);
		assert_sha256(features, sizeof(features), hashes[signal]);
	}
	kws_frontend_free(frontend);
}

static void test_a_stream_equals_its_windows_alone(void **state)
{
	static const int advances[] = { 1600,  1600,  1600,  320, 1600, 1,   3200,
					15360, 15680, 16000, 0,	  1600, 1600 };
	static int16_t audio[5 * KWS_WINDOW_SAMPLES];
	struct kws_frontend *stream = kws_frontend_new(*state, NULL);
	struct kws_frontend *alone = kws_frontend_new(*state, NULL);
	int8_t expected[KWS_MAX_FEATURES], actual[KWS_MAX_FEATURES];
	const int16_t *window = audio;
	uint64_t seed = 2;

	/* The peak stays from some windows to the next, and rises or falls between others. */
	for (size_t i = 0; i < ARRAY_SIZE(audio); i++)
		audio[i] = random_between(&seed, -500, 500) * (1 + (int)i / 5000 % 7);
	audio[2000] = INT16_MAX;
	for (size_t i = 0; i < ARRAY_SIZE(advances); i++) {
		window += advances[i];
		kws_frontend_compute(stream, window, advances[i], actual);
		kws_frontend_compute(alone, window, 0, expected);
		assert_memory_equal(actual, expected, kws_frontend_get_size(alone));
	}
	kws_frontend_free(stream);
	kws_frontend_free(alone);
}

static void test_logmel_has_twelve_steps_an_octave_and_saturates(void **state)
{
	for (uint32_t level = 0; level <= INT32_MAX; level += level / 100 + 1) {
		const uint32_t row[KWS_BANDS] = { level };
		int8_t features[KWS_BANDS];

		kws_logmel_compute(row, features);
		assert_true(fabs(features[0] - fmin(12 * log2(1 + level / 64.0) - 128, 127)) <
			    0.65);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_tables),
		cmocka_unit_test(test_extreme_signals),
		cmocka_unit_test_prestate(test_a_stream_equals_its_windows_alone, "mfcc"),
		cmocka_unit_test_prestate(test_a_stream_equals_its_windows_alone, "logmel"),
		cmocka_unit_test(test_logmel_has_twelve_steps_an_octave_and_saturates),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
