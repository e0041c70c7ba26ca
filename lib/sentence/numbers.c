// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "sentence/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "phrase/lexicon.h"
#include "util/error.h"

#define MOST_NUMBERS 2000
#define LARGEST 1000000
#define HIGHEST_RIVAL 500
#define PATTERN_SIZE (4 * KWS_MAX_NUMBER_BYTES)

/* Write the lexicon's readings as a pattern, with those of everyday talk. Returns its end. */
static char *write_english(char *end, long number, struct kws_error *error)
{
	char digits[24], readings[KWS_MAX_NUMBER_BYTES];

	snprintf(digits, sizeof(digits), "%ld", number);
	if (kws_lexicon_read_number(digits, readings, error) < 0)
		return NULL;
	*end++ = '(';
	for (const char *at = readings; *at; at++) {
		const bool is_first = at == readings || at[-1] == '|';

		if (is_first &&
		    (strncmp(at, "one_hundred", 11) == 0 || strncmp(at, "one_thousand", 12) == 0)) {
			end = stpcpy(end, "(one|a)");
			at += strlen("one") - 1;
		} else if (strncmp(at, "hundred_", 8) == 0 && strncmp(at + 8, "and_", 4) != 0) {
			end = stpcpy(end, "hundred [and]");
			at += strlen("hundred") - 1;
		} else {
			*end++ = *at == '_' ? ' ' : *at;
		}
	}
	return stpcpy(end, ")");
}

/* In other languages espeak-ng reads the digits. */
static int write_pattern(char pattern[PATTERN_SIZE], long tenths, const struct kws_builder *builder)
{
	const long whole = labs(tenths) / 10, fraction = labs(tenths) % 10;
	char *end;

	if (builder->grammar->language != kws_english) {
		end = pattern + sprintf(pattern, "%s%ld", tenths < 0 ? "-" : "", whole);
		if (fraction)
			sprintf(end, ",%ld", fraction);
		return 0;
	}
	end = write_english(stpcpy(pattern, tenths < 0 ? "minus " : ""), whole, builder->error);
	if (end && fraction)
		end = write_english(stpcpy(end, " point "), fraction, builder->error);
	return end ? 0 : -builder->error->code;
}

static int add_mark(struct kws_builder *builder, struct kws_tips *tips, const char *name,
		    double value)
{
	/* Printing takes away the error of multiplying, and Jansson does so in any locale. */
	json_auto_t *exact = json_real(value), *rounded = NULL;
	char text[32] = "";
	int r;

	json_dumpb(exact, text, sizeof(text) - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(14));
	rounded = json_loads(text, JSON_DECODE_ANY, NULL);
	if (!rounded)
		return kws_fail(builder->error, ERANGE, "the multiplier is too large");
	if (strcmp(text + strlen(text) - 2, ".0") == 0)
		text[strlen(text) - 2] = '\0';
	r = kws_builder_add_mark(
		builder, KWS_MARK_SLOT,
		(struct kws_slot){ name, text, KWS_SLOT_NUMBER, json_real_value(rounded) });
	return r < 0 ? r : kws_tips_mark(builder, tips, r);
}

static int add_rival_mark(struct kws_builder *builder, struct kws_tips *tips)
{
	const int r = kws_builder_add_mark(builder, KWS_MARK_RIVAL, (struct kws_slot){ 0 });

	return r < 0 ? r : kws_tips_mark(builder, tips, r);
}

/* Without a @slot, it is a rival. */
static int add_number(struct kws_patterns *patterns, struct kws_tips *ends,
		      const struct kws_tips *starts, long tenths, double multiplier,
		      const char *slot)
{
	struct kws_builder *builder = patterns->builder;
	char pattern[PATTERN_SIZE];
	KWS_TIPS(tips);
	int r = write_pattern(pattern, tenths, builder);

	if (r == 0)
		r = kws_tips_add(builder, tips, starts);
	if (r == 0)
		r = kws_pattern_add(patterns, tips, pattern);
	if (r == 0)
		r = slot ? add_mark(builder, tips, slot, tenths * multiplier / 10) :
			   add_rival_mark(builder, tips);
	return r < 0 ? r : kws_tips_add(builder, ends, tips);
}

/* The numbers that people may well say and that @range lacks, so that 90 is not taken for 19. */
static int add_rivals(struct kws_patterns *patterns, struct kws_tips *ends,
		      const struct kws_tips *starts, const struct kws_range *range)
{
	const long highest = CLAMP(2 * range->to, 100, HIGHEST_RIVAL);
	int r = 0;

	for (long number = 0; number <= highest && r == 0; number += number < 100 ? 1 : 5) {
		if (number < range->from || number > range->to ||
		    fmod(number - range->from, range->step) != 0)
			r = add_number(patterns, ends, starts, 10 * number, 1, NULL);
	}
	return r;
}

static bool is_whole(double number)
{
	return fabs(number) <= LARGEST && number == floor(number);
}

int kws_range_add(struct kws_patterns *patterns, struct kws_tips *tips,
		  const struct kws_range *range, const char *slot)
{
	struct kws_error *error = patterns->builder->error;
	KWS_TIPS(starts);
	int r;

	if (!is_whole(range->from) || !is_whole(range->to) || !is_whole(range->step))
		return kws_fail(error, EINVAL,
				"a range needs 'from' and 'to', as whole numbers of at most %d",
				LARGEST);
	if (range->from > range->to || range->step < 1)
		return kws_fail(error, EINVAL, "a range must go up, in steps of 1 or more");
	if ((range->to - range->from) / range->step * 10 / range->tenths > MOST_NUMBERS)
		return kws_fail(
			error, E2BIG,
			"a range has more steps than the limit of %d; give it a larger 'step'",
			MOST_NUMBERS);

	r = kws_tips_add(patterns->builder, starts, tips);
	tips->count = 0;
	for (long whole = range->from; whole <= range->to; whole += (long)range->step) {
		/* As in hassil, the last number has its fractions too. */
		for (long tenth = 0; tenth < 10 && r == 0; tenth += range->tenths)
			r = add_number(patterns, tips, starts, 10 * whole + tenth,
				       range->multiplier, slot);
	}
	return r < 0 ? r : add_rivals(patterns, tips, starts, range);
}
