/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Windows as jobs through /dev/apuN. Nothing here blocks unless asked to. */
#ifndef KWS_APU_JOBS_H
#define KWS_APU_JOBS_H

#include "kws.h"

struct kws_apu {
	int fd;
	unsigned int in_flight;
	int64_t job_samples; /* how much audio arrives while one job runs */
	char path[];
};

struct kws_apu_result {
	uint64_t cookie;
	uint8_t winner;
	uint8_t confidence; /* in 256ths */
};

/* A descriptor of the device. Fails, saying why, unless it is ready and holds the APU model. */
int kws_apu_open_ready(const char *path, struct kws_error *error);

/* The same for jobs, which an APU does not take while it listens to I2S. */
struct kws_apu *kws_apu_open(const char *path, struct kws_error *error);
void kws_apu_free(struct kws_apu *apu);

int kws_apu_submit(struct kws_apu *apu, const int16_t window[KWS_WINDOW_SAMPLES], uint64_t cookie,
		   struct kws_error *error);

/*
 * Returns 1 with the oldest job's result, or 0 if there is none yet. After an error, no job that is
 * older than the remaining apu->in_flight will give a result.
 */
int kws_apu_collect(struct kws_apu *apu, bool wait, struct kws_apu_result *result,
		    struct kws_error *error);

#endif
