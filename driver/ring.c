// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The descriptor ring: waiting jobs go in, and results come out. Nothing that
 * the APU writes is believed unchecked, and clients' cookies never reach it.
 */
#include "hardware.h"
#include "job.h"
#include "memory.h"
#include "ring.h"
#include "state.h"

static_assert(APU_JOB_BYTES == RETROSOC_APU_WINDOW_BYTES);

static unsigned int apu_ring_distance(unsigned int from, unsigned int to)
{
	return (to - from) % APU_RING_ENTRIES;
}

static u32 apu_descriptor_address(struct apu *apu, unsigned int entry)
{
	return apu->memory.layout.ring + entry * APU_DESC_SIZE;
}

static void apu_ring_fill(struct apu *apu, unsigned int entry, struct apu_job *job)
{
	u32 audio = apu->memory.layout.audio + entry * APU_JOB_BYTES;
	u32 address = apu_descriptor_address(apu, entry);
	u32 control = APU_DESC_KEYWORD_JOB | APU_DESC_INTERRUPT;
	u64 tag = ++apu->ring.last_tag;
	__le32 *words;

	memcpy(apu_memory_for_cpu(apu, audio, APU_JOB_BYTES), job->pcm, APU_JOB_BYTES);
	apu_memory_for_device(apu, audio, APU_JOB_BYTES);

	words = apu_memory_for_cpu(apu, address, APU_DESC_SIZE);
	memset(words, 0, APU_DESC_SIZE);
	words[APU_DESC_INPUT_ADDRESS] = cpu_to_le32(audio);
	words[APU_DESC_INPUT_BYTES] = cpu_to_le32(APU_JOB_BYTES);
	words[APU_DESC_INPUT_FORMAT] = cpu_to_le32(APU_AUDIO_FORMAT(16000, 1, 16));
	/* The APU's debounce would run across clients, so its decision is unused. */
	words[APU_DESC_DECISION] = cpu_to_le32(APU_KWS_DECISION(128, 1));
	words[APU_DESC_COOKIE_LO] = cpu_to_le32(lower_32_bits(tag));
	words[APU_DESC_COOKIE_HI] = cpu_to_le32(upper_32_bits(tag));
	dma_wmb();
	words[APU_DESC_CONTROL] = cpu_to_le32(control | APU_DESC_OWN);
	apu_memory_for_device(apu, address, APU_DESC_SIZE);

	apu->ring.jobs[entry] = job;
	apu->ring.tags[entry] = tag;
}

static void apu_ring_feed(struct apu *apu)
{
	struct apu_ring *ring = &apu->ring;
	bool was_empty = apu_ring_is_empty(apu);
	unsigned int old_tail = ring->tail;

	if (apu->mode != APU_MODE_JOBS || apu->paused)
		return;

	while (!list_empty(&ring->waiting) && apu_ring_next(ring->tail) != ring->head) {
		struct apu_job *job = list_first_entry(&ring->waiting, struct apu_job, node);

		list_del(&job->node);
		apu_ring_fill(apu, ring->tail, job);
		ring->tail = apu_ring_next(ring->tail);
	}
	if (ring->tail == old_tail)
		return;

	apu_write(apu, APU_RING_TAIL, ring->tail);
	if (was_empty)
		apu_progress_restart(&ring->progress);
	apu_watch(apu);
}

void apu_ring_start(struct apu *apu)
{
	u32 base = apu->memory.layout.ring;

	lockdep_assert_held(&apu->lock);
	memset(apu_memory_for_cpu(apu, base, APU_RING_BYTES), 0, APU_RING_BYTES);
	apu_memory_for_device(apu, base, APU_RING_BYTES);
	apu->ring.head = 0;
	apu->ring.tail = 0;

	apu_write(apu, APU_KWS_CONTROL, APU_KWS_ENABLE | APU_KWS_MEMORY_MODE);
	apu_write(apu, APU_RING_BASE, base);
	apu_write(apu, APU_RING_SIZE, APU_RING_ENTRIES);
	apu_write(apu, APU_RING_CONTROL, APU_RING_ENABLE);
	/* Once only: the ring stays active, and a doorbell during a job is refused. */
	apu_write(apu, APU_RING_DOORBELL, 1);
	apu_write(apu, APU_IRQ_ENABLE, APU_IRQ_RING | APU_IRQ_ERROR);

	apu->mode = APU_MODE_JOBS;
	apu_ring_feed(apu);
}

