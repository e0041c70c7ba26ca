// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/notation.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "util/macros.h"
#include "util/text.h"

#define LONGEST_PRICE 12
/* Two initials, as in "U.S." and "a.m.", are never said as a word. */
#define FEWEST_INITIALS 3
#define MOST_INITIALS 16
#define SAY(...) snprintf(readings, KWS_MAX_READINGS_BYTES, __VA_ARGS__)

static size_t count_digits(const char *text)
{
	return strspn(text, "0123456789");
}

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static size_t read_time(const char *text, char readings[KWS_MAX_READINGS_BYTES])
{
	size_t digits = count_digits(text);
	long hour, minute;

	if (digits < 1 || digits > 2 || text[digits] != ':' || count_digits(text + digits + 1) != 2)
		return 0;
	hour = strtol(text, NULL, 10);
	minute = strtol(text + digits + 1, NULL, 10);
	if (minute)
		SAY("%ld_%s%ld", hour, minute < 10 ? "oh_" : "", minute);
	else
		SAY("%ld_o'clock|%ld|%ld_hundred", hour, hour, hour);
	return digits + strlen(":00");
}

static size_t read_price(const char *text, char readings[KWS_MAX_READINGS_BYTES])
{
	static const struct currency {
		char sign[4], unit[8], cents[8];
	} currencies[] = { { "$", "dollar", "cents" },
			   { "£", "pound", "pence" },
			   { "€", "euro", "cents" } };
	const struct currency *currency = currencies;
	char whole[LONGEST_PRICE + 1] = "", units[32];
	const char *at;
	long cents = 0;

	while (!starts_with(text, currency->sign)) {
		if (++currency == currencies + ARRAY_SIZE(currencies))
			return 0;
	}
	at = text + strlen(currency->sign);
	do {
		at += *at == ',';
		if (!count_digits(at) || strlen(whole) + count_digits(at) > LONGEST_PRICE)
			return 0;
		strncat(whole, at, count_digits(at));
		at += count_digits(at);
	} while (*at == ',' && count_digits(at + 1) == 3);

	if (*at == '.' && count_digits(at + 1)) {
		size_t places = count_digits(++at);

		if (places > 2)
			return 0;
		cents = strtol(at, NULL, 10) * (places == 1 ? 10 : 1);
		at += places;
	}

	snprintf(units, sizeof(units), "%s_%s%s", whole, currency->unit,
		 strcmp(whole, "1") == 0 ? "" : "s");
	if (!cents)
		SAY("%s", units);
	else if (strcmp(whole, "0") == 0)
		SAY("%ld_%s", cents, currency->cents);
	else
		SAY("%s_%ld|%s_and_%ld_%s|%s_%ld", units, cents, units, cents, currency->cents,
		    whole, cents);
	return at - text;
}

static size_t read_symbol(const char *text, char readings[KWS_MAX_READINGS_BYTES])
{
	static const struct {
		char written[4], readings[40];
	} symbols[] = {
		{ "1/2", "half|a_half|one_half" },
		{ "1/4", "a_quarter|one_quarter|quarter" },
		{ "3/4", "three_quarters" },
		{ "°C", "degrees_celsius|degrees" },
		{ "°F", "degrees_fahrenheit|degrees" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		size_t length = strlen(symbols[i].written);

		/* 1/2/2030 is a date, and °Celsius has its word already. */
		if (starts_with(text, symbols[i].written) && strchr(" ,.!?", text[length])) {
			SAY("%s", symbols[i].readings);
			return length;
		}
	}
	return 0;
}

static bool is_letter(char character)
{
	return kws_text_lower(character) >= 'a' && kws_text_lower(character) <= 'z';
}

/* "J.A.R.V.I.S." is said as a word and "U.S.B." is not, and nothing in the text tells which. */
static size_t read_initials(const char *text, char readings[KWS_MAX_READINGS_BYTES])
{
	char word[MOST_INITIALS + 1] = "", spelt[2 * MOST_INITIALS] = "";
	const char *at = text;
	size_t count = 0;

	/* A byte beyond ASCII may begin an accented letter. */
	while (count < MOST_INITIALS && is_letter(at[0]) && !is_letter(at[1]) &&
	       (unsigned char)at[1] < 0x80 && at[1] != '\'') {
		if (count)
			spelt[2 * count - 1] = '_';
		word[count] = spelt[2 * count] = kws_text_lower(*at++);
		count++;
		if (*at != '.')
			break;
		at++;
	}
	if (count < FEWEST_INITIALS)
		return 0;
	SAY("%s|%s", word, spelt);
	return at - text;
}

size_t kws_notation_read(const char *text, char readings[KWS_MAX_READINGS_BYTES])
{
	size_t length = read_time(text, readings) ?: read_price(text, readings);

	return length ?: read_symbol(text, readings) ?: read_initials(text, readings);
}
