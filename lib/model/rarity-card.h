/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What only the card of a phoneme model has: fixed labels, and the [rarity] section. */
#ifndef KWS_MODEL_RARITY_CARD_H
#define KWS_MODEL_RARITY_CARD_H

#include "model/card.h"

/* Call it once [model] is read. It refuses the section in any other kind of card. */
int kws_card_parse_rarity(struct kws_card *card, long format, const char *name, const char *text,
			  size_t size, struct kws_error *error);

#endif
