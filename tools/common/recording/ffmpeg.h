/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The ffmpeg program, turning any recording into WAV on a pipe. It is run rather than linked, so
 * that only those who read such recordings need it.
 */
#ifndef TOOL_RECORDING_FFMPEG_H
#define TOOL_RECORDING_FFMPEG_H

#include "common/recording/input.h"

struct ffmpeg;

struct ffmpeg *ffmpeg_start(const struct input *input, struct kws_error *error);
void ffmpeg_free(struct ffmpeg *ffmpeg);

/* The WAV. The decoder owns the descriptor. */
int ffmpeg_get_fd(const struct ffmpeg *ffmpeg);

/* Wait for the end. Fails unless the @seconds that came were the whole recording. */
int ffmpeg_finish(struct ffmpeg *ffmpeg, double seconds, struct kws_error *error);
/* Known once it has finished. */
bool ffmpeg_read_mp3(const struct ffmpeg *self);

#endif
