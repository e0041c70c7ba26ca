/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The samples of a WAV, to their real end. Its header's length may be a placeholder, since a
 * recorder on a pipe cannot know it, or stale, since a recorder died before it was written again.
 */
#ifndef TOOL_RECORDING_WAV_H
#define TOOL_RECORDING_WAV_H

#include <sndfile.h>

#include "kws.h"

struct wav;

/* @header, which was opened on @fd and not read from, stays the caller's, as @fd does. */
struct wav *wav_new(SNDFILE *header, const SF_INFO *info, int fd, struct kws_error *error);
void wav_free(struct wav *wav);

/* Returns how many frames, and 0 at the end. */
int wav_read(struct wav *wav, float *frames, int count);
/* After the end: fails unless the @seconds that came were the whole recording. */
int wav_finish(const struct wav *wav, double seconds, struct kws_error *error);

#endif
