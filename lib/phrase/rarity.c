// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/rarity.h"

#include <math.h>

#include "util/macros.h"

/* The decades at which confidence is halfway from 0.5 to its end. One decade gives 0.6. */
#define HALFWAY 4

#define CLARITY_A_DECADE 12.0 /* nats */

double kws_linear_at(struct kws_linear linear, unsigned int phonemes)
{
	return linear.constant + (double)linear.a_phoneme * phonemes;
}

static double get_english_need(const struct kws_rarity_tables *tables, enum kws_symbol before,
			       const uint8_t *phonemes, unsigned int count, bool last)
{
	double need = 0;

	before = kws_symbol_get_nearest_english(before);
	for (unsigned int i = 0; i < count; i++) {
		const enum kws_symbol phoneme = kws_symbol_get_nearest_english(phonemes[i]);

		need += tables->need[before][phoneme];
		before = phoneme;
	}
	return last ? need + tables->need[before][KWS_BLANK] : need;
}

double kws_rarity_get_need(const struct kws_rarity_tables *tables, bool is_foreign,
			   enum kws_symbol before, const uint8_t *phonemes, unsigned int count,
			   bool last)
{
	const struct kws_foreign_rarity *foreign = &tables->foreign;
	double need = get_english_need(tables, before, phonemes, count, last);

	if (!is_foreign)
		return need;
	need *= foreign->english_share;
	for (unsigned int i = 0; i < count; i++)
		need += foreign->need[phonemes[i]];
	return last ? need + foreign->need[KWS_BLANK] : need;
}

double kws_rarity_of_words(const struct kws_rarity_tables *tables, double weakest)
{
	double decades = (weakest - tables->least_clarity) / CLARITY_A_DECADE;

	/* A word as short as "the" cannot score much, and must not keep a phrase from being sure.
	 */
	return decades * (1 + 5 * MAX(decades, 0));
}

double kws_rarity_to_confidence(double rarity)
{
	return 0.5 + 0.5 * rarity / (fabs(rarity) + HALFWAY);
}

double kws_confidence_to_rarity(double confidence)
{
	double side = 2 * confidence - 1;

	return fabs(side) < 1 ? HALFWAY * side / (1 - fabs(side)) : copysign(INFINITY, side);
}

double kws_confidence_shift(double confidence, double decades)
{
	double before = kws_confidence_to_rarity(confidence);

	return isinf(before) ? confidence : kws_rarity_to_confidence(before + decades);
}

double kws_confidence_get_false_rate(double confidence)
{
	return KWS_USUAL_FALSE_RATE * pow(10, -kws_confidence_to_rarity(confidence));
}
