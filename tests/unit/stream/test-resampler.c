// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The link wraps libsoxr's calls, to see whether one may move its table while another uses it. */
#include <pthread.h>
#include <soxr.h>
#include <stdatomic.h>

#include "audio/samples.h"
#include "support.h"

#define THREADS 4

static atomic_int writers, readers, calls, clashes;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
typeof(soxr_create) __real_soxr_create, __wrap_soxr_create;
typeof(soxr_clear) __real_soxr_clear, __wrap_soxr_clear;
typeof(soxr_process) __real_soxr_process, __wrap_soxr_process;

/* Stay inside long enough for the other threads to arrive. */
static void visit(atomic_int *role)
{
	++*role;
	usleep(1000);
	calls++;
	clashes += writers > 1 || (writers && readers);
	--*role;
}

soxr_t __wrap_soxr_create(double from, double to, unsigned int channels, soxr_error_t *error,
			  const soxr_io_spec_t *io, const soxr_quality_spec_t *quality,
			  const soxr_runtime_spec_t *runtime)
{
	visit(&writers);
	return __real_soxr_create(from, to, channels, error, io, quality, runtime);
}

soxr_error_t __wrap_soxr_clear(soxr_t soxr)
{
	visit(&writers);
	return __real_soxr_clear(soxr);
}

soxr_error_t __wrap_soxr_process(soxr_t soxr, soxr_in_t from, size_t count, size_t *taken,
				 soxr_out_t to, size_t room, size_t *made)
{
	visit(&readers);
	return __real_soxr_process(soxr, from, count, taken, to, room, made);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void count_samples(const int16_t *samples, size_t count, void *userdata)
{
	*(size_t *)userdata += count;
}

static void *convert(void *made)
{
	static const float tenth[4410];

	for (int round = 0; round < 3; round++) {
		struct kws_conditioner *conditioner =
			kws_conditioner_new(KWS_FORMAT_FLOAT, 44100, 1, count_samples, made, NULL);

		kws_conditioner_feed(conditioner, tenth, ARRAY_SIZE(tenth));
		kws_conditioner_flush(conditioner);
		kws_conditioner_free(conditioner);
	}
	return NULL;
}

static void test_threads_take_turns_at_the_shared_table(void **state)
{
	pthread_t threads[THREADS];
	size_t made[THREADS] = { 0 };

	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, convert, &made[i]), 0);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		assert_int_equal(made[i], 3 * KWS_SAMPLE_RATE / 10);
	}
	assert_true(calls >= THREADS * 3 * 12);
	assert_int_equal(clashes, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_threads_take_turns_at_the_shared_table),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
