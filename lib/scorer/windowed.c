// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The scorer for a model without state, which judges the second that ends at each step:
 *
 *   steady? -> schedule (CPU or APU) -> gate -> verifier
 *
 * Windows reach into the silence around the stream, so a word at its edge passes through the whole
 * window like any other.
 */
#include "scorer/windowed.h"

#include "model/background.h"
#include "scorer/gate.h"
#include "scorer/quiet.h"
#include "util/error.h"
#include "util/text.h"

struct windowed {
	struct kws_scorer base;
	unsigned int score_count;
	struct kws_scoring *scoring;
	const struct kws_history *history;

	int64_t next_window;
	struct kws_quiet quiet;
	struct kws_schedule schedule;
	struct kws_gate gate;	 /* unused without a verifier */
	struct kws_gated window; /* the latest whose scores were given out */
};

static bool has_keyword(const struct kws_model *model, const char *name)
{
	for (unsigned int i = 0; i < kws_model_get_class_count(model); i++) {
		if (kws_text_same_name(kws_model_get_label(model, i), name))
			return true;
	}
	return false;
}

int kws_windowed_check_pair(const struct kws_model *gate, const struct kws_model *verifier,
			    struct kws_error *error)
{
	if (kws_model_is_streaming(gate) || kws_model_is_streaming(verifier))
		return kws_fail(
			error, EINVAL,
			"%s is a streaming model, so it can be neither a gate nor a verifier; use it as a model of its own",
			(kws_model_is_streaming(gate) ? gate : verifier)->name);

	for (unsigned int i = 0; i < kws_model_get_class_count(verifier); i++) {
		const char *label = kws_model_get_label(verifier, i);

		if (kws_model_is_keyword(verifier, i) && !has_keyword(gate, label))
			return kws_fail(
				error, EINVAL,
				"the verifier %s would miss '%s', since its gate %s does not know that word; use it as a model of its own",
				verifier->name, label, gate->name);
	}
	return 0;
}

static void restart(struct kws_scorer *scorer)
{
	struct windowed *self = (struct windowed *)scorer;

	self->next_window = roundup(self->history->position + 1, KWS_STEP_SAMPLES);
	self->quiet = (struct kws_quiet){ 0 };
	kws_gate_restart(&self->gate);
}

static void destroy(struct kws_scorer *scorer)
{
	struct windowed *self = (struct windowed *)scorer;

	kws_apu_free(self->schedule.apu);
	kws_cpu_free(self->schedule.cpu);
	kws_cpu_free(self->gate.verifier);
	free(self);
}

static struct kws_scorer *create(const struct kws_model *model, const struct kws_model *verifier,
				 struct kws_features *features, struct kws_scoring *scoring,
				 struct kws_error *error)
{
	size_t lag = kws_model_fits_apu(model) * KWS_SCHEDULE_DEPTH + !!verifier * KWS_GATE_DEPTH;
	size_t kept = KWS_WINDOW_SAMPLES + lag * KWS_STEP_SAMPLES;
	struct kws_history *history = kws_features_get_history(features);
	struct windowed *self;

	if (kws_check_silence(verifier ?: model, error) < 0)
		return NULL;
	if (kws_history_reserve(history, kept, error) < 0)
		return NULL;
	self = kws_alloc(1, sizeof(*self), error);
	if (!self)
		return NULL;

	self->base.kind = &kws_windowed_scorer;
	self->gate =
		(struct kws_gate){ .model = model, .verifier_model = verifier, .scoring = scoring };
	self->score_count = kws_model_get_class_count(verifier ?: model);
	self->scoring = scoring;
	self->history = self->schedule.history = history;
	self->schedule.cpu = kws_cpu_new(model, features, error);
	if (self->schedule.cpu && verifier)
		self->gate.verifier = kws_cpu_new(verifier, features, error);
	if (!self->schedule.cpu || (verifier && !self->gate.verifier)) {
		destroy(&self->base);
		return NULL;
	}
	restart(&self->base);
	return &self->base;
}

struct kws_schedule *kws_windowed_get_schedule(struct kws_scorer *scorer)
{
	return &((struct windowed *)scorer)->schedule;
}

static enum kws_job_state sort_window(struct windowed *self)
{
	const struct kws_history *history = self->history;
	/* Steady sound that starts or stops with the stream would look like a word. */
	bool at_edge = history->position < KWS_WINDOW_SAMPLES || history->position > history->end;

	if ((self->scoring->skip || at_edge) && kws_quiet_check(&self->quiet, history))
		return KWS_JOB_SKIPPED;
	if (self->gate.verifier && !self->scoring->cpu_gate && !self->schedule.apu)
		return KWS_JOB_UNGATED;
	return KWS_JOB_WAITING;
}

static void count(struct windowed *self, const struct kws_job *job)
{
	uint64_t *counters = self->scoring->counters;

	counters[KWS_COUNTER_WINDOWS]++;
	if (job->state == KWS_JOB_SKIPPED)
		counters[KWS_COUNTER_SKIPPED]++;
	else
		counters[job->backend == KWS_BACKEND_APU ? KWS_COUNTER_APU : KWS_COUNTER_CPU]++;
}

/* Returns whether another window has scores. */
static bool take_window(struct windowed *self, struct kws_gated *window)
{
	while (!kws_gate_next(&self->gate, window)) {
		if (!kws_schedule_next(&self->schedule, &window->job))
			return false;
		count(self, &window->job);
		if (self->gate.verifier)
			kws_gate_add(&self->gate, &window->job, self->history->end == KWS_NO_END);
		else if (window->job.state != KWS_JOB_SKIPPED)
			break;
	}
	return true;
}

static bool next(struct kws_scorer *scorer, struct kws_scores *scores)
{
	struct windowed *self = (struct windowed *)scorer;

	if (self->history->position == self->next_window) {
		self->next_window += KWS_STEP_SAMPLES;
		kws_schedule_add(&self->schedule, sort_window(self));
	}
	if (!take_window(self, &self->window))
		return false;

	*scores = (struct kws_scores){
		.position = self->window.job.position,
		.values = self->window.job.scores,
		.count = self->score_count,
		.backend = self->window.job.backend,
		.gate_shut = self->window.shut,
	};
	return true;
}

static int64_t get_horizon(const struct kws_scorer *scorer)
{
	const struct windowed *self = (const struct windowed *)scorer;

	if (self->gate.count)
		return self->gate.windows[0].job.position;
	return self->schedule.count ? self->schedule.jobs[0].position : self->next_window;
}

const struct kws_scorer_kind kws_windowed_scorer = {
	.create = create,
	.destroy = destroy,
	.restart = restart,
	.next = next,
	.get_horizon = get_horizon,
};
