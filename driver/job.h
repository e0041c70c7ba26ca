/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef RETROSOC_APU_JOB_H
#define RETROSOC_APU_JOB_H

#include "device.h"

/* Copies the audio. Returns an ERR_PTR() on failure. */
struct apu_job *apu_job_new(struct apu_client *client, u64 cookie, const void __user *pcm);
void apu_job_free(struct apu_job *job);

/* Each gives the client its event, and frees a job that is in no list or ring. */
void apu_job_end(struct apu *apu, struct apu_job *job, struct retrosoc_apu_event event);
void apu_job_fail(struct apu *apu, struct apu_job *job, int error);

/* Moves the ring's jobs to the front of the waiting list. The APU's side needs a reset. */
void apu_jobs_take_back(struct apu *apu, bool after_fault);
void apu_jobs_fail(struct apu *apu, int error);
void apu_jobs_cancel(struct apu *apu, struct apu_client *client);

static inline unsigned int apu_ring_next(unsigned int entry)
{
	return (entry + 1) % APU_RING_ENTRIES;
}

static inline bool apu_ring_is_empty(struct apu *apu)
{
	return apu->ring.head == apu->ring.tail;
}

#endif
