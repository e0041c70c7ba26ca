// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The parser is the project's own, since inih cuts a line at 200 bytes, too few for a path or a
 * list of labels. It takes files as people save them: with any line ends, a byte order mark,
 * indentation, quotes, comments after a value, and the no-break spaces of a web page.
 */
#include "util/settings.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "util/error.h"
#include "util/text.h"

#define BLANKS " \t"
#define INDENTATION BLANKS "\f\v"
#define NO_BREAK_SPACE "\xc2\xa0"

struct seen_setting {
	char *section, *key, *value;
	unsigned int line;
};

struct parser {
	const char *name, *next, *end;
	kws_setting_fn on_setting;
	void *userdata;
	struct kws_error *error;

	unsigned int line_number;
	char section[64];
	char line[KWS_SETTINGS_MAX_LINE + 1];
	struct seen_setting seen[KWS_SETTINGS_MAX_KEYS];
	size_t seen_count;
};

/* Take the next line, without its indentation. Returns false if it is too long. */
static bool take_line(struct parser *parser)
{
	const char *at = parser->next, *end = parser->end;
	size_t length = 0;

	while (at < end && *at != '\n' && *at != '\r') {
		bool no_break = end - at >= 2 && memcmp(at, NO_BREAK_SPACE, 2) == 0;
		char letter = no_break ? ' ' : *at;

		if (length == KWS_SETTINGS_MAX_LINE)
			return false;
		if (length || !strchr(INDENTATION, letter))
			parser->line[length++] = letter;
		at += no_break ? 2 : 1;
	}
	parser->line[length] = '\0';
	if (at < end && *at == '\r')
		at++;
	if (at < end && *at == '\n')
		at++;
	parser->next = at;
	return true;
}

static bool only_comment_follows(const char *text)
{
	return strchr("#;", text[strspn(text, BLANKS)]);
}

/* Cut off a comment and enclosing quotes, in place. */
static char *bare_value(char *value)
{
	char *end;

	value += strspn(value, BLANKS);
	if (only_comment_follows(value))
		*value = '\0';
	end = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
	if (end && only_comment_follows(end + 1)) {
		*end = '\0';
		return value + 1;
	}

	for (end = value; *end && !(strchr(BLANKS, *end) && only_comment_follows(end)); end++) {
		if (*end == '\t')
			*end = ' ';
	}
	*end = '\0';
	return value;
}

static bool is_list(const char *key)
{
	return kws_setting_is(key, "model") || kws_setting_is(key, "keyword") ||
	       kws_setting_is(key, "keywords") || kws_setting_is(key, "language");
}

static int take_setting(struct parser *parser, const struct kws_setting *setting)
{
	struct seen_setting *seen;

	if (!kws_text_is_printable(setting->value))
		return kws_fail(parser->error, EILSEQ, "the value is not printable UTF-8");

	for (seen = parser->seen; seen < parser->seen + parser->seen_count; seen++) {
		if (!kws_setting_is(seen->key, setting->key) ||
		    !kws_setting_is(seen->section, setting->section))
			continue;
		if (strcmp(seen->value, setting->value) != 0 && is_list(setting->key))
			continue;
		if (strcmp(seen->value, setting->value) != 0)
			return kws_fail(parser->error, EINVAL, "already set to '%s' on line %u",
					seen->value, seen->line);
		/* a-b and a_b are one key but two keywords, so both are handed on. */
		if (kws_text_same_name(seen->key, setting->key))
			return 0;
	}

	if (parser->seen_count == KWS_SETTINGS_MAX_KEYS)
		return kws_fail(parser->error, E2BIG, "more settings than the limit of %d",
				KWS_SETTINGS_MAX_KEYS);
	parser->seen_count++;
	*seen = (struct seen_setting){ strdup(setting->section), strdup(setting->key),
				       strdup(setting->value), setting->line };
	if (!seen->section || !seen->key || !seen->value)
		return kws_fail(parser->error, ENOMEM, "%m");

	return parser->on_setting(setting, parser->userdata, parser->error);
}

static char *trim_end(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(INDENTATION, text[length - 1]))
		text[--length] = '\0';
	return text;
}

static int refuse_line(const struct parser *parser, const char *cause)
{
	return kws_fail(parser->error, EINVAL, "%s:%u: %s", parser->name, parser->line_number,
			cause);
}

/* A keyword such as "wake me at 7:00" has colons of its own, which a threshold never has. */
static char *find_end_of_keyword(char *mark)
{
	for (char *at = mark; *mark == ':' && !only_comment_follows(at); at++) {
		if (*at == ':' || *at == '=')
			mark = at;
	}
	return mark;
}

static int parse_line(struct parser *parser)
{
	struct kws_setting setting = { .section = parser->section, .line = parser->line_number };
	char *line = parser->line, *mark = strpbrk(line, line[0] == '[' ? "]" : "=:");
	int r;

	if (only_comment_follows(line))
		return 0;
	if (!mark)
		return refuse_line(parser, "expected [section] or key = value");

	if (kws_setting_is(parser->section, "thresholds"))
		mark = find_end_of_keyword(mark);
	*mark = '\0';
	if (line[0] == '[') {
		if (!only_comment_follows(mark + 1))
			return refuse_line(parser, "a [section] needs a line of its own");
		snprintf(parser->section, sizeof(parser->section), "%s", bare_value(line + 1));
		return 0;
	}

	setting.key = trim_end(line);
	setting.value = bare_value(mark + 1);
	setting.quoted = setting.value[-1] == '"' || setting.value[-1] == '\'';
	r = take_setting(parser, &setting);
	if (r < 0)
		kws_error_prefix(parser->error, "%s:%u: %s", parser->name, setting.line, line);
	return r;
}

