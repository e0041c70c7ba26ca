// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/look-alikes.h"

#include "util/macros.h"

enum likeness {
	NEAR,
	FAR,
	ENDING, /* of a nasal vowel, so it stands only for the second half */
};

static const int nats_under[] = { [NEAR] = 1, [FAR] = 2, [ENDING] = 1 };

/*
 * Chosen on real voices that were not trained on. A sound comes after those that borrow from it, so
 * that it passes on only its own score.
 */
static const struct look_alikes {
	uint8_t symbol, likeness, others[6];
} table[] = {
	{ KWS_AN, NEAR, { KWS_AA, KWS_AO, KWS_AH, KWS_OW, KWS_A } },
	{ KWS_AN, ENDING, { KWS_N, KWS_NG, KWS_M } },
	{ KWS_EN, NEAR, { KWS_AE, KWS_AH, KWS_EH, KWS_A } },
	{ KWS_EN, ENDING, { KWS_N, KWS_NG, KWS_M } },
	{ KWS_ON, NEAR, { KWS_OW, KWS_AO, KWS_O } },
	{ KWS_ON, FAR, { KWS_UW } },
	{ KWS_ON, ENDING, { KWS_N, KWS_NG, KWS_M } },
	{ KWS_RU, NEAR, { KWS_HH, KWS_R, KWS_X } },
	{ KWS_RU, FAR, { KWS_L, KWS_AH, KWS_G } },
	{ KWS_A, NEAR, { KWS_AA, KWS_AE, KWS_AH } },
	{ KWS_E, NEAR, { KWS_EY, KWS_EH, KWS_IH } },
	{ KWS_O, NEAR, { KWS_OW, KWS_AO } },
	{ KWS_O, FAR, { KWS_UW } },
	{ KWS_OE, NEAR, { KWS_ER, KWS_AH, KWS_UH } },
	{ KWS_UE, NEAR, { KWS_UW, KWS_IY, KWS_IH } },
	{ KWS_RR, NEAR, { KWS_R } },
	{ KWS_RR, FAR, { KWS_D } },
	{ KWS_X, NEAR, { KWS_HH } },
	{ KWS_X, FAR, { KWS_K } },
};

void kws_raise_foreign_symbols(int8_t logits[KWS_SYMBOLS], int nat)
{
	for (const struct look_alikes *row = table; row < table + ARRAY_SIZE(table); row++) {
		const int under = nats_under[row->likeness] * nat;

		for (const uint8_t *other = row->others; *other; other++)
			logits[row->symbol] = MAX(logits[row->symbol], logits[*other] - under);
	}
}

void kws_raise_foreign_halves(int8_t logits[KWS_HALVES], int nat)
{
	for (const struct look_alikes *row = table; row < table + ARRAY_SIZE(table); row++) {
		const int under = nats_under[row->likeness] * nat;
		int8_t *own = logits + 2 * row->symbol - 1;
		int8_t *like_first = row->likeness == ENDING ? own + 1 : own;

		for (const uint8_t *other = row->others; *other; other++) {
			*like_first = MAX(*like_first, logits[2 * *other - 1] - under);
			own[1] = MAX(own[1], logits[2 * *other] - under);
		}
	}
}
