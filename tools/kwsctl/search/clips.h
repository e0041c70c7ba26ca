/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sound of each hit: cut from the recent audio of its recording, and saved in a folder. */
#ifndef KWSCTL_SEARCH_CLIPS_H
#define KWSCTL_SEARCH_CLIPS_H

#include "hit.h"

/* The latest audio of one recording. Release it with free(). */
struct cutter;

struct cutter *cutter_new(unsigned int channels, struct kws_error *error);
void cutter_add(struct cutter *cutter, const int16_t *frames, size_t count);
/* Whether all the audio that follows @hit in its clip has been added. */
bool cutter_is_ready(const struct cutter *cutter, const struct hit *hit);
/* Give @hit a clip of what audio there is. */
int cutter_cut(const struct cutter *cutter, struct hit *hit, struct kws_error *error);

/* Make the folder, unless it is there. */
int clips_prepare(const char *folder, struct kws_error *error);
/* Save the clip of a hit in recording @number, and add the field "clip". */
int clips_save(const char *folder, size_t number, struct hit *hit, struct kws_error *error);

#endif
