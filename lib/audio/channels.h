/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The rule for the roles of channels, which are counted from 1. */
#ifndef KWS_AUDIO_CHANNELS_H
#define KWS_AUDIO_CHANNELS_H

#include "kws.h"

/* Whether audio of @count channels can be heard on @channel, with @reference. 0 names none. */
int kws_check_channels(unsigned int count, unsigned int channel, unsigned int reference,
		       struct kws_error *error);

#endif
