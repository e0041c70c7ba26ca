/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A thread that opens a device, reads it until it fails, and closes it. It is the only one to call
 * alsa-lib, so the event loop goes on whatever a driver, a plugin or a sound server does.
 */
#ifndef KWSD_READER_H
#define KWSD_READER_H

#include "source/device.h"
#include "source/diagnosis.h"

enum news_kind {
	NEWS_OPENED,
	NEWS_AUDIO,
	NEWS_OVERRUN,
	NEWS_END,
	NEWS_FAILED, /* always the last */
};

struct news {
	enum news_kind kind;
	struct device_form form;
	struct device_audio audio;  /* NEWS_AUDIO */
	struct kws_error error;	    /* NEWS_FAILED */
	struct diagnosis diagnosis; /* NEWS_FAILED */
};

struct reader;

/* It starts once every earlier reader of the same device has finished. */
struct reader *reader_new(const struct kws_audio_config *config, struct kws_error *error);
/* This does not wait: the thread closes the device, and frees the rest, when it can. */
void reader_free(struct reader *reader);

/* It polls readable while there is news. */
int reader_get_fd(const struct reader *reader);
/* Whether the device is known to lead to a sound server. */
bool reader_has_server(const struct reader *reader);

/*
 * The news, or NULL if none has come by @deadline. A read that is under way is also waited for, a
 * little. The thread reads no more until reader_go_on(), and the news is valid until then.
 */
const struct news *reader_take_news(struct reader *reader, uint64_t deadline);
void reader_go_on(struct reader *reader);

/* Wait until no thread uses @device, or any device if that is NULL. Returns whether none does. */
bool readers_wait(const char *device, uint64_t deadline);

#endif
