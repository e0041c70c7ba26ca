/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Times, prices and the like, which are not said in the order or the way that they are written. */
#ifndef KWS_PHRASE_NOTATION_H
#define KWS_PHRASE_NOTATION_H

#include <stddef.h>

#define KWS_MAX_READINGS_BYTES 128

/*
 * If @text starts with such a thing, write its @readings as words.h describes them, and return how
 * many bytes it has. Otherwise return 0.
 */
size_t kws_notation_read(const char *text, char readings[KWS_MAX_READINGS_BYTES]);

#endif
