/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the tools print: JSON lines, and one-line errors. */
#ifndef TOOL_OUTPUT_H
#define TOOL_OUTPUT_H

#include <jansson.h>

#include "kws.h"
#include "util/macros.h"

/* "PROGRAM: message" on standard error, as one line whatever it holds. Returns EXIT_FAILURE. */
PRINTF(1, 2) int report(const char *format, ...);
int report_error(const struct kws_error *error);

/* Print @object as one line, flush it and release it. */
void print_json(json_t *object);

/* A JSON string from any bytes, such as a path. */
json_t *json_text(const char *text);
/* An event with the fields of kwsctl detect, or NULL without memory. @path may be NULL. */
json_t *json_event(const struct kws_event *event, const char *path);

#define CLOCK_SIZE 32
/* A position in 16 kHz samples, as in "1:02:03.4". Returns @text. */
char *format_clock(char text[CLOCK_SIZE], uint64_t sample);

/* A slot's @value as text, for the caller to free. */
char *slot_to_text(const json_t *value);
/* Print @separator and NAME=VALUE for each slot that the JSON of an @event has. */
void print_slots(const json_t *event, char separator);

#endif
