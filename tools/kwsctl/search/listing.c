// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "listing.h"

#include <stdio.h>
#include <string.h>

#include "common/output.h"
#include "util/text.h"

static void print_meaning(const struct hit *hit)
{
	char text[1024];

	if (*hit_get_text(hit, "intent"))
		printf("  %s", kws_text_escape(text, sizeof(text), hit_get_text(hit, "intent")));
	print_slots(hit->fields, ' ');
}

static void print_plain(const struct listing *listing, const struct hit *hit)
{
	char text[1024];

	if (listing->names_files)
		printf("%s: ", kws_text_escape(text, sizeof(text), hit->path));
	if (listing->uses_clock)
		printf("%10s", format_clock(text, hit->end));
	else
		printf("%8.1f s", hit_get_number(hit, "time"));
	printf("  %-12s %.2f", hit_get_text(hit, "keyword"), hit_get_number(hit, "confidence"));
	print_meaning(hit);
	if (listing->names_models)
		printf("  %s", kws_text_escape(text, sizeof(text), hit_get_text(hit, "model")));
	putchar('\n');
}

const struct listing_form plain_form = { .print = print_plain };

static void print_fields(const struct listing *listing, const struct hit *hit)
{
	print_json(json_incref(hit->fields));
}

const struct listing_form json_form = { .print = print_fields };

static void begin_csv(void)
{
	fputs("file,clock,start,time,keyword,confidence,level,channel,model,clip,intent,slots\r\n",
	      stdout);
}

/* A spreadsheet would run a cell that starts like a formula, even in quotes. */
static void print_cell(const char *text)
{
	const char first = text[strspn(text, " \t\r\n")];

	fputs(first && strchr("=+-@", first) ? "\"'" : "\"", stdout);
	for (; *text; text++) {
		if (*text == '"')
			putchar('"');
		putchar(*text);
	}
	putchar('"');
}

static void print_csv(const struct listing *listing, const struct hit *hit)
{
	CLEANUP(free) char *slots = slot_to_text(json_object_get(hit->fields, "slots"));
	char clock[CLOCK_SIZE];

	print_cell(hit_get_text(hit, "file"));
	printf(",%s,%.3f,%.3f,", format_clock(clock, hit->end), hit_get_number(hit, "start"),
	       hit_get_number(hit, "time"));
	print_cell(hit_get_text(hit, "keyword"));
	printf(",%.3f,%.1f,%u,", hit_get_number(hit, "confidence"), hit_get_number(hit, "level"),
	       hit->channel);
	print_cell(hit_get_text(hit, "model"));
	putchar(',');
	print_cell(hit_get_text(hit, "clip"));
	putchar(',');
	print_cell(hit_get_text(hit, "intent"));
	putchar(',');
	print_cell(slots ?: "");
	fputs("\r\n", stdout);
}

const struct listing_form csv_form = { .begin = begin_csv, .print = print_csv };

static void print_label(const struct listing *listing, const struct hit *hit)
{
	char text[1024];

	printf("%.6f\t%.6f\t%s", hit_get_number(hit, "start"), hit_get_number(hit, "time"),
	       kws_text_escape(text, sizeof(text), hit_get_text(hit, "keyword")));
	print_meaning(hit);
	putchar('\n');
}

const struct listing_form labels_form = { .print = print_label };
