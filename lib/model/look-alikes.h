/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A phoneme model has heard few real voices say the sounds that English lacks, and mostly takes
 * them for English ones. So each of them scores almost as high as the best of its look-alikes.
 */
#ifndef KWS_MODEL_LOOK_ALIKES_H
#define KWS_MODEL_LOOK_ALIKES_H

#include "model/card.h"

/* Both take logits in the order of the symbols, and how many of their steps make a nat. */
void kws_raise_foreign_symbols(int8_t logits[KWS_SYMBOLS], int nat);
void kws_raise_foreign_halves(int8_t logits[KWS_HALVES], int nat);

#endif
