/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Tells a list, "hey oven, stop timer", from one phrase with a comma, "Hey, chatterbox". */
#ifndef KWS_PHRASE_COMMAS_H
#define KWS_PHRASE_COMMAS_H

#include "kws.h"

/*
 * Refuse @text, which is to be one phrase, if it may be meant as several. A comma is never heard,
 * so whoever meant one phrase loses nothing by leaving it out.
 */
int kws_phrase_check_commas(const char *text, struct kws_error *error);

#endif
