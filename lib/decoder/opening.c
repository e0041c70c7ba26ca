// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "decoder/opening.h"

#include "util/macros.h"

/* A pause has this much less energy than the word: 10 dB. Chosen on validation recordings. */
#define PAUSE_RATIO 10
#define PAUSE_BEFORE_STEPS 3

static double measure_step(const struct kws_history *history, int64_t start)
{
	const int16_t *samples;
	double energy = 0;

	if (start + KWS_STEP_SAMPLES > history->position ||
	    start < history->position - (int64_t)history->kept)
		return 0;
	samples = kws_history_get(history, start);
	for (size_t i = 0; i < KWS_STEP_SAMPLES; i++)
		energy += (double)samples[i] * samples[i];
	return energy;
}

void kws_opening_measure(struct kws_opening *self, const struct kws_history *history,
			 int64_t position)
{
	int64_t steps = MIN(position / KWS_STEP_SAMPLES, (int64_t)ARRAY_SIZE(self->energies));

	for (; self->steps < steps; self->steps++)
		self->energies[self->steps] = measure_step(history, self->steps * KWS_STEP_SAMPLES);
}

static double find_loudest(const struct kws_opening *self, int64_t first, int64_t end)
{
	double loudest = 0;

	for (int64_t step = first; step < MIN(end, self->steps); step++)
		loudest = MAX(loudest, self->energies[step]);
	return loudest;
}

enum kws_opening_verdict kws_opening_judge(const struct kws_opening *self, int64_t end)
{
	int64_t step = end / KWS_STEP_SAMPLES, decided = step + KWS_OPENING_WAIT_STEPS;
	double pause;

	if (step >= KWS_OPENING_STEPS)
		return KWS_OPENING_WORD;

	pause = find_loudest(self, 0, step) / PAUSE_RATIO;
	if (find_loudest(self, 0, PAUSE_BEFORE_STEPS) <= pause)
		return KWS_OPENING_WORD;
	/* The step of the hit may still hold the end of its word. */
	if (find_loudest(self, step + 1, decided) > pause)
		return KWS_OPENING_TALK;
	return self->steps < decided ? KWS_OPENING_UNDECIDED : KWS_OPENING_WORD;
}
