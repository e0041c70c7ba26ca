/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Users' text on its way to a log line, a JSON string or a D-Bus string. */
#ifndef KWS_UTIL_TEXT_H
#define KWS_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether @text is UTF-8 that D-Bus accepts, with no control character. */
bool kws_text_is_printable(const char *text);

/* Whether two names differ at most in the case of A to Z. In Turkish, strcasecmp() leaves out I. */
bool kws_text_same_name(const char *a, const char *b);

/* The length of the byte order mark that starts a file's @text: 3 or 0. */
size_t kws_text_mark_length(const char *text, size_t size);

/* Copy as much of @text as fits, with \xNN for each byte that is not printable. Returns @out. */
char *kws_text_escape(char *out, size_t size, const char *text);

/* The next character of well-formed UTF-8. */
uint32_t kws_text_take_character(const char **text);

/* tolower() for ASCII alone, whatever the locale. */
char kws_text_lower(char letter);

#endif
