// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Keyword jobs, from the ring and direct. A job that software got wrong is a violation. */
#include <string.h>

#include "device.h"

#define OWN BIT(31)
#define INTERRUPT BIT(30)
#define DESCRIPTOR_BYTES (DESCRIPTOR_WORDS * 4)
#define AUDIO_BYTES (KWS_WINDOW_SAMPLES * 2)

#define FETCH_CYCLES 57
#define START_CYCLES 25
#define FAILURE_CYCLES 20
#define WRITE_BACK_CYCLES 47
#define CYCLES_PER_TEN_SAMPLES 36

/* What the engine has taken when the first frame's work outlasts DMA_TIMEOUT. */
#define BYTES_BEFORE_TIMEOUT 964
/* The write-back's first burst is words 1 to 16. */
#define FIRST_BURST_WORDS 16

static u32 head_address(const struct device *device)
{
	return REG(device, RING_BASE) + REG(device, RING_HEAD) * DESCRIPTOR_BYTES;
}

/* Returns the index of the first bad word, or -1. */
static int find_bad_word(const struct device *device, const u32 *words)
{
	const u32 fixed[DESCRIPTOR_WORDS] = { [3] = AUDIO_BYTES, [6] = 0x01023e80 };

	if ((words[0] & ~(OWN | INTERRUPT)) != 1)
		return 0;
	if (words[2] % 4 || !device_may_read(device, words[2], AUDIO_BYTES))
		return 2;
	if (words[9] >> 16 || !(words[9] >> 8))
		return 9;
	for (int i = 1; i < DESCRIPTOR_WORDS; i++) {
		if (i != 2 && i != 9 && i != 16 && i != 17 && words[i] != fixed[i])
			return i;
	}
	return -1;
}

u64 jobs_spend(struct device *device, u64 cycles)
{
	struct job *job = &device->chip.activity.job;

	if (job->phase == JOB_NONE)
		return device->now + cycles;
	job->cycles += cycles;
	return device->now + cycles * job->duration / JOB_CYCLES;
}

static void begin(struct device *device, unsigned int phase, u64 cycles)
{
	struct job *job = &device->chip.activity.job;

	if (job->phase == JOB_NONE)
		job->duration = device->has_latency ?
					device_milliseconds(device, device->latency_ms) :
					JOB_CYCLES;
	job->phase = phase;
	job->phase_ends = jobs_spend(device, cycles);
}

static void doom(struct job *job, u32 good_bytes, u32 code, u32 stage, u32 detail)
{
	job->good_bytes = good_bytes;
	job->failure = (struct failure){ code, stage, job->words[2] + good_bytes, detail };
}

/* Decides here how far the job will get. */
static void start(struct device *device, bool direct)
{
	struct job *job = &device->chip.activity.job;
	int bad_word = find_bad_word(device, job->words);
	const u8 *audio;

	job->direct = direct;
	job->held = device_takes_fault(device, FAULT_HANG);
	job->started = device->now;
	job->cycles = 0;
	doom(job, AUDIO_BYTES, 0, 0, 0);
	begin(device, JOB_RUNNING, START_CYCLES);
	engine_restart(device);
	REG(device, JOB_STATUS) = BIT(0) | direct << 4;

	if (bad_word >= 0) {
		device_violation(device, "descriptor word %d is %#x", bad_word,
				 job->words[bad_word]);
		doom(job, 0, CODE_DESCRIPTOR, STAGE_DESCRIPTOR, 0x07000200 + bad_word);
	} else if ((REG(device, KWS_CONTROL) & 3) != KWS_JOBS) {
		device_violation(device, "a job outside memory mode");
		doom(job, 0, CODE_UNSUPPORTED, STAGE_DESCRIPTOR, 0);
	} else if (!(audio = device_dma(device, job->words[2], AUDIO_BYTES, false))) {
		doom(job, 0, CODE_AXI_READ, STAGE_DMA_READ, 0);
	} else {
		memcpy(job->audio, audio, AUDIO_BYTES);
		if (REG(device, DMA_TIMEOUT) <= FRAME_CYCLES) {
			device_violation(device, "DMA_TIMEOUT is shorter than a frame's work");
			doom(job, BYTES_BEFORE_TIMEOUT, CODE_DMA_TIMEOUT, STAGE_DMA_READ, 0);
		}
	}
}