void apu_ring_submit(struct apu *apu, struct apu_job *job)
{
	lockdep_assert_held(&apu->lock);
	apu->counters[RETROSOC_APU_COUNTER_SUBMITTED]++;
	list_add_tail(&job->node, &apu->ring.waiting);
	apu_ring_feed(apu);
}

/* Ends the job at the head, or starts recovery and returns false. */
static bool apu_ring_reap(struct apu *apu)
{
	struct apu_ring *ring = &apu->ring;
	u32 address = apu_descriptor_address(apu, ring->head);
	struct apu_job *job = ring->jobs[ring->head];
	u32 words[APU_DESC_SIZE / sizeof(u32)];
	struct retrosoc_apu_event event = {};
	u32 status, result;
	u64 tag;

	memcpy(words, apu_memory_for_cpu(apu, address, APU_DESC_SIZE), sizeof(words));
	le32_to_cpu_array(words, ARRAY_SIZE(words));
	status = words[APU_DESC_STATUS];
	result = words[APU_DESC_RESULT];
	tag = (u64)words[APU_DESC_COOKIE_HI] << 32 | words[APU_DESC_COOKIE_LO];

	if (words[APU_DESC_CONTROL] & APU_DESC_OWN || tag != ring->tags[ring->head]) {
		apu_recover(apu, RETROSOC_APU_FAULT_PROTOCOL,
			    "entry %u is unfinished or has the wrong cookie", ring->head);
		return false;
	}
	if ((status & APU_DESC_OUTCOME_MASK) != APU_DESC_DONE) {
		apu_recover(apu, apu_fault_of_code(APU_DESC_CODE(status)),
			    "a job ended with status %#x", status);
		return false;
	}
	if (words[APU_DESC_INPUT_USED] != APU_JOB_BYTES ||
	    APU_RESULT_CLASS(result) >= RETROSOC_APU_CLASSES) {
		apu_recover(apu, RETROSOC_APU_FAULT_PROTOCOL, "entry %u has an impossible result",
			    ring->head);
		return false;
	}

	event.cycles = words[APU_DESC_CYCLES];
	event.class_id = APU_RESULT_CLASS(result);
	event.confidence = APU_RESULT_CONFIDENCE(result);
	if (job)
		apu_job_end(apu, job, event);
	ring->jobs[ring->head] = NULL;
	ring->head = apu_ring_next(ring->head);
	apu_progress_restart(&ring->progress);
	return true;
}

void apu_ring_service(struct apu *apu)
{
	struct apu_ring *ring = &apu->ring;
	u32 head, error;

	lockdep_assert_held(&apu->lock);
	/* In this order, so that no job is believed which ended after an error. */
	head = apu_read(apu, APU_RING_HEAD);
	error = apu_read(apu, APU_ERROR_STATUS);

	if (error & APU_ERROR_VALID) {
		/* Any user can read the reason, so it holds no address. */
		dev_dbg(apu->dev, "error at %#x, detail %#x\n", apu_read(apu, APU_ERROR_ADDRESS),
			apu_read(apu, APU_ERROR_DETAIL));
		apu_recover(apu, apu_fault_of_code(APU_ERROR_CODE(error)), "error %u in stage %u",
			    APU_ERROR_CODE(error), APU_ERROR_STAGE(error));
		return;
	}
	if (head >= APU_RING_ENTRIES ||
	    apu_ring_distance(ring->head, head) > apu_ring_distance(ring->head, ring->tail)) {
		apu_recover(apu, RETROSOC_APU_FAULT_PROTOCOL,
			    "the ring's head is %u, outside %u to %u", head, ring->head,
			    ring->tail);
		return;
	}

	while (ring->head != head) {
		if (!apu_ring_reap(apu))
			return;
	}
	apu_ring_feed(apu);
}

void apu_ring_check_progress(struct apu *apu)
{
	struct apu_ring *ring = &apu->ring;
	struct apu_job *job = ring->jobs[ring->head];

	lockdep_assert_held(&apu->lock);
	if (apu_ring_is_empty(apu) || !apu_progress_has_stalled(apu, &ring->progress, 1, 1))
		return;
	/* It may have ended since the watchdog last looked. */
	if (apu_read(apu, APU_RING_HEAD) != ring->head)
		return;

	/* A job that timed out is not run again, since its client has waited long enough. */
	ring->jobs[ring->head] = NULL;
	if (job)
		apu_job_fail(apu, job, -ETIMEDOUT);
	apu_recover(apu, RETROSOC_APU_FAULT_TIMEOUT, "a job has not ended after %lld ms",
		    ktime_ms_delta(ktime_get(), ring->progress.started));
}
