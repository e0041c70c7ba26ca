// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/output.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/text.h"

int report(const char *format, ...)
{
	char message[2048], line[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	fprintf(stderr, "%s: %s\n", program_invocation_short_name,
		kws_text_escape(line, sizeof(line), message));
	return EXIT_FAILURE;
}

int report_error(const struct kws_error *error)
{
	return report("%s", error->message);
}

void print_json(json_t *object)
{
	if (!object)
		exit(report("cannot make a JSON object"));

	/* Enough digits for a sample's time after years, and too few to show binary fractions. */
	json_dumpf(object, stdout, JSON_REAL_PRECISION(15));
	json_decref(object);
	if (putchar('\n') == EOF || fflush(stdout))
		exit(report("standard output: %m"));
}

json_t *json_text(const char *text)
{
	char escaped[4 * PATH_MAX];

	return json_string(text) ?: json_string(kws_text_escape(escaped, sizeof(escaped), text));
}

static void add_meaning(json_t *fields, const struct kws_event *event)
{
	json_t *slots = json_object();

	for (unsigned int i = 0; i < event->slot_count; i++) {
		const struct kws_slot *slot = &event->slots[i];

		if (slot->type == KWS_SLOT_TEXT)
			json_object_set_new(slots, slot->name, json_string(slot->text));
		else
			json_object_set_new(slots, slot->name,
					    json_loads(slot->text, JSON_DECODE_ANY, NULL));
	}
	json_object_set_new(fields, "intent",
			    event->intent ? json_string(event->intent) : json_null());
	json_object_set_new(fields, "slots", slots);
}

json_t *json_event(const struct kws_event *event, const char *path)
{
	json_t *level =
		isnan(event->level) ? json_null() : json_real(round(event->level * 10) / 10);
	json_t *fields = json_pack(
		"{ss sf sf sI so ss so so sf si}", "keyword", event->keyword, "confidence",
		event->confidence, "time", (double)event->sample / KWS_SAMPLE_RATE, "sample",
		(json_int_t)event->sample, "level", level, "backend",
		kws_backend_get_name(event->backend), "file", path ? json_text(path) : json_null(),
		"model", json_text(event->model), "start", (double)event->start / KWS_SAMPLE_RATE,
		"channel", event->channel);

	if (fields && event->sentences)
		add_meaning(fields, event);
	return fields;
}

char *format_clock(char text[CLOCK_SIZE], uint64_t sample)
{
	const unsigned long long tenths = (sample * 10 + KWS_SAMPLE_RATE / 2) / KWS_SAMPLE_RATE;

	snprintf(text, CLOCK_SIZE, "%llu:%02llu:%02llu.%llu", tenths / 36000, tenths / 600 % 60,
		 tenths / 10 % 60, tenths % 10);
	return text;
}

char *slot_to_text(const json_t *value)
{
	if (json_is_string(value))
		return strdup(json_string_value(value));
	return json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(14));
}

void print_slots(const json_t *event, char separator)
{
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(event, "slots"), name, value) {
		CLEANUP(free) char *text = slot_to_text(value);
		char escaped[1024];

		printf("%c%s=", separator, kws_text_escape(escaped, sizeof(escaped), name));
		fputs(kws_text_escape(escaped, sizeof(escaped), text ?: ""), stdout);
	}
}
