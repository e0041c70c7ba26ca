/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Headerless PCM: the flags that describe it, shared by the commands that read recordings. */
#ifndef TOOL_RECORDING_HEADERLESS_H
#define TOOL_RECORDING_HEADERLESS_H

#include "common/command.h"
#include "kws.h"

/* Starts as zeros, which stand for a recording with a header. */
struct headerless {
	bool has_format;
	enum kws_sample_format format;
	unsigned int rate, channels;
};

/* For a command's options, which must not use these values themselves. */
/* clang-format off */
#define HEADERLESS_OPTIONS \
	{ "format", required_argument, NULL, 'F' }, \
	{ "rate", required_argument, NULL, 'H' }, \
	{ "channels", required_argument, NULL, 'N' }
/* clang-format on */

#define HEADERLESS_HELP                                                              \
	"\nHeaderless PCM needs all three of these:\n"                               \
	"  --format F             S16_LE, S24_3LE, S24_LE, S32_LE, FLOAT_LE or U8\n" \
	"  --rate HZ              frames a second\n"                                 \
	"  --channels N           samples in a frame\n"

/* As command_next_option(), but HEADERLESS_OPTIONS go into @pcm and are not returned. */
int headerless_next_option(const struct command *command, int argc, char **argv,
			   const struct option *options, struct headerless *pcm);

#endif
