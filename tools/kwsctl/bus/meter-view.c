// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The meter changes no mode of the terminal, so nothing needs restoring however it ends.
 */
#include "meter-view.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "client.h"

#define HOME "\033[H"
#define CLEAR_LINE_END "\033[K"
#define CLEAR_BELOW "\033[J"

#define FLOOR_DBFS (-70.0)
#define FAINT_DBFS (-55.0)
/* A lower score is not worth a remark. */
#define NOTABLE_SCORE 0.15
#define LEAST_NAME_WIDTH 10
#define MOST_NAME_WIDTH 32
#define TEXT_WIDTH 28 /* of a row, all but its name and its bar */
#define LONGEST_BAR 60

struct screen {
	int width, rows_left, name_width, bar_width;
};

PRINTF(2, 3) static void put_line(struct screen *screen, const char *format, ...)
{
	char line[1200];
	va_list arguments;
	size_t end = 0;

	if (screen->rows_left <= 0)
		return;
	screen->rows_left--;
	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);

	/* Cut between characters of UTF-8. */
	for (int column = 0; line[end] && column < screen->width - 1; column++) {
		while ((line[++end] & 0xc0) == 0x80)
			;
	}
	printf("%.*s" CLEAR_LINE_END "\n", (int)end, line);
}

static void put_paragraph(struct screen *screen, const char *text)
{
	while (*text) {
		size_t length = strlen(text), room = screen->width - 1;
		const char *space = length > room ? memrchr(text, ' ', room) : NULL;

		length = space ? (size_t)(space - text) : length;
		put_line(screen, "%.*s", (int)length, text);
		text += length + !!space;
	}
}

/* All three are from 0 to 1; a negative @mark draws none. */
static const char *make_bar(char bar[LONGEST_BAR + 1], int width, double now, double peak,
			    double mark)
{
	for (int i = 0; i < width; i++) {
		double middle = (i + 0.5) / width;

		bar[i] = middle < now ? '#' : middle < peak ? '-' : ' ';
	}
	if (mark >= 0)
		bar[MIN((int)(mark * width), width - 1)] = '|';
	bar[width] = '\0';
	return bar;
}

static void draw_level(struct screen *screen, const struct scope_level *level)
{
	char bar[LONGEST_BAR + 1];
	const char *remark = "";

	if (level->clipped)
		remark = "CLIPPING";
	else if (level->peak < FAINT_DBFS)
		remark = isinf(level->peak) ? "no signal" : "very quiet";

	make_bar(bar, screen->bar_width, 1 - level->now / FLOOR_DBFS, 1 - level->peak / FLOOR_DBFS,
		 -1);
	put_line(screen, "%-*s [%s] %4.0f %5.0f  %s", screen->name_width, "level, dB", bar,
		 level->now, level->peak, remark);
}

static const char *explain(const struct scope_keyword *keyword, double threshold)
{
	if (threshold >= 1)
		return "turned off";
	/* The confirmer can lift a keyword from far below. */
	if (keyword->heard && keyword->peak)
		return "HEARD";
	if (keyword->peak < MIN(NOTABLE_SCORE, threshold))
		return "";
	if (keyword->heard)
		return "HEARD";
	if (keyword->peak < threshold)
		return "too low";
	if (keyword->now >= threshold)
		return "";
	if (keyword->is_phrase)
		return "overruled";
	return keyword->open_peak >= threshold ? "too brief" : "gate shut";
}

static void draw_keywords(struct screen *screen, const struct scope *scope, const json_t *status)
{
	struct scope_keyword keyword;
	bool all_fit = !scope_get_keyword(scope, MAX(screen->rows_left, 0), &keyword);
	char bar[LONGEST_BAR + 1];

	for (unsigned int i = 0; scope_get_keyword(scope, i, &keyword); i++) {
		double threshold = status_get_threshold(status, keyword.name);

		if (threshold < 0 || (!all_fit && keyword.peak < NOTABLE_SCORE))
			continue;
		put_line(screen, "%-*s [%s] %4.2f %5.2f  %s", screen->name_width, keyword.name,
			 make_bar(bar, screen->bar_width, keyword.now, keyword.peak, threshold),
			 keyword.now, keyword.peak, explain(&keyword, threshold));
	}
}

static struct screen measure_screen(const struct scope *scope)
{
	struct winsize size = { 0 };
	struct screen screen = { .name_width = LEAST_NAME_WIDTH };
	struct scope_keyword keyword;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	screen.width = MAX(size.ws_col ?: 80, 2);
	screen.rows_left = (size.ws_row ?: 24) - 1;
	for (unsigned int i = 0; scope && scope_get_keyword(scope, i, &keyword); i++)
		screen.name_width =
			CLAMP((int)strlen(keyword.name), screen.name_width, MOST_NAME_WIDTH);
	screen.bar_width = CLAMP(screen.width - screen.name_width - TEXT_WIDTH, 5, LONGEST_BAR);
	return screen;
}

void meter_draw(const json_t *status, const struct scope *scope)
{
	const char *verifier = json_member_text(status, "verifier");
	struct screen screen = measure_screen(scope);
	size_t model_count = json_array_size(json_object_get(status, "models"));
	struct scope_level level;
	char others[32] = "";

	if (model_count > 1)
		snprintf(others, sizeof(others), ", and %zu more", model_count - 1);
	fputs(HOME, stdout);
	put_line(&screen, "%s: %s, model %s%s%s%s", json_member_text(status, "state"),
		 json_member_text(status, "device"), basename(json_member_text(status, "model")),
		 verifier[0] ? " verified by " : "", basename(verifier), others);
	put_paragraph(&screen, json_member_text(status, "problem"));
	put_paragraph(&screen, json_member_text(status, "advice"));

	if (scope && scope_get_level(scope, &level) && json_member_text(status, "format")[0]) {
		put_line(&screen, "%*s now  peak", screen.name_width + screen.bar_width + 4, "");
		draw_level(&screen, &level);
		put_line(&screen, "%s", "");
		draw_keywords(&screen, scope, status);
		put_line(&screen, "%s", "");
		put_line(&screen, "# now   - peak of the last 3 s   | threshold   Ctrl-C quits");
	}
	fputs(CLEAR_BELOW, stdout);
	fflush(stdout);
}
