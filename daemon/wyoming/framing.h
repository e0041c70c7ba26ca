/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Wyoming's framing. An event is a line of JSON, then `data_length` bytes of more JSON, then
 * `payload_length` bytes of anything. Input may be cut anywhere, and a payload is never held.
 */
#ifndef WYOMING_FRAMING_H
#define WYOMING_FRAMING_H

#include <jansson.h>
#include <sys/types.h>

#include "kws.h"

#define FRAMING_MAX_JSON (64 << 10) /* for the line, and again for the data */
#define FRAMING_MAX_PAYLOAD (16 << 20)

struct framing;

/* An event without its payload, some of the last event's payload, or neither. */
struct piece {
	json_t *type, *data; /* a string and an object, for piece_release() */
	const uint8_t *payload;
	size_t payload_size;
};

struct framing *framing_new(struct kws_error *error);
void framing_free(struct framing *framing);

/* Consume input up to the end of one piece, and return how much. A failure is final. */
ssize_t framing_take(struct framing *framing, const uint8_t *input, size_t size,
		     struct piece *piece, struct kws_error *error);
void piece_release(struct piece *piece);

bool framing_is_between_events(const struct framing *framing);
bool framing_is_in_payload(const struct framing *framing);

/*
 * An event with no payload, for free(). It takes @data. Returns NULL if @data is NULL or memory is
 * short.
 */
char *framing_write(const char *type, json_t *data);

#endif
