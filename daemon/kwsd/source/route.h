/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Where the name of an ALSA PCM leads, found from ALSA's configuration without opening it. */
#ifndef KWSD_ROUTE_H
#define KWSD_ROUTE_H

#include <alsa/asoundlib.h>

#include "runtime/config.h"

enum route_end {
	ROUTE_OTHER, /* a card, or a plugin that kwsd knows nothing of */
	ROUTE_SERVER,
	ROUTE_FILE,
};

struct route {
	snd_config_t *top; /* ALSA's configuration, as it is now */
	enum route_end end;

	/* ROUTE_SERVER: whether it asks for one source, and not for the server's default. */
	bool names_source;

	/* ROUTE_FILE: the file, and what a plug says of its form, as in struct kws_audio_config. */
	char path[PATH_MAX];
	unsigned int rate, channels;
	int format;
};

/*
 * Fails with EINVAL if @device is not defined, whether or not its card is there. Loading the
 * configuration may block, since PulseAudio's part of it asks the server. Clear @route in any case.
 */
int route_find(struct route *route, const char *device, struct kws_error *error);
void route_clear(struct route *route);

#endif
