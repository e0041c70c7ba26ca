// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "scripted.h"

#include <string.h>

#include "apu/jobs.h"
#include "scorer/cpu.h"
#include "util/error.h"

struct kws_class scripted_classes[] = {
	[YES] = { (char *)"yes", 0.5, true },
	[NO] = { (char *)"no", 0.5, true },
	[UNKNOWN] = { (char *)"unknown", 0.5, false },
};

struct scripted_apu scripted_apu;
static struct kws_apu_result jobs[16];

struct kws_cpu {
	const struct kws_history *history;
	int slot;
};

static struct kws_apu_result read_verdict(const int16_t *window, int slot, uint64_t cookie)
{
	int16_t sample = window[KWS_WINDOW_SAMPLES - 1 - slot];

	return (struct kws_apu_result){ cookie, sample / 256, sample % 256 };
}

struct kws_cpu *kws_cpu_new(const struct kws_model *model, struct kws_features *features,
			    struct kws_error *error)
{
	struct kws_cpu *cpu = calloc(1, sizeof(*cpu));

	*cpu = (struct kws_cpu){ kws_features_get_history(features), !kws_model_fits_apu(model) };
	return cpu;
}

void kws_cpu_free(struct kws_cpu *cpu)
{
	free(cpu);
}

void kws_cpu_silence_until(struct kws_cpu *cpu, int64_t position)
{
}

void kws_cpu_judge(struct kws_cpu *cpu, int64_t position, int8_t *scores)
{
	const int16_t *window = kws_history_get(cpu->history, position - KWS_WINDOW_SAMPLES);
	struct kws_apu_result verdict = read_verdict(window, cpu->slot, 0);

	memset(scores, INT8_MIN, UNKNOWN + 1);
	scores[verdict.winner] = verdict.confidence + INT8_MIN;
}

struct kws_apu *kws_apu_open(const char *path, struct kws_error *error)
{
	struct kws_apu *apu = calloc(1, sizeof(*apu) + 1);

	apu->job_samples = scripted_apu.job_samples;
	return apu;
}

void kws_apu_free(struct kws_apu *apu)
{
	free(apu);
}

int kws_apu_submit(struct kws_apu *apu, const int16_t window[KWS_WINDOW_SAMPLES], uint64_t cookie,
		   struct kws_error *error)
{
	if (scripted_apu.gone)
		return kws_fail(error, ENODEV, "%m");

	assert_true(apu->in_flight < ARRAY_SIZE(jobs));
	jobs[apu->in_flight++] = read_verdict(window, 0, cookie);
	scripted_apu.submitted++;
	scripted_apu.most_in_flight = MAX(scripted_apu.most_in_flight, apu->in_flight);
	return 0;
}

int kws_apu_collect(struct kws_apu *apu, bool wait, struct kws_apu_result *result,
		    struct kws_error *error)
{
	if (scripted_apu.gone) {
		apu->in_flight = 0;
		return kws_fail(error, ENODEV, "%m");
	}
	if (wait)
		assert_true(apu->in_flight);
	else if (!apu->in_flight || !scripted_apu.answers)
		return 0;
	else
		scripted_apu.answers--;

	*result = jobs[0];
	memmove(jobs, jobs + 1, --apu->in_flight * sizeof(jobs[0]));
	if (!scripted_apu.failures)
		return 1;
	scripted_apu.failures--;
	return kws_fail(error, EIO, "%m");
}
