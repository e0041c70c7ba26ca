/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* An ALSA capture device, opened in the best form that it offers. */
#ifndef KWSD_PCM_H
#define KWSD_PCM_H

#include "source/device.h"
#include "source/route.h"

/* A read fails with ETIME if the device has sent nothing for this long. */
#define PCM_STALL_SECONDS 2

extern const struct device_kind pcm_kind;

/* Call once, before any thread starts: it changes the environment. */
void pcm_prepare_environment(void);

/*
 * Open and start the PCM that @form names, and fill in the rest of @form. With device = auto the
 * name may change. The error is EINVAL if the device cannot meet @config.
 */
void *pcm_open(const struct route *route, const struct kws_audio_config *config,
	       struct device_form *form, struct kws_error *error);

#endif
