// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/framing.h"

#include <string.h>

#include "util/error.h"

/* Parsed JSON can be fifty times its text, so a longer line is never kept parsed. */
#define SHORT_LINE 512

struct framing {
	/* The line and the data, as far as they have come. The line's length is 0 until it ends. */
	char *text;
	size_t used, room, line_length;
	/* It outlives its event, since the chunks of a stream mostly repeat one line. */
	json_t *header;
	size_t header_length;
	size_t data_length, payload_left;
};

struct framing *framing_new(struct kws_error *error)
{
	return kws_alloc(1, sizeof(struct framing), error);
}

void framing_free(struct framing *framing)
{
	if (!framing)
		return;
	json_decref(framing->header);
	free(framing->text);
	free(framing);
}

static int append(struct framing *framing, const uint8_t *input, size_t size,
		  struct kws_error *error)
{
	if (framing->used + size > framing->room) {
		size_t room = MAX(framing->used + size, 2 * framing->room);
		char *text = realloc(framing->text, room);

		if (!text)
			return kws_fail(error, ENOMEM, "%m");
		framing->text = text;
		framing->room = room;
	}
	memcpy(framing->text + framing->used, input, size);
	framing->used += size;
	return 0;
}

static json_t *parse_object(const char *text, size_t size, const char *what,
			    struct kws_error *error)
{
	json_error_t why;
	json_t *value = json_loadb(text, size, 0, &why);

	if (json_is_object(value))
		return value;
	kws_error_set(error, EBADMSG, "the %s is not a JSON object: %s", what,
		      value ? "it is an array" : why.text);
	json_decref(value);
	return NULL;
}

static int read_length(const json_t *header, const char *key, json_int_t limit, size_t *length,
		       struct kws_error *error)
{
	const json_t *value = json_object_get(header, key);

	if (value && !json_is_null(value) &&
	    (!json_is_integer(value) || json_integer_value(value) < 0))
		return kws_fail(error, EBADMSG, "%s is not a number of bytes", key);
	if (json_integer_value(value) > limit)
		return kws_fail(error, EMSGSIZE, "%s is over the limit of %lld bytes", key, limit);
	*length = json_integer_value(value);
	return 0;
}

static int read_line(struct framing *framing, struct kws_error *error)
{
	const json_t *data;
	int r;

	if (!framing->header)
		framing->header =
			parse_object(framing->text, framing->line_length, "header", error);
	framing->header_length = framing->line_length;
	if (!framing->header)
		return -EBADMSG;
	if (!json_is_string(json_object_get(framing->header, "type")))
		return kws_fail(error, EBADMSG, "the header has no type");
	data = json_object_get(framing->header, "data");
	if (data && !json_is_object(data) && !json_is_null(data))
		return kws_fail(error, EBADMSG, "the header's data is not an object");

	r = read_length(framing->header, "data_length", FRAMING_MAX_JSON, &framing->data_length,
			error);
	return r     ?:
		       read_length(framing->header, "payload_length", FRAMING_MAX_PAYLOAD,
				   &framing->payload_left, error);
}

static int finish_event(struct framing *framing, struct piece *piece, struct kws_error *error)
{
	int r = framing->header ? 0 : read_line(framing, error);
	json_t *in_header;

	if (r < 0)
		return r;
	piece->data = framing->data_length ? parse_object(framing->text + framing->line_length,
							  framing->data_length, "data", error) :
					     json_object();
	if (!piece->data)
		return framing->data_length ? -EBADMSG : kws_fail(error, ENOMEM, "%m");
	in_header = json_object_get(framing->header, "data");
	json_object_update_missing(piece->data, in_header);
	piece->type = json_incref(json_object_get(framing->header, "type"));

	if (framing->line_length > SHORT_LINE)
		json_decref(TAKE(framing->header));
	framing->used = framing->line_length = 0;
	return 0;
}

static ssize_t take_line(struct framing *framing, const uint8_t *input, size_t size,
			 struct kws_error *error)
{
	const uint8_t *end = memchr(input, '\n', size);
	int r;

	size = end ? (size_t)(end + 1 - input) : size;
	if (framing->used + size > FRAMING_MAX_JSON)
		return kws_fail(error, EMSGSIZE, "the header is over the limit of %d bytes",
				FRAMING_MAX_JSON);
	if (framing->header &&
	    (size != framing->header_length || memcmp(framing->text, input, size) != 0))
		json_decref(TAKE(framing->header));
	r = append(framing, input, size, error);
	if (r == 0 && end) {
		framing->line_length = framing->used;
		r = read_line(framing, error);
		if (framing->line_length > SHORT_LINE)
			json_decref(TAKE(framing->header));
	}
	return r ?: (ssize_t)size;
}

ssize_t framing_take(struct framing *framing, const uint8_t *input, size_t size,
		     struct piece *piece, struct kws_error *error)
{
	ssize_t taken = 0;
	size_t missing;
	int r;

	*piece = (struct piece){};
	if (framing_is_in_payload(framing)) {
		piece->payload = input;
		piece->payload_size = MIN(size, framing->payload_left);
		framing->payload_left -= piece->payload_size;
		return piece->payload_size;
	}

	if (!framing->line_length)
		taken = take_line(framing, input, size, error);
	if (taken < 0 || !framing->line_length)
		return taken;

	missing = framing->line_length + framing->data_length - framing->used;
	size = MIN(size - taken, missing);
	r = append(framing, input + taken, size, error);
	if (r == 0 && size == missing)
		r = finish_event(framing, piece, error);
	return r ?: taken + (ssize_t)size;
}

void piece_release(struct piece *piece)
{
	json_decref(piece->type);
	json_decref(piece->data);
}

bool framing_is_between_events(const struct framing *framing)
{
	return !framing->used && !framing->payload_left;
}

bool framing_is_in_payload(const struct framing *framing)
{
	return !framing->used && framing->payload_left;
}

/* The data follows the line, since Python's client reads no line of more than 64 KiB. */
char *framing_write(const char *type, json_t *data)
{
	CLEANUP(free) char *text = json_dumps(data, JSON_COMPACT);
	char *event;

	json_decref(data);
	if (!text || asprintf(&event, "{\"type\":\"%s\",\"data_length\":%zu}\n%s", type,
			      strlen(text), text) < 0)
		return NULL;
	return event;
}
