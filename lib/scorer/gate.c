// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * In noise the gate's model often fails to name a word, but it is then seldom sure that there is
 * none. So doubt opens the gate too. That keeps it open for much of the time, and to save the CPU
 * the verifier then judges only every second window. No event is lost by that: one needs two
 * windows in a row, and when a keyword wins the verifier goes back for the window that it left out.
 */
#include "scorer/gate.h"

/* Chosen on the validation clips; docs/accuracy.md has the results. */
#define LEAST_CERTAINTY 0.7
#define OPEN_SAMPLES (KWS_SAMPLE_RATE / 2)

static unsigned int find_winner(const struct kws_model *model, const struct kws_job *job)
{
	return kws_find_winner(job->scores, kws_model_get_class_count(model));
}

static bool may_be_a_word(const struct kws_gate *gate, const struct kws_job *job)
{
	unsigned int winner = find_winner(gate->model, job);

	return job->state == KWS_JOB_UNGATED || kws_model_is_keyword(gate->model, winner) ||
	       kws_confidence(job->scores[winner]) < LEAST_CERTAINTY;
}

/* Returns whether a keyword wins. */
static bool verify(struct kws_gate *gate, struct kws_job *job)
{
	gate->scoring->counters[KWS_COUNTER_VERIFIED] += job->state == KWS_JOB_JUDGED;
	kws_cpu_judge(gate->verifier, job->position, job->scores);
	return kws_model_is_keyword(gate->verifier_model, find_winner(gate->verifier_model, job));
}

static bool needs_two_windows(const struct kws_gate *gate)
{
	return (gate->scoring->debounce ?: kws_model_get_debounce(gate->verifier_model)) > 1;
}

void kws_gate_restart(struct kws_gate *gate)
{
	gate->open_until = 0;
	gate->heard = gate->waiting = false;
	gate->count = 0;
}

void kws_gate_add(struct kws_gate *gate, const struct kws_job *job, bool may_wait)
{
	struct kws_gated *earlier = gate->waiting ? &gate->windows[0] : NULL;
	struct kws_gated *window = &gate->windows[gate->count];
	bool was_heard = gate->heard;

	gate->heard = gate->waiting = false;
	if (job->state == KWS_JOB_SKIPPED)
		return;

	*window = (struct kws_gated){ *job, .shut = true };
	gate->count++;
	if (may_be_a_word(gate, job))
		gate->open_until = job->position + OPEN_SAMPLES;
	if (job->position > gate->open_until && !was_heard)
		return;

	gate->waiting = may_wait && !earlier && !was_heard && job->state == KWS_JOB_JUDGED &&
			needs_two_windows(gate);
	if (gate->waiting)
		return;

	window->shut = false;
	gate->heard = verify(gate, &window->job);
	if (gate->heard && earlier) {
		earlier->shut = false;
		verify(gate, &earlier->job);
	}
}

bool kws_gate_next(struct kws_gate *gate, struct kws_gated *window)
{
	while (gate->count > gate->waiting) {
		*window = gate->windows[0];
		gate->windows[0] = gate->windows[1];
		gate->count--;
		if (window->shut && gate->scoring->observed)
			kws_cpu_judge(gate->verifier, window->job.position, window->job.scores);
		if (!window->shut || gate->scoring->observed)
			return true;
	}
	return false;
}
