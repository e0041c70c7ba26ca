/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Whether the CPU or the APU judges a window. Every window that goes in comes out once, in order,
 * whatever the APU does. Lateness is counted in windows and not by a clock, so nothing here needs a
 * timer. A late job is no failure: audio can come in bursts, and the driver times out a job that
 * has stopped.
 */
#ifndef KWS_SCORER_SCHEDULE_H
#define KWS_SCORER_SCHEDULE_H

#include "apu/jobs.h"
#include "scorer/cpu.h"

/* The oldest of this many windows waits no longer. The history must hold them all. */
#define KWS_SCHEDULE_DEPTH 5

enum kws_job_state {
	KWS_JOB_WAITING,
	KWS_JOB_JUDGED,
	KWS_JOB_SKIPPED,
	KWS_JOB_UNGATED, /* left to the verifier alone */
};

struct kws_job {
	int64_t position; /* at which the window ends */
	uint64_t cookie;  /* unlike a position, it never repeats */
	enum kws_job_state state;
	enum kws_backend backend;
	/* The APU tells only the winner's score, and the others are then the lowest. */
	int8_t scores[KWS_MAX_CLASSES];
};

struct kws_schedule {
	const struct kws_history *history;
	struct kws_cpu *cpu;
	struct kws_apu *apu; /* may be NULL */

	/* The oldest first. */
	struct kws_job jobs[KWS_SCHEDULE_DEPTH];
	unsigned int count;
	uint64_t last_cookie;
	int64_t busy_until; /* the position at which the APU should have ended its jobs */
	/* What the APU did wrong, until kws_schedule_dispatch() tells it. */
	struct kws_error trouble;
};

/*
 * Add the window that has just ended; only a waiting one is judged. Then take jobs out until none
 * is ready. Once the stream has ended, all are.
 */
void kws_schedule_add(struct kws_schedule *schedule, enum kws_job_state state);
bool kws_schedule_next(struct kws_schedule *schedule, struct kws_job *job);

/* Free the present APU, whose windows the CPU judges, and own @apu, which may be NULL. */
void kws_schedule_set_apu(struct kws_schedule *schedule, struct kws_apu *apu);
/* Note the APU's results, as kws_detector_dispatch() says. */
int kws_schedule_dispatch(struct kws_schedule *schedule, bool wait, struct kws_error *error);

#endif
