// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The life of a job. Once accepted it is on the waiting list or in the ring,
 * and it leaves them only by ending, with one event, or by being cancelled.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "client.h"
#include "job.h"

/* A job that was in the ring for this many faults fails. */
#define APU_JOB_MAX_FAULTS 2

struct apu_job *apu_job_new(struct apu_client *client, u64 cookie, const void __user *pcm)
{
	struct apu_job *job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!job)
		return ERR_PTR(-ENOMEM);
	job->client = client;
	job->cookie = cookie;
	job->pcm = kvmalloc(RETROSOC_APU_WINDOW_BYTES, GFP_KERNEL_ACCOUNT);
	if (!job->pcm)
		ret = -ENOMEM;
	else if (copy_from_user(job->pcm, pcm, RETROSOC_APU_WINDOW_BYTES))
		ret = -EFAULT;
	else
		return job;
	apu_job_free(job);
	return ERR_PTR(ret);
}

void apu_job_free(struct apu_job *job)
{
	kvfree(job->pcm);
	kfree(job);
}

void apu_job_end(struct apu *apu, struct apu_job *job, struct retrosoc_apu_event event)
{
	lockdep_assert_held(&apu->lock);
	event.type = RETROSOC_APU_EVENT_JOB;
	event.cookie = job->cookie;
	apu->counters[event.error ? RETROSOC_APU_COUNTER_FAILED : RETROSOC_APU_COUNTER_COMPLETED]++;
	apu->counters[RETROSOC_APU_COUNTER_CYCLES] += event.cycles;
	apu_client_post(job->client, &event);
	apu_job_free(job);
}

void apu_job_fail(struct apu *apu, struct apu_job *job, int error)
{
	apu_job_end(apu, job, (struct retrosoc_apu_event){ .error = -error });
}

/* Older jobs have seen no fewer faults than newer ones, so jobs still end in order. */
void apu_jobs_take_back(struct apu *apu, bool after_fault)
{
	struct apu_ring *ring = &apu->ring;
	LIST_HEAD(again);

	lockdep_assert_held(&apu->lock);
	for (; ring->head != ring->tail; ring->head = apu_ring_next(ring->head)) {
		struct apu_job *job = ring->jobs[ring->head];

		ring->jobs[ring->head] = NULL;
		if (!job)
			continue;
		if (after_fault && ++job->faults >= APU_JOB_MAX_FAULTS)
			apu_job_fail(apu, job, -EIO);
		else
			list_add_tail(&job->node, &again);
	}
	list_splice(&again, &ring->waiting);
}

void apu_jobs_fail(struct apu *apu, int error)
{
	struct apu_job *job, *next;

	apu_jobs_take_back(apu, false);
	list_for_each_entry_safe(job, next, &apu->ring.waiting, node) {
		list_del(&job->node);
		apu_job_fail(apu, job, error);
	}
}

static void apu_job_cancel(struct apu *apu, struct apu_job *job)
{
	apu->counters[RETROSOC_APU_COUNTER_CANCELLED]++;
	apu_job_free(job);
}

/* Entries in the ring run to their end, on the driver's copy of the audio. */
void apu_jobs_cancel(struct apu *apu, struct apu_client *client)
{
	struct apu_ring *ring = &apu->ring;
	struct apu_job *job, *next;

	lockdep_assert_held(&apu->lock);
	list_for_each_entry_safe(job, next, &ring->waiting, node) {
		if (job->client == client) {
			list_del(&job->node);
			apu_job_cancel(apu, job);
		}
	}
	for (int entry = 0; entry < APU_RING_ENTRIES; entry++) {
		job = ring->jobs[entry];
		if (job && job->client == client) {
			ring->jobs[entry] = NULL;
			apu_job_cancel(apu, job);
		}
	}
}
