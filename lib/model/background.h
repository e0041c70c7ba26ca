/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The classes that never fire. If a card misnames one, it fires all day as a keyword, so a label
 * that was probably meant as one is refused.
 */
#ifndef KWS_MODEL_BACKGROUND_H
#define KWS_MODEL_BACKGROUND_H

#include "model/card.h"

int kws_check_background(const struct kws_card *card, struct kws_error *error);

/* Whatever its label, a class that a classifier is sure of in silence is no keyword. */
int kws_check_silence(const struct kws_model *model, struct kws_error *error);

#endif
