/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Live sound at 16 kHz: what kwsd hears, which may hold the only microphone, or else ALSA's. */
#ifndef KWSCTL_TEACH_MICROPHONE_H
#define KWSCTL_TEACH_MICROPHONE_H

#include "kws.h"
#include "util/macros.h"

struct microphone;

/* Takes the values of --bus and --device, or NULL. With neither, kwsd is asked first. */
struct microphone *microphone_open(const char *bus, const char *device, struct kws_error *error);
void microphone_free(struct microphone *microphone);
DEFINE_CLEANUP(struct microphone *, microphone_free)

/* Waits for all @count samples. */
int microphone_read(struct microphone *microphone, int16_t *samples, size_t count,
		    struct kws_error *error);

#endif
