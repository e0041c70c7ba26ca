/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Recordings in files and pipes, read a piece at a time in constant memory. Either all of one is
 * read, or what could be read is followed by an error.
 */
#ifndef TOOL_RECORDING_H
#define TOOL_RECORDING_H

#include "common/recording/headerless.h"

struct recording;

struct recording_info {
	unsigned int rate, channels;
	int64_t length; /* in frames, for showing progress; 0 if unknown */
};

/* @path may be "-" for standard input. Errors here and below do not name it. */
struct recording *recording_open(const char *path, const struct headerless *pcm,
				 struct recording_info *info, struct kws_error *error);
void recording_free(struct recording *recording);
DEFINE_CLEANUP(struct recording *, recording_free)

/* Read up to @count interleaved frames, full scale being 1. Returns how many, and 0 at the end. */
int recording_read(struct recording *recording, float *frames, int count, struct kws_error *error);

#endif
