// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "picture.h"

#include <math.h>

#include "account.h"
#include "common/markup.h"
#include "sounds.h"
#include "spectrogram.h"
#include "util/error.h"
#include "util/file.h"

/* In pixels. A frame is wide enough for the name of a sound in every second line. */
#define LEAST_FRAME_WIDTH 9.0
#define LEAST_PLOT_WIDTH 760.0
#define LEFT 60
#define RIGHT 36
#define SPECTROGRAM_TOP 34
#define SPECTROGRAM_HEIGHT 140
#define SOUNDS_HEIGHT 38
#define FIRST_CHART (SPECTROGRAM_TOP + SPECTROGRAM_HEIGHT + SOUNDS_HEIGHT + 8)
#define TITLE_HEIGHT 28
#define CHART_HEIGHT 90
#define WORDS_HEIGHT 28
#define PANEL_HEIGHT (TITLE_HEIGHT + CHART_HEIGHT + WORDS_HEIGHT)

#define FIRED "#1a7f37"
#define MISSED "#b35900"

struct canvas {
	FILE *out;
	const struct study *study;
	double width; /* of the plots */
};

static double get_x(const struct canvas *canvas, int64_t position)
{
	return LEFT + canvas->width * MIN((double)position / canvas->study->count, 1);
}

static void put_label(const struct canvas *canvas, double x, double y, const char *anchor,
		      const char *text)
{
	fprintf(canvas->out, "<text x='%.1f' y='%.1f' text-anchor='%s'>", x, y, anchor);
	markup_put_text(canvas->out, text);
	fputs("</text>\n", canvas->out);
}

static void put_box(const struct canvas *canvas, int64_t start, int64_t end, double top,
		    double height, const char *fill)
{
	fprintf(canvas->out,
		"<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s' stroke='#fff'/>\n",
		get_x(canvas, start), top, get_x(canvas, end) - get_x(canvas, start), height, fill);
}

static void draw_times(const struct canvas *canvas)
{
	const struct study *study = canvas->study;
	const uint64_t step = KWS_SAMPLE_RATE / 2;

	for (uint64_t at = roundup(study->offset, step) - study->offset; at <= study->count;
	     at += step) {
		char text[32];

		snprintf(text, sizeof(text), "%.1f s", study_get_seconds(study, at));
		put_label(canvas, get_x(canvas, at), SPECTROGRAM_TOP - 10, "middle", text);
		fprintf(canvas->out, "<path d='M%.1f %dv-6' stroke='#555'/>\n", get_x(canvas, at),
			SPECTROGRAM_TOP);
	}
}

static int draw_spectrogram(const struct canvas *canvas, struct kws_error *error)
{
	size_t size;
	CLEANUP(free)
	void *png = spectrogram_new(canvas->study->samples, canvas->study->count, &size, error);

	if (!png)
		return -ENOMEM;
	fprintf(canvas->out,
		"<image x='%d' y='%d' width='%.1f' height='%d' preserveAspectRatio='none' xlink:href='",
		LEFT, SPECTROGRAM_TOP, canvas->width, SPECTROGRAM_HEIGHT);
	markup_put_data(canvas->out, "image/png", png, size);
	fprintf(canvas->out, "'/>\n<path d='M%d %dh%.1fv%dH%dz' fill='none' stroke='#999'/>\n",
		LEFT, SPECTROGRAM_TOP, canvas->width, SPECTROGRAM_HEIGHT, LEFT);
	put_label(canvas, LEFT - 6, SPECTROGRAM_TOP + 11, "end", "high");
	put_label(canvas, LEFT - 6, SPECTROGRAM_TOP + SPECTROGRAM_HEIGHT - 2, "end", "low");
	return 0;
}

static void draw_sounds(const struct canvas *canvas)
{
	const double top = SPECTROGRAM_TOP + SPECTROGRAM_HEIGHT + 4;
	struct sound sound = { 0 };

	put_label(canvas, LEFT - 6, top + 21, "end", "sounds");
	while (sounds_next(canvas->study, &sound))
		put_box(canvas, sound.first * FRAME_SAMPLES, sound.end * FRAME_SAMPLES, top,
			SOUNDS_HEIGHT - 4, "#dde7f5");
	sound = (struct sound){ 0 };
	for (int i = 0; sounds_next(canvas->study, &sound); i++)
		put_label(canvas, get_x(canvas, (sound.first + sound.end) * FRAME_SAMPLES / 2),
			  top + 14 + i % 2 * 15, "middle", kws_symbol_get_name(sound.symbol));
}

static double get_y(double top, double confidence)
{
	return top + CHART_HEIGHT * (1 - confidence);
}

static int draw_match(const struct canvas *canvas, const struct match *match, double top,
		      struct kws_error *error)
{
	static const char *const fills[] = { "#ffc9c9", "#ffe8a3", "#c3ecca" };
	const double x = get_x(canvas, match->end), y = get_y(top, match->confidence);
	struct alignment alignment = { 0 };
	char text[16];

