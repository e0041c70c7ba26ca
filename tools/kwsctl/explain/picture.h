/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A study as one SVG picture: the spectrogram, the sounds, and a chart for each keyword. */
#ifndef KWSCTL_EXPLAIN_PICTURE_H
#define KWSCTL_EXPLAIN_PICTURE_H

#include "study.h"

int save_picture(const struct study *study, const char *path, struct kws_error *error);

#endif
