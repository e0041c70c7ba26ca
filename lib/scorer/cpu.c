// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "scorer/cpu.h"

#include <string.h>

#include "model/model.h"
#include "util/error.h"

struct kws_cpu {
	struct kws_feature_source *source;
	struct kws_slider *slider;
	unsigned int class_count, columns;
	int64_t silent_until;
};

struct kws_cpu *kws_cpu_new(const struct kws_model *model, struct kws_features *features,
			    struct kws_error *error)
{
	CLEANUP(free) struct kws_cpu *cpu = kws_alloc(1, sizeof(*cpu), error);

	if (!cpu)
		return NULL;
	cpu->class_count = model->card.class_count;
	cpu->columns = model->card.frontend->columns;
	cpu->source = kws_features_share(features, model->card.frontend, KWS_HOP_SAMPLES, error);
	cpu->slider = cpu->source ? kws_model_new_slider(model, error) : NULL;
	return cpu->slider ? TAKE(cpu) : NULL;
}

void kws_cpu_free(struct kws_cpu *cpu)
{
	if (cpu)
		kws_slider_free(cpu->slider);
	free(cpu);
}

void kws_cpu_silence_until(struct kws_cpu *cpu, int64_t position)
{
	cpu->silent_until = position;
}

void kws_cpu_judge(struct kws_cpu *cpu, int64_t position, int8_t *scores)
{
	int64_t first = (position - KWS_WINDOW_SAMPLES) / KWS_HOP_SAMPLES;
	int64_t silent = cpu->silent_until ? cpu->silent_until / KWS_HOP_SAMPLES - first : 0;
	int8_t rows[KWS_MAX_FEATURES];

	kws_features_read(cpu->source, first, KWS_ROWS, rows);
	if (silent > 0)
		memset(rows, KWS_SILENT_FEATURE, MIN(silent, KWS_ROWS) * cpu->columns);
	memcpy(scores, kws_slider_run(cpu->slider, rows), cpu->class_count);
}
