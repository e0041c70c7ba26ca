/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* INI text and the values in it, for the daemon's configuration, model cards and flags. */
#ifndef KWS_UTIL_SETTINGS_H
#define KWS_UTIL_SETTINGS_H

#include "kws.h"

#define KWS_SETTINGS_MAX_BYTES (256 * 1024)
#define KWS_SETTINGS_MAX_LINE 8192
#define KWS_SETTINGS_MAX_KEYS 2048

/* Valid during the callback. */
struct kws_setting {
	const char *section; /* "" before the first */
	const char *key;
	const char *value; /* printable UTF-8, without a trailing comment or enclosing quotes */
	unsigned int line;
	bool quoted; /* the value had such quotes */
};

/* An error that the callback returns ends the parse, and gains the prefix "NAME:LINE: KEY". */
typedef int (*kws_setting_fn)(const struct kws_setting *setting, void *userdata,
			      struct kws_error *error);

/*
 * @name is for messages. A key given twice in a section with different values is refused, except
 * for the lists "model", "keyword" and "keywords", and the "language" between them.
 */
int kws_settings_parse(const char *name, const char *text, size_t size, kws_setting_fn on_setting,
		       void *userdata, struct kws_error *error);

/* Cut the next item off a list with commas, in place, without its quotes. NULL after the last. */
char *kws_list_next(char **rest);

/* Compare a section's or key's name, with no regard to ASCII case or to '-' against '_'. */
bool kws_setting_is(const char *typed, const char *name);

/* Each says what is wrong with @value, and leaves naming the setting to its caller. */
int kws_parse_bool(const char *value, bool *result, struct kws_error *error);
int kws_parse_integer(const char *value, long least, long most, long *result,
		      struct kws_error *error);
/* Takes a decimal point or a decimal comma, in any locale. */
int kws_parse_real(const char *value, double least, double most, double *result,
		   struct kws_error *error);
/* As kws_parse_real(), but "1,000" is refused, since a time can be that large. */
int kws_parse_seconds(const char *value, double least, double most, double *result,
		      struct kws_error *error);
/* A gain, such as "6", "+6 dB" or "-1,5dB". */
int kws_parse_decibels(const char *value, double *result, struct kws_error *error);

#endif
