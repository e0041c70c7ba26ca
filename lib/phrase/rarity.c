// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/rarity.h"

#include <math.h>

#include "util/macros.h"

/* The decades at which confidence is halfway from 0.5 to its end. One decade gives 0.6. */
#define HALFWAY 4

/* Chosen on validation recordings, in nats. */
#define LEAST_COST 0.5
#define LEAST_COST_A_PHONEME 0.3
#define MOST_COST 4.0
#define MOST_COST_A_PHONEME 1.0
#define MOST_CONFIRMED_COST 8.0
#define MOST_CONFIRMED_COST_A_PHONEME 1.4

static double to_confidence(double decades)
{
	return 0.5 + 0.5 * decades / (fabs(decades) + HALFWAY);
}

static double to_decades(double confidence)
{
	double side = 2 * confidence - 1;

	return fabs(side) < 1 ? HALFWAY * side / (1 - fabs(side)) : copysign(INFINITY, side);
}

struct kws_rarity kws_rarity_of(const struct kws_rarity_tables *tables,
				const struct kws_pronunciation *way)
{
	struct kws_rarity rarity = {
		.decade = tables->decade + tables->decade_a_phoneme * way->count,
		.least_cost = LEAST_COST + LEAST_COST_A_PHONEME * way->count,
		.most_cost = MOST_COST + MOST_COST_A_PHONEME * way->count,
		.most_confirmed_cost =
			MOST_CONFIRMED_COST + MOST_CONFIRMED_COST_A_PHONEME * way->count,
	};

	for (unsigned int i = 0; i < way->count; i++)
		rarity.budget +=
			tables->budget[i ? way->phonemes[i - 1] : KWS_BLANK][way->phonemes[i]];
	return rarity;
}

double kws_rarity_get_confidence(const struct kws_rarity *rarity, double cost)
{
	return to_confidence((rarity->budget - cost) / rarity->decade);
}

double kws_rarity_get_cost(const struct kws_rarity *rarity, double confidence)
{
	return rarity->budget - rarity->decade * to_decades(confidence);
}

double kws_rarity_get_threshold(const struct kws_rarity_tables *tables,
				const struct kws_pronunciations *sounds)
{
	double threshold = 1;

	for (unsigned int i = 0; i < sounds->count; i++) {
		struct kws_rarity rarity = kws_rarity_of(tables, &sounds->ways[i]);
		double cost = CLAMP(rarity.budget, rarity.least_cost, rarity.most_cost);
		double needed = kws_rarity_get_confidence(&rarity, cost);

		/* Only the first pronunciation may take the threshold below 0.5. */
		threshold = MIN(threshold, i ? MAX(needed, 0.5) : needed);
	}
	/* Rounded, since users read the threshold and may type it back. */
	return round(threshold * 1000) / 1000;
}

double kws_confidence_shift(double confidence, double decades)
{
	double before = to_decades(confidence);

	return isinf(before) ? confidence : to_confidence(before + decades);
}

double kws_confidence_get_false_rate(double confidence)
{
	return KWS_USUAL_FALSE_RATE * pow(10, -to_decades(confidence));
}
