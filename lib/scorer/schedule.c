// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "scorer/schedule.h"

#include <string.h>

#include "util/error.h"

/* One job runs and one waits. A longer queue would only add lag, so the CPU takes the excess. */
#define MOST_IN_FLIGHT 2
/* A job must be due half a step before its window is given up on. */
#define MOST_LAG ((KWS_SCHEDULE_DEPTH - 1) * KWS_STEP_SAMPLES - KWS_STEP_SAMPLES / 2)

static void judge_on_cpu(struct kws_schedule *schedule, struct kws_job *job)
{
	kws_cpu_judge(schedule->cpu, job->position, job->scores);
	job->backend = KWS_BACKEND_CPU;
	job->state = KWS_JOB_JUDGED;
}

/* The APU answers in order, so the @alive jobs that it still has are the newest waiting ones. */
static void rescue_failed(struct kws_schedule *schedule, unsigned int alive)
{
	for (unsigned int i = schedule->count; i--;) {
		if (schedule->jobs[i].state != KWS_JOB_WAITING)
			continue;
		if (alive)
			alive--;
		else
			judge_on_cpu(schedule, &schedule->jobs[i]);
	}
}

static void take_result(struct kws_schedule *schedule, const struct kws_apu_result *result)
{
	for (unsigned int i = 0; i < schedule->count; i++) {
		struct kws_job *job = &schedule->jobs[i];

		if (job->cookie == result->cookie && job->state == KWS_JOB_WAITING) {
			memset(job->scores, INT8_MIN, sizeof(job->scores));
			job->scores[result->winner] = result->confidence + INT8_MIN;
			job->backend = KWS_BACKEND_APU;
			job->state = KWS_JOB_JUDGED;
		}
	}
}

static void collect(struct kws_schedule *schedule, bool wait)
{
	struct kws_apu *apu = schedule->apu;
	struct kws_apu_result result;
	int r;

	/* At least once, since a device that has gone polls ready with no job in flight. */
	do {
		r = kws_apu_collect(apu, wait && apu->in_flight, &result, &schedule->trouble);
		if (r > 0)
			take_result(schedule, &result);
		else if (r < 0)
			rescue_failed(schedule, apu->in_flight);
	} while (r && apu->in_flight);
}

static bool send_to_apu(struct kws_schedule *schedule, const struct kws_job *job)
{
	struct kws_apu *apu = schedule->apu;
	int64_t ends;

	if (!apu || schedule->history->end != KWS_NO_END)
		return false;
	if (apu->in_flight)
		collect(schedule, false);

	ends = MAX(job->position, apu->in_flight ? schedule->busy_until : 0) + apu->job_samples;
	if (apu->in_flight == MOST_IN_FLIGHT || (apu->in_flight && ends - job->position > MOST_LAG))
		return false;
	schedule->busy_until = ends;
	return kws_apu_submit(
		       apu, kws_history_get(schedule->history, job->position - KWS_WINDOW_SAMPLES),
		       job->cookie, &schedule->trouble) == 0;
}

void kws_schedule_add(struct kws_schedule *schedule, enum kws_job_state state)
{
	struct kws_job job = {
		.position = schedule->history->position,
		.cookie = ++schedule->last_cookie,
		.state = state,
		.backend = KWS_BACKEND_CPU,
	};

	if (state == KWS_JOB_WAITING && !send_to_apu(schedule, &job))
		judge_on_cpu(schedule, &job);
	schedule->jobs[schedule->count++] = job;
}

bool kws_schedule_next(struct kws_schedule *schedule, struct kws_job *job)
{
	struct kws_job *oldest = &schedule->jobs[0];
	bool ended = schedule->history->end != KWS_NO_END;

	if (!schedule->count)
		return false;

	if (oldest->state == KWS_JOB_WAITING) {
		if (schedule->count < KWS_SCHEDULE_DEPTH && !ended)
			return false;
		judge_on_cpu(schedule, oldest);
	}

	*job = *oldest;
	memmove(oldest, oldest + 1, --schedule->count * sizeof(*oldest));
	return true;
}

void kws_schedule_set_apu(struct kws_schedule *schedule, struct kws_apu *apu)
{
	rescue_failed(schedule, 0);
	kws_apu_free(schedule->apu);
	schedule->apu = apu;
	schedule->trouble.code = 0;
}

int kws_schedule_dispatch(struct kws_schedule *schedule, bool wait, struct kws_error *error)
{
	int code;

	if (schedule->apu)
		collect(schedule, wait);
	code = schedule->trouble.code;
	schedule->trouble.code = 0;
	return code ? kws_fail(error, code, "%s", schedule->trouble.message) : 0;
}