int kws_settings_parse(const char *name, const char *text, size_t size, kws_setting_fn on_setting,
		       void *userdata, struct kws_error *error)
{
	CLEANUP(free) struct parser *parser = kws_alloc(1, sizeof(*parser), error);
	int r = 0;

	if (!parser)
		return -ENOMEM;
	if (memchr(text, '\0', size))
		return kws_fail(error, EILSEQ, "%s: holds NUL bytes; save it as UTF-8 text", name);

	parser->name = name;
	parser->next = text + kws_text_mark_length(text, size);
	parser->end = text + size;
	parser->on_setting = on_setting;
	parser->userdata = userdata;
	parser->error = error;
	while (r >= 0 && parser->next < parser->end) {
		parser->line_number++;
		r = take_line(parser) ?
			    parse_line(parser) :
			    kws_fail(error, E2BIG,
				     "%s:%u: the line is longer than the limit of %d bytes", name,
				     parser->line_number, KWS_SETTINGS_MAX_LINE);
	}

	for (size_t i = 0; i < parser->seen_count; i++) {
		free(parser->seen[i].section);
		free(parser->seen[i].key);
		free(parser->seen[i].value);
	}
	return MIN(r, 0);
}

/* The length of the quotation mark at @text, which a word processor may have curled, or 0. */
static size_t quote_length(const char *text)
{
	static const char quotes[][4] = { "\"", "'", "“", "”", "„", "‘", "’", "«", "»" };

	for (size_t i = 0; i < ARRAY_SIZE(quotes); i++) {
		if (strncmp(text, quotes[i], strlen(quotes[i])) == 0)
			return strlen(quotes[i]);
	}
	return 0;
}

char *kws_list_next(char **rest)
{
	char *item = *rest ? *rest + strspn(*rest, BLANKS) : NULL;
	size_t opening;

	if (!item || !*item)
		return NULL;

	/* A quoted item ends at a quotation mark that only a comma, or nothing, follows. */
	opening = quote_length(item);
	for (char *at = item + opening; opening && *at; at++) {
		char *after = at + quote_length(at);

		if (after > at && strchr(",", after[strspn(after, BLANKS)])) {
			*rest = after;
			strsep(rest, ",");
			*at = '\0';
			return item + opening;
		}
	}
	*rest = item;
	return trim_end(strsep(rest, ","));
}

static char fold(char letter)
{
	if (letter >= 'A' && letter <= 'Z')
		return letter - 'A' + 'a';
	return letter == '_' ? '-' : letter;
}

bool kws_setting_is(const char *typed, const char *name)
{
	while (*typed && fold(*typed) == fold(*name)) {
		typed++;
		name++;
	}
	return !*typed && !*name;
}

int kws_parse_bool(const char *value, bool *result, struct kws_error *error)
{
	static const char words[][6] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (kws_setting_is(value, words[i])) {
			*result = i % 2;
			return 0;
		}
	}
	return kws_fail(error, EINVAL, "'%s' is neither yes nor no", value);
}

int kws_parse_integer(const char *value, long least, long most, long *result,
		      struct kws_error *error)
{
	char *end;
	long long number = strtoll(value, &end, 10);

	if (end == value || *end || number < least || number > most)
		return kws_fail(error, EINVAL, "'%s' is not a whole number from %ld to %ld", value,
				least, most);
	*result = number;
	return 0;
}

int kws_parse_real(const char *value, double least, double most, double *result,
		   struct kws_error *error)
{
	locale_t posix = newlocale(LC_ALL_MASK, "C", NULL);
	char text[64], *comma, *end;
	double number;

	if (!posix)
		return kws_fail(error, errno, "%m");

	snprintf(text, sizeof(text), "%s", value);
	comma = strchr(text, ',');
	if (comma)
		*comma = '.';
	number = strtod_l(text, &end, posix);
	freelocale(posix);

	if (end == text || value[end - text] || !(number >= least && number <= most))
		return kws_fail(error, EINVAL, "'%s' is not a number from %g to %g", value, least,
				most);
	*result = number;
	return 0;
}

int kws_parse_seconds(const char *value, double least, double most, double *result,
		      struct kws_error *error)
{
	const char *comma = strchr(value, ',');

	if (comma && strspn(comma + 1, "0123456789") == 3 && strtol(value, NULL, 10))
		return kws_fail(
			error, EINVAL,
			"the comma in '%s' may mark thousands or decimals; leave it out, or use a point",
			value);
	return kws_parse_real(value, least, most, result, error);
}

int kws_parse_decibels(const char *value, double *result, struct kws_error *error)
{
	size_t length = strlen(value);
	char number[64];

	if (length > 2 && length < sizeof(number) && kws_setting_is(value + length - 2, "db")) {
		snprintf(number, sizeof(number), "%.*s", (int)length - 2, value);
		value = trim_end(number);
	}
	return kws_parse_real(value, -KWS_MAX_GAIN_DB, KWS_MAX_GAIN_DB, result, error);
}
