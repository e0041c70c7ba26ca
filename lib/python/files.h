/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the Python package needs beyond kws.h: recordings, read as kwsctl detect reads them. */
#ifndef KWSD_PYTHON_FILES_H
#define KWSD_PYTHON_FILES_H

#include "kws.h"

#pragma GCC visibility push(default)

struct kwsd_file;

/* A recording that feeds @detector, which is one of @runtime's. */
struct kwsd_file *kwsd_file_new(const struct kws_runtime *runtime, struct kws_detector *detector,
				const char *path, struct kws_error *error);
void kwsd_file_free(struct kwsd_file *file);
/*
 * Feed the detector until it has given an event, or for some seconds of audio. Returns 1 if more
 * may follow. At the end or on an error, the detector's stream is finished.
 */
int kwsd_file_feed(struct kwsd_file *file, struct kws_error *error);

#pragma GCC visibility pop

#endif
