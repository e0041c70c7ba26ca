/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One windowed model on the CPU: the rows of a window in, its scores out. */
#ifndef KWS_SCORER_CPU_H
#define KWS_SCORER_CPU_H

#include "frontend/features.h"

struct kws_cpu;

struct kws_cpu *kws_cpu_new(const struct kws_model *model, struct kws_features *features,
			    struct kws_error *error);
void kws_cpu_free(struct kws_cpu *cpu);

/* Hear what lies before @position as silence; 0 hears it all. Not for "mfcc" features. */
void kws_cpu_silence_until(struct kws_cpu *cpu, int64_t position);

/* Judge the window that ends at @position. Windows may come in any order. */
void kws_cpu_judge(struct kws_cpu *cpu, int64_t position, int8_t *scores);

#endif
