/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whether two keywords are the same words, as "okay nabu" and "OK, Nabu!" are. */
#ifndef KWS_PHRASE_ALIKE_H
#define KWS_PHRASE_ALIKE_H

#include "phrase/phrase.h"

/* Two keywords that hear one utterance fire within this many seconds of each other. */
#define KWS_SAME_UTTERANCE_SECONDS 1

/* Whether they share a pronunciation. */
bool kws_phrases_are_alike(const struct kws_phrase *a, const struct kws_phrase *b);

/* The fewest phonemes that must change to make one of the other. It is 0 if they are alike. */
unsigned int kws_phrases_get_distance(const struct kws_phrase *a, const struct kws_phrase *b);

/* kws_phrases_are_alike() for two texts. One that cannot be pronounced is like only itself, in any
 * letter case. */
bool kws_texts_are_alike(const char *a, const char *b);

#endif
