// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Every front-end kernel that this CPU runs, against the plain one. */
#include <math.h>
#include <string.h>

#include "kernels/kernels.h"
#include "support.h"

#define MAX_FRAMES 11

enum signal {
	NOISE,
	RAILS,
	TONE,
	SQUARE,
	CONSTANT,
	CLICKS,
	SIGNALS
};

static void make_signal(uint64_t *seed, enum signal signal, int16_t *samples, size_t count)
{
	int level = random_next(seed) % 2 ? INT16_MAX : INT16_MAX >> random_between(seed, 1, 14);
	double turn = M_PI * random_between(seed, 1, 512) / 512;

	for (size_t i = 0; i < count; i++) {
		int low = -level - 1, wave = (int)(level * sin(turn * i));
		int values[SIGNALS] = {
			[NOISE] = random_between(seed, low, level),
			[RAILS] = random_next(seed) % 2 ? low : level,
			[TONE] = wave,
			[SQUARE] = wave < 0 ? low : level,
			[CONSTANT] = low,
			/* A lone power of two makes the most ties. */
			[CLICKS] = random_next(seed) % 400 ? 0 : low,
		};

		samples[i] = values[signal];
	}
}

static void test_bands_equal_plain(void **state)
{
	const struct kws_mel_range ranges[] = { KWS_LOGMEL_RANGE, KWS_MFCC_RANGE };
	struct kws_spectrum spectrum;
	uint64_t seed = 1;

	kws_spectrum_init(&spectrum);
	for (int round = 0; round < 40 * SIGNALS; round++) {
		unsigned int frames = random_between(&seed, 1, MAX_FRAMES);
		size_t count = (frames - 1) * KWS_HOP_SAMPLES + KWS_FRAME_SAMPLES;
		CLEANUP(free) int16_t *samples = calloc(count, sizeof(*samples));
		uint32_t expected[MAX_FRAMES][KWS_BANDS] = { 0 };
		const struct kws_kernels *set;
		struct kws_mel mel;

		kws_mel_init(&mel, ranges[round / SIGNALS % 2]);
		make_signal(&seed, round % SIGNALS, samples, count);
		kws_frontend_plain.bands(&spectrum, &mel, samples, frames, expected);

		for (unsigned int i = 0;
		     (set = kws_kernels_get(i))->frontend != &kws_frontend_plain; i++) {
			uint32_t rows[MAX_FRAMES][KWS_BANDS] = { 0 };

			set->frontend->bands(&spectrum, &mel, samples, frames, rows);
			if (memcmp(rows, expected, sizeof(rows)) != 0)
				fail_msg("%s differs in round %d", set->name, round);
		}
	}
}

static void test_micro_spectrum_equals_plain(void **state)
{
	uint64_t seed = 1;

	for (int round = 0; round < 100 * SIGNALS; round++) {
		uint32_t expected[KWS_BINS] = { 0 };
		int16_t frame[KWS_FRAME_SAMPLES];
		const struct kws_kernels *set;
		int shift;

		make_signal(&seed, round % SIGNALS, frame, ARRAY_SIZE(frame));
		shift = kws_micro_spectrum(frame, expected);
		for (unsigned int i = 0; (set = kws_kernels_get(i)); i++) {
			uint32_t energies[KWS_BINS] = { 0 };

			if (set->frontend->micro_spectrum(frame, energies) != shift ||
			    memcmp(energies, expected, sizeof(energies)) != 0)
				fail_msg("%s differs in round %d", set->name, round);
		}
	}
}

