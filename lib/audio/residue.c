// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "audio/residue.h"

#include <math.h>

#include "util/macros.h"

#define BLOCKS_BEFORE (5 * KWS_SAMPLE_RATE / KWS_ECHO_BLOCK)
/*
 * In decibels, and chosen on training rooms. A stretch is residue if it was made this much quieter,
 * and nearly as much as the seconds before it.
 */
#define LEAST_REDUCTION 22
#define NEARLY 5

void kws_residue_add(struct kws_residue *residue, int64_t position,
		     const int16_t heard[KWS_ECHO_BLOCK], const int16_t cleaned[KWS_ECHO_BLOCK])
{
	int64_t number = position / KWS_ECHO_BLOCK, before = 0, after = 0;

	for (int i = 0; i < KWS_ECHO_BLOCK; i++) {
		before += heard[i] * heard[i];
		after += cleaned[i] * cleaned[i];
	}
	residue->blocks[number % ARRAY_SIZE(residue->blocks)] =
		(struct kws_energies){ before, after };
	residue->end = number + 1;
}

static double get_reduction(const struct kws_residue *residue, int64_t first, int64_t end)
{
	int64_t kept = ARRAY_SIZE(residue->blocks), oldest = MAX(residue->end - kept, 0);
	double heard = 1, left = 1;

	for (int64_t i = MAX(first, oldest); i < MIN(end, residue->end); i++) {
		heard += residue->blocks[i % kept].heard;
		left += residue->blocks[i % kept].left;
	}
	return 10 * log10(heard / left);
}

bool kws_residue_explains(const struct kws_residue *residue, int64_t start, int64_t end)
{
	int64_t first = start / KWS_ECHO_BLOCK;
	double before = get_reduction(residue, first - BLOCKS_BEFORE, first);

	return get_reduction(residue, first, end / KWS_ECHO_BLOCK) >=
	       MAX(LEAST_REDUCTION, before - NEARLY);
}
