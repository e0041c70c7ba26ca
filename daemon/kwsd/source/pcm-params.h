/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef KWSD_PCM_PARAMS_H
#define KWSD_PCM_PARAMS_H

#include <alsa/asoundlib.h>

#include "source/device.h"

/* Agree on the format, channels, rate and capacity in @form, and leave @pcm prepared. */
int pcm_negotiate(snd_pcm_t *pcm, const struct kws_audio_config *config, bool is_server,
		  struct device_form *form, struct kws_error *error);

#endif
