/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The bytes of a file or pipe, for a decoder to read from their start, and a look at both ends.
 * A pipe cannot be rewound, so a thread relays it through another and keeps what passed last.
 */
#ifndef TOOL_RECORDING_INPUT_H
#define TOOL_RECORDING_INPUT_H

#include <sys/types.h>

#include "kws.h"

/* The messages that all readers of an input share. */
#define HEADERLESS_HINT "headerless PCM needs --format, --rate and --channels"
#define TRUNCATED "truncated or damaged: the audio stops after %.2f s"

struct input;

/* @path may be "-" for standard input. The error does not name it. */
struct input *input_open(const char *path, struct kws_error *error);
void input_free(struct input *input);

/* A regular file or a pipe. The input owns it. */
int input_get_fd(const struct input *input);
bool input_is_file(const struct input *input);
/* Whether the four bytes at @offset, which is at most 28, are @magic. */
bool input_has_magic(const struct input *input, size_t offset, const char magic[4]);

/* Stop reading. Gives the last 64 KiB or all, and fails if the input could not be read. */
int input_finish(struct input *input, const uint8_t **tail, size_t *size, struct kws_error *error);

/* Read until @size bytes have come or @fd ends. Returns how many, or a negative errno. */
ssize_t read_fully(int fd, void *to, size_t size);

#endif