/* A fault can be armed for as long as the job has taken no audio. */
static void take_faults(struct device *device, struct job *job)
{
	if (device_takes_fault(device, FAULT_DMA_TIMEOUT))
		doom(job, BYTES_BEFORE_TIMEOUT, CODE_DMA_TIMEOUT, STAGE_DMA_READ, 0);
	else if (device_takes_fault(device, FAULT_AXI_AUDIO))
		doom(job, device->bus_error_offset, CODE_AXI_READ, STAGE_DMA_READ, 0);
}

static void feed_engine(struct device *device)
{
	struct job *job = &device->chip.activity.job;
	u32 taken = device->chip.activity.engine.samples, count;

	if (!taken && !job->failure.code)
		take_faults(device, job);
	count = MIN(engine_samples_to_next_work(device), job->good_bytes / 2 - taken);
	if (count)
		engine_take(device, job->audio + taken, count, count * CYCLES_PER_TEN_SAMPLES / 10,
			    false);
	else
		begin(device, JOB_FAILING, FAILURE_CYCLES);
}

const char *jobs_start_direct(struct device *device)
{
	struct job *job = &device->chip.activity.job;
	u32 words[DESCRIPTOR_WORDS] = { REG(device, JOB_CONTROL), [9] = REG(device, KWS_CONFIG) };

	memcpy(&words[2], &REG(device, JOB_CONTROL + 4), JOB_FLAGS - JOB_CONTROL);
	if (!device_is_job_idle(device) || REG(device, RING_CONTROL) & 1 ||
	    device_is_quiesced(device))
		return "a job runs, the ring is enabled or the APU is quiesced";
	if (!loader_is_locked(device, IMAGE_MICROCODE) || REG(device, KWS_CONTROL) != KWS_JOBS)
		return "no microcode is locked, or memory mode is not armed";
	if (find_bad_word(device, words) >= 0)
		return "a job register is invalid";

	memcpy(job->words, words, sizeof(words));
	start(device, true);
	return NULL;
}

/* The entry does not complete, and the head stays. */
static void descriptor_error(struct device *device, u32 code, u32 stage, u32 offset)
{
	device_error(device, code, stage, head_address(device) + offset, 0);
	device->chip.activity.ring_active = false;
	device->chip.activity.ring_flags |= BIT(3);
}

static void fetch(struct device *device)
{
	struct activity *activity = &device->chip.activity;
	const u8 *entry = device_dma(device, head_address(device), DESCRIPTOR_BYTES, false);

	activity->job.phase = JOB_NONE;
	if (!entry || device_takes_fault(device, FAULT_AXI_DESCRIPTOR)) {
		descriptor_error(device, CODE_AXI_READ, STAGE_DMA_READ, device->bus_error_offset);
		return;
	}
	memcpy(activity->job.words, entry, DESCRIPTOR_BYTES);
	if (activity->job.words[0] & OWN)
		start(device, false);
	else
		activity->ring_stalled = true;
}

static void write_back(struct device *device)
{
	struct activity *activity = &device->chip.activity;
	u8 *entry = device_dma(device, head_address(device), DESCRIPTOR_BYTES, true);
	u32 *words = activity->job.words, head = REG(device, RING_HEAD);

	activity->job.phase = JOB_NONE;
	if (!entry || device_takes_fault(device, FAULT_AXI_WRITE)) {
		if (entry)
			memcpy(entry + 4, words + 1, FIRST_BURST_WORDS * sizeof(*words));
		descriptor_error(device, CODE_AXI_WRITE, STAGE_DMA_WRITE,
				 4 + FIRST_BURST_WORDS * 4);
		return;
	}
	if (device_takes_fault(device, FAULT_WRONG_COOKIE))
		words[16] ^= 1;
	if (device_takes_fault(device, FAULT_WRONG_CLASS))
		words[22] = (words[22] & ~0xffU) | 12;
	if (device_takes_fault(device, FAULT_SHORT_INPUT))
		words[10] /= 2;
	memcpy(entry + 4, words + 1, DESCRIPTOR_BYTES - 4);
	__atomic_store_n((u32 *)entry, words[0] & ~OWN, __ATOMIC_RELEASE);

	activity->ring_flags = (activity->ring_flags & 0xff) | head << 16;
	head += device_takes_fault(device, FAULT_WRONG_HEAD) ? 2 : 1;
	if (head >= REG(device, RING_SIZE))
		activity->ring_flags |= BIT(4);
	REG(device, RING_HEAD) = head % REG(device, RING_SIZE);
	device_count(device, RING_COMPLETED, 1);

	if (words[1] & BIT(2))
		return;

	/* Coalescing can hold this back for 65,535 cycles at most, which is not modelled. */
	REG(device, IRQ_STATE) |= IRQ_RING;
	activity->irq_lost |= device_takes_fault(device, FAULT_LOST_IRQ);
	if (words[1] & BIT(1))
		activity->ring_flags |= BIT(3);
	if (words[1] & BIT(1) && REG(device, RING_CONTROL) & BIT(1)) {
		activity->ring_active = false;
		activity->ring_flags |= BIT(7);
	}
}

