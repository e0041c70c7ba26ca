/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A file or FIFO of raw audio, as a device. */
#ifndef KWSD_FEED_H
#define KWSD_FEED_H

#include "source/device.h"
#include "source/route.h"

extern const struct device_kind feed_kind;

/* Open the file that @route ends in, and fill in all of @form but its name. */
void *feed_open(const struct route *route, const struct kws_audio_config *config,
		struct device_form *form, struct kws_error *error);

#endif