/* The sums of TensorFlow's own tables on x86-64. A libm that rounds badly would show here. */
static void test_micro_tables(void **state)
{
	const struct kws_micro_tables *tables = &kws_micro_tables;
	int window = 0, bank = 0, constant = 0, linear = 0, square = 0;

	for (size_t i = 0; i < ARRAY_SIZE(tables->window); i++)
		window += tables->window[i];
	for (int bin = 0; bin < KWS_BINS; bin++)
		bank += (bin >= tables->spans[1]) * tables->falling[bin] +
			(bin < tables->spans[KWS_BANDS]) * tables->rising[bin];
	for (size_t i = 0; i < ARRAY_SIZE(tables->gains); i++) {
		constant += tables->gains[i].constant;
		linear += tables->gains[i].linear;
		square += tables->gains[i].square;
	}
	assert_int_equal(window, 983041);
	assert_int_equal(bank, 933656);
	assert_int_equal(constant, 422482);
	assert_int_equal(linear, -43722);
	assert_int_equal(square, 11092);
}

static int make_row(uint64_t *seed, uint32_t row[KWS_BANDS])
{
	for (int band = 0; band < KWS_BANDS; band++) {
		int shift = random_between(seed, 3, 32);

		row[band] = (uint64_t)random_next(seed) >> shift;
	}
	return random_between(seed, 1, INT16_MAX >> row[0] % 15);
}

/* Features are millions of times coarser than logarithms, and would hide a wrong last bit. */
static void assert_logs_equal(const struct kws_mfcc *mfcc, const uint32_t *row, int peak)
{
	int32_t logs[KWS_BANDS];

	kws_take_logs(mfcc, row, peak, logs);
	for (int band = 0; band < KWS_BANDS; band++) {
		if (logs[band] != kws_mfcc_log(mfcc, row[band], peak))
			fail_msg("the logarithm of %u at peak %d differs", row[band], peak);
	}
}

static void test_logs_equal_plain(void **state)
{
	uint32_t row[KWS_BANDS];
	struct kws_mfcc mfcc;
	uint64_t seed = 2;

	kws_mfcc_init(&mfcc);
	for (int round = 0; round < 20000; round++)
		assert_logs_equal(&mfcc, row, make_row(&seed, row));
}

/* Found by search: here the double alone rounds the wrong way, and the logarithm shows it. */
static void test_logs_equal_plain_near_a_tie(void **state)
{
	const uint32_t row[KWS_BANDS] = { 13615141 };
	struct kws_mfcc mfcc;

	kws_mfcc_init(&mfcc);
	assert_logs_equal(&mfcc, row, 21559);
}

/* The kernels rely on it, and features are too coarse to show a last bit that is off. */
static void test_dct_is_symmetric(void **state)
{
	struct kws_mfcc mfcc;

	kws_mfcc_init(&mfcc);
	for (int j = 0; j < KWS_MFCC_COLUMNS; j++) {
		for (int band = 0; band < KWS_BANDS; band++)
			assert_int_equal(mfcc.dct[j][KWS_BANDS - 1 - band],
					 (j % 2 ? -1 : 1) * mfcc.dct[j][band]);
	}
}

static void test_cepstrum_equals_plain(void **state)
{
	const struct kws_kernels *set;
	struct kws_mfcc mfcc;

	kws_mfcc_init(&mfcc);
	for (unsigned int i = 0; (set = kws_kernels_get(i))->frontend != &kws_frontend_plain; i++) {
		uint64_t seed = 3;

		for (int round = 0; round < 2000; round++) {
			int8_t expected[KWS_MFCC_COLUMNS], features[KWS_MFCC_COLUMNS];
			uint32_t row[KWS_BANDS];
			int peak = make_row(&seed, row);

			kws_mfcc_compute(&mfcc, row, peak, expected);
			set->frontend->cepstrum(&mfcc, row, peak, features);
			if (memcmp(features, expected, sizeof(features)) != 0)
				fail_msg("%s differs in round %d", set->name, round);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_logs_equal_plain),
		cmocka_unit_test(test_logs_equal_plain_near_a_tie),
		cmocka_unit_test(test_bands_equal_plain),
		cmocka_unit_test(test_micro_spectrum_equals_plain),
		cmocka_unit_test(test_micro_tables),
		cmocka_unit_test(test_dct_is_symmetric),
		cmocka_unit_test(test_cepstrum_equals_plain),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