/* @outcome is the bit of a descriptor's status for done, error or aborted. */
static void end(struct device *device, u32 outcome, u32 code, u32 stage)
{
	struct job *job = &device->chip.activity.job;
	u32 *words = job->words, cause = code | stage << 6 | axi_response(code) << 10;

	device->jobs++;
	words[1] = outcome == BIT(2) ? outcome : outcome | cause << 3;
	memcpy(&words[18], &job->started, sizeof(job->started));
	memcpy(&words[20], &device->now, sizeof(device->now));
	words[23] = REG(device, MC_BUILD_ID_LO);
	REG(device, JOB_STATUS) = outcome << 1 | job->direct << 4 | cause << 8;
	memcpy(&REG(device, JOB_INPUT_USED), &words[10], JOB_DETAIL + 4 - JOB_INPUT_USED);

	if (job->direct) {
		job->phase = JOB_NONE;
		REG(device, IRQ_STATE) |= IRQ_DIRECT;
	} else {
		begin(device, JOB_WRITING, WRITE_BACK_CYCLES);
	}
}

static void note_work(struct job *job)
{
	job->words[10] = job->good_bytes;
	job->words[12] = job->good_bytes / 2;
	job->words[14] = job->cycles;
	job->words[15] = job->failure.detail;
}

void jobs_complete(struct device *device)
{
	struct job *job = &device->chip.activity.job;
	const u8 *audio = device_dma(device, job->words[2], AUDIO_BYTES, false);

	if (audio && memcmp(audio, job->audio, AUDIO_BYTES) != 0)
		device_violation(device, "a job's audio changed while it ran");
	note_work(job);
	job->words[13] = 0x00823e80;
	job->words[22] = REG(device, KWS_RESULT);
	end(device, BIT(0), 0, 0);
}

static void fail(struct device *device)
{
	struct job *job = &device->chip.activity.job;
	const struct failure *failure = &job->failure;

	device_error(device, failure->code, failure->stage, failure->address, failure->detail);
	note_work(job);
	end(device, BIT(1), failure->code, failure->stage);
}

void jobs_abort(struct device *device)
{
	struct job *job = &device->chip.activity.job;

	if (job->phase == JOB_FETCHING)
		job->phase = JOB_NONE;
	else if (job->phase == JOB_RUNNING || job->phase == JOB_FAILING)
		end(device, BIT(2), CODE_ABORT, STAGE_LIFECYCLE);
}

static bool can_fetch(const struct device *device)
{
	return device->chip.activity.ring_active && device_is_job_idle(device) &&
	       !device_is_quiesced(device) && REG(device, RING_HEAD) != REG(device, RING_TAIL);
}

u64 jobs_next(const struct device *device)
{
	const struct activity *activity = &device->chip.activity;
	const struct job *job = &activity->job;

	if (job->phase == JOB_NONE)
		return can_fetch(device) ? device->now : NEVER;
	/* Once the engine has all the audio, only its result ends the job. */
	if (job->phase == JOB_RUNNING && (job->held || !engine_is_ready(device) ||
					  activity->engine.samples == KWS_WINDOW_SAMPLES))
		return NEVER;
	return job->phase_ends;
}

void jobs_step(struct device *device)
{
	switch (device->chip.activity.job.phase) {
	case JOB_NONE:
		begin(device, JOB_FETCHING, FETCH_CYCLES);
		break;
	case JOB_FETCHING:
		fetch(device);
		break;
	case JOB_RUNNING:
		feed_engine(device);
		break;
	case JOB_FAILING:
		fail(device);
		break;
	case JOB_WRITING:
		write_back(device);
		break;
	}
}
