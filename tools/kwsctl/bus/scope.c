// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "scope.h"

#include <math.h>
#include <string.h>

#include "client.h"
#include "mirror.h"
#include "runtime/runtime.h"
#include "util/error.h"

#define STEPS_A_WINDOW (KWS_WINDOW_SAMPLES / KWS_STEP_SAMPLES)
/* The search follows a phrase only as far as it could still reach its threshold. */
#define LEAST_PHRASE_SCORE 0.02

/* Like the scope's own, its arrays hold step i at [i % SCOPE_STEPS]. */
struct trace {
	double scores[SCOPE_STEPS];
	bool gate_shut[SCOPE_STEPS];
	uint64_t heard_until;
};

struct scope {
	struct kws_runtime *runtime;
	struct kws_detector *detector;
	const struct kws_keywords *keywords;
	struct trace *traces; /* one for each keyword */

	uint64_t step_count;
	double levels[SCOPE_STEPS];
	bool clipped[SCOPE_STEPS];
};

DEFINE_CLEANUP(struct scope *, scope_free)

static size_t latest(const struct scope *scope)
{
	return (scope->step_count - 1) % SCOPE_STEPS;
}

static void on_scores(const struct kws_scores *scores, void *userdata)
{
	struct scope *scope = userdata;
	size_t step = latest(scope);

	for (unsigned int i = 0; i < scope->keywords->count; i++) {
		const struct kws_keyword *keyword = scope->keywords->entries[i];
		struct trace *trace = &scope->traces[i];

		if (keyword->model != scores->model)
			continue;
		trace->scores[step] = MAX(trace->scores[step], keyword->confidence);
		trace->gate_shut[step] = scores->gate_shut;
	}
}

static void ignore_event(const struct kws_event *event, void *userdata)
{
}

/* Only kwsd decides, so nothing is confirmed or skipped here. */
static struct kws_runtime *new_runtime(const json_t *status, struct kws_error *error)
{
	CLEANUP(kws_config_free) struct kws_config *config = mirror_new_config(status, error);

	if (!config || kws_config_set(config, "confirmer", "none", error) < 0)
		return NULL;
	config->skip_quiet = false;
	return kws_runtime_new(TAKE(config), KWS_PACE_RECORDED, error);
}

struct scope *scope_new(const json_t *status, struct kws_error *error)
{
	CLEANUP(scope_free) struct scope *scope = kws_alloc(1, sizeof(*scope), error);

	if (!scope)
		return NULL;
	scope->runtime = new_runtime(status, error);
	if (!scope->runtime)
		return NULL;
	scope->detector = kws_runtime_new_detector(scope->runtime, ignore_event, NULL, error);
	if (!scope->detector || mirror_add_phrases(status, scope->detector, error) < 0)
		return NULL;
	kws_detector_set_threshold(scope->detector, NULL, 1, NULL);
	kws_detector_set_observer(scope->detector, on_scores, scope);
	scope->keywords = kws_runtime_get_keywords(scope->detector);
	for (unsigned int i = 0; i < scope->keywords->count; i++) {
		const struct kws_keyword *keyword = scope->keywords->entries[i];

		if (kws_keyword_is_searched(keyword))
			kws_detector_set_threshold(scope->detector, keyword->name,
						   LEAST_PHRASE_SCORE, NULL);
	}
	scope->traces = kws_alloc(scope->keywords->count, sizeof(*scope->traces), error);
	return scope->traces ? TAKE(scope) : NULL;
}

void scope_free(struct scope *scope)
{
	if (!scope)
		return;
	free(scope->traces);
	kws_detector_free(scope->detector);
	kws_runtime_free(scope->runtime);
	free(scope);
}

void scope_add_step(struct scope *scope, const int16_t samples[KWS_STEP_SAMPLES])
{
	size_t step = scope->step_count++ % SCOPE_STEPS;
	double energy = 0;

	scope->clipped[step] = false;
	for (size_t i = 0; i < KWS_STEP_SAMPLES; i++) {
		energy += (double)samples[i] * samples[i];
		scope->clipped[step] |= abs(samples[i]) >= INT16_MAX;
	}
	scope->levels[step] = 20 * log10(sqrt(energy / KWS_STEP_SAMPLES) / 32768);

	for (unsigned int i = 0; i < scope->keywords->count; i++)
		scope->traces[i].scores[step] = 0;
	kws_detector_feed(scope->detector, samples, KWS_STEP_SAMPLES);
}

void scope_note_event(struct scope *scope, const char *keyword)
{
	/* Until the last window that held the word has left the view. */
	for (unsigned int i = 0; i < scope->keywords->count; i++) {
		if (strcmp(keyword, scope->keywords->entries[i]->name) == 0)
			scope->traces[i].heard_until =
				scope->step_count + STEPS_A_WINDOW + SCOPE_STEPS;
	}
}

bool scope_get_level(const struct scope *scope, struct scope_level *level)
{
	*level = (struct scope_level){ .now = scope->levels[latest(scope)], .peak = -INFINITY };
	for (size_t step = 0; step < MIN(scope->step_count, SCOPE_STEPS); step++) {
		level->peak = MAX(level->peak, scope->levels[step]);
		level->clipped |= scope->clipped[step];
	}
	return scope->step_count;
}

bool scope_get_keyword(const struct scope *scope, unsigned int index, struct scope_keyword *keyword)
{
	const struct trace *trace;

	if (index >= scope->keywords->count)
		return false;

	trace = &scope->traces[index];
	*keyword = (struct scope_keyword){
		.name = scope->keywords->entries[index]->name,
		.now = trace->scores[latest(scope)],
		.is_phrase = kws_keyword_is_searched(scope->keywords->entries[index]),
		.heard = scope->step_count < trace->heard_until,
	};
	for (size_t step = 0; step < SCOPE_STEPS; step++) {
		keyword->peak = MAX(keyword->peak, trace->scores[step]);
		if (!trace->gate_shut[step])
			keyword->open_peak = MAX(keyword->open_peak, trace->scores[step]);
	}
	return true;
}
