/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Text to IPA by espeak-ng. It is run as a program, since its library is under the GPL 3. */
#ifndef KWS_PHRASE_ESPEAK_H
#define KWS_PHRASE_ESPEAK_H

#include "kws.h"

#define KWS_MAX_IPA_SIZE 1024
#define KWS_CLAUSE_END "/"

/* @ipa gets a space between words, and KWS_CLAUSE_END after a clause. This blocks for some
 * milliseconds. */
int kws_espeak_read(char ipa[KWS_MAX_IPA_SIZE], const char *text, const char *voice,
		    struct kws_error *error);

#endif