	if (match->subject->keyword->phrase &&
	    sounds_align(canvas->study, match, &alignment, error) < 0)
		return -ENOMEM;
	for (unsigned int i = 0; i < alignment.count; i++) {
		const struct aligned_word *word = &alignment.words[i];

		put_box(canvas, word->first * FRAME_SAMPLES, word->end * FRAME_SAMPLES,
			top + CHART_HEIGHT + 4, 20, fills[word->clarity]);
		put_label(canvas, get_x(canvas, (word->first + word->end) * FRAME_SAMPLES / 2),
			  top + CHART_HEIGHT + 18, "middle", word->text);
	}
	fprintf(canvas->out, "<circle cx='%.1f' cy='%.1f' r='5' fill='%s'/>\n", x, y,
		match->fires ? FIRED : MISSED);
	snprintf(text, sizeof(text), "%.2f", match->confidence);
	put_label(canvas, x + 7, y - 8, "start", text);
	return 0;
}

static void draw_chart(const struct canvas *canvas, const struct subject *subject, double top)
{
	const double threshold = get_y(top, subject->threshold);
	/* A match may be decided just after the sound. */
	const size_t last = MAX((int64_t)canvas->study->count, subject->best.end);
	char text[16];

	put_box(canvas, 0, canvas->study->count, top, CHART_HEIGHT, "#f4f4f4");
	fputs("<polyline fill='none' stroke='#1f5fbf' stroke-width='1.5' points='", canvas->out);
	for (size_t frame = 0; frame < STUDY_FRAMES && frame * FRAME_SAMPLES <= last; frame++) {
		if (!isnan(subject->trace[frame]))
			fprintf(canvas->out, "%.1f,%.1f ", get_x(canvas, frame * FRAME_SAMPLES),
				get_y(top, subject->trace[frame]));
	}
	fprintf(canvas->out,
		"'/>\n<path d='M%d %.1fh%.1f' stroke='#555' stroke-dasharray='5 4'/>\n", LEFT,
		threshold, canvas->width);
	snprintf(text, sizeof(text), "%.2f", subject->threshold);
	put_label(canvas, LEFT - 6, threshold + 4, "end", text);
}

static int draw_subject(const struct canvas *canvas, const struct subject *subject, double top,
			struct kws_error *error)
{
	const struct matches *verdicts = &canvas->study->verdicts;
	int r = 0;

	fprintf(canvas->out, "<text x='%d' y='%.1f' font-size='14' fill='%s'>\"", LEFT,
		top + TITLE_HEIGHT - 8, subject->has_fired ? FIRED : MISSED);
	markup_put_text(canvas->out, subject->keyword->name);
	fprintf(canvas->out, "\"%s %s</text>\n", get_qualifier(subject),
		subject->has_fired ? "fired" : "did not fire");
	top += TITLE_HEIGHT;
	draw_chart(canvas, subject, top);
	for (size_t i = 0; i < verdicts->count && r == 0; i++) {
		if (verdicts->all[i].subject == subject && verdicts->all[i].fires)
			r = draw_match(canvas, &verdicts->all[i], top, error);
	}
	if (!subject->has_fired && subject->best.subject)
		r = draw_match(canvas, &subject->best, top, error);
	return r;
}

static int draw(const struct canvas *canvas, struct kws_error *error)
{
	const struct study *study = canvas->study;
	double top = FIRST_CHART, height = FIRST_CHART + 26;
	int r;

	for (unsigned int i = 0; i < study->subject_count; i++)
		height += PANEL_HEIGHT * is_worth_showing(study, &study->subjects[i]);
	fprintf(canvas->out,
		"<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink'\n"
		" width='%.0f' height='%.0f' font-family='sans-serif' font-size='11' fill='#222'>\n"
		"<rect width='100%%' height='100%%' fill='#fff'/>\n",
		LEFT + canvas->width + RIGHT, height);
	draw_times(canvas);
	r = draw_spectrogram(canvas, error);
	draw_sounds(canvas);
	for (unsigned int i = 0; i < study->subject_count && r == 0; i++) {
		if (!is_worth_showing(study, &study->subjects[i]))
			continue;
		r = draw_subject(canvas, &study->subjects[i], top, error);
		top += PANEL_HEIGHT;
	}
	put_label(canvas, LEFT, top + 16, "start",
		  "Line: confidence.  Dashes: threshold.  Dot: after rivals and the confirmer.  "
		  "Words: green clear, yellow unclear, red missing.");
	fputs("</svg>\n", canvas->out);
	return r;
}

int save_picture(const struct study *study, const char *path, struct kws_error *error)
{
	CLEANUP(free) char *text = NULL;
	size_t size = 0;
	const struct canvas canvas = {
		.out = open_memstream(&text, &size),
		.study = study,
		.width = MAX(LEAST_FRAME_WIDTH * study->frame_count, LEAST_PLOT_WIDTH),
	};
	int r;

	if (!canvas.out)
		return kws_fail(error, errno, "%s: %m", path);
	r = draw(&canvas, error);
	if (fclose(canvas.out))
		return kws_fail(error, errno, "%s: %m", path);
	return r < 0 ? r : kws_file_write(path, text, size, error);
}
