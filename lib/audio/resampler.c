// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * libsoxr keeps one table for its scalar transforms in the whole process, and does not guard it
 * well. Making or clearing a resampler may move that table, and running one reads it.
 */
#include "audio/resampler.h"

#include <pthread.h>
#include <soxr.h>

#include "util/error.h"

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;

struct kws_resampler *kws_resampler_new(unsigned int rate, struct kws_error *error)
{
	soxr_quality_spec_t quality = soxr_quality_spec(SOXR_16_BITQ, 0);
	soxr_runtime_spec_t runtime = soxr_runtime_spec(1);
	soxr_error_t failure = NULL;
	soxr_t soxr;

	/* The filter holds audio back to fill transforms of at least this size. */
	runtime.log2_min_dft_size = 8;
	pthread_rwlock_wrlock(&table_lock);
	soxr = soxr_create(rate, KWS_SAMPLE_RATE, 1, &failure, NULL, &quality, &runtime);
	pthread_rwlock_unlock(&table_lock);
	if (!soxr)
		kws_error_set(error, EINVAL, "resampling from %u Hz: %s", rate, failure);
	return (struct kws_resampler *)soxr;
}

void kws_resampler_free(struct kws_resampler *resampler)
{
	soxr_delete((soxr_t)resampler);
}

size_t kws_resampler_run(struct kws_resampler *resampler, const float *from, size_t count,
			 float *to, size_t room)
{
	size_t made = 0;

	pthread_rwlock_rdlock(&table_lock);
	soxr_process((soxr_t)resampler, from, count, NULL, to, room, &made);
	pthread_rwlock_unlock(&table_lock);
	return made;
}

void kws_resampler_clear(struct kws_resampler *resampler)
{
	pthread_rwlock_wrlock(&table_lock);
	soxr_clear((soxr_t)resampler);
	pthread_rwlock_unlock(&table_lock);
}
