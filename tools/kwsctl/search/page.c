// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The hits as one HTML page. It holds their sound, has no script, and may load nothing. */
#include <stdio.h>

#include "common/markup.h"
#include "common/output.h"
#include "listing.h"

static void begin_page(void)
{
	puts("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	     "<meta http-equiv=\"Content-Security-Policy\"\n"
	     " content=\"default-src 'none'; media-src data:; style-src 'unsafe-inline'\">\n"
	     "<meta name=\"viewport\" content=\"width=device-width\">\n"
	     "<title>Keywords that were heard</title>\n<style>\n"
	     "body { color-scheme: light dark; font-family: sans-serif; margin: 2em }\n"
	     "table { border-collapse: collapse }\n"
	     "th, td { border-bottom: 1px solid #8884; padding: .3em 1em; text-align: left }\n"
	     "audio { display: block; height: 2.2em }\n"
	     "</style>\n<h1>Keywords that were heard</h1>\n<table>\n"
	     "<tr><th>Recording</th><th>Time</th><th>Keyword</th><th>Confidence</th>"
	     "<th>Sound</th></tr>");
}

static void print_meaning(const struct hit *hit)
{
	const char *name;
	json_t *value;

	if (!*hit_get_text(hit, "intent"))
		return;
	fputs("<br><small>", stdout);
	markup_put_text(stdout, hit_get_text(hit, "intent"));
	json_object_foreach(json_object_get(hit->fields, "slots"), name, value) {
		CLEANUP(free) char *text = slot_to_text(value);

		putchar(' ');
		markup_put_text(stdout, name);
		putchar('=');
		markup_put_text(stdout, text ?: "");
	}
	fputs("</small>", stdout);
}

static void print_row(const struct listing *listing, const struct hit *hit)
{
	char clock[CLOCK_SIZE];

	fputs("<tr><td>", stdout);
	markup_put_text(stdout, hit->path);
	printf("</td><td>%s</td><td>", format_clock(clock, hit->end));
	markup_put_text(stdout, hit_get_text(hit, "keyword"));
	print_meaning(hit);
	printf("</td><td>%.2f</td><td><audio controls preload=\"none\" src=\"",
	       hit_get_number(hit, "confidence"));
	markup_put_data(stdout, "audio/wav", hit->clip, hit->clip_size);
	puts("\"></audio></td></tr>");
}

static void end_page(size_t hit_count, size_t recording_count)
{
	printf("</table>\n<p>%zu %s in %zu %s.</p>\n</html>\n", hit_count,
	       hit_count == 1 ? "hit" : "hits", recording_count,
	       recording_count == 1 ? "recording" : "recordings");
}

const struct listing_form html_form = { begin_page, print_row, end_page, .needs_clips = true };
