/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Something that yields raw frames: an ALSA PCM, or a file or FIFO. Any call on a device may block
 * for ever, so only a reader's thread makes them.
 */
#ifndef KWSD_DEVICE_H
#define KWSD_DEVICE_H

#include "runtime/config.h"

struct device_form {
	char name[KWS_DEVICE_SIZE];
	enum kws_sample_format format;
	unsigned int rate, channels;
	size_t capacity; /* the most frames that one read gives: a tenth of a second at most */
	bool has_clock;	 /* false for a file or FIFO, which keeps any pace */
	bool ended;	 /* it is a FIFO that has no writer yet */
};

enum device_result {
	DEVICE_NOTHING,
	DEVICE_AUDIO,
	DEVICE_OVERRUN, /* audio was lost, and the device has been started again */
	DEVICE_END,	/* a file or FIFO has run dry; more may come */
};

struct device_audio {
	void *frames; /* the caller's, with room for the form's capacity */
	size_t count;
	uint64_t time; /* when the last frame was captured */
};

/* @device is what the kind's own constructor returned. */
struct device_kind {
	/* Return when a read is due, or when the descriptor @stop is readable. */
	void (*wait)(void *device, int stop);
	/* Returns an enum device_result, or a negative errno after which the device is useless. */
	int (*read)(void *device, struct device_audio *audio, struct kws_error *error);
	void (*close)(void *device);
};

#endif
