/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding an APU that is ready, and hearing when that may have changed. */
#ifndef KWSD_APU_DEVICE_H
#define KWSD_APU_DEVICE_H

#include <systemd/sd-event.h>

#include "kws.h"

#define APU_PATH_SIZE 32

/* Returns a descriptor, or a negative errno if the APU at @path will not do. */
typedef int (*apu_open_fn)(const char *path, void *userdata, struct kws_error *error);

/*
 * Call @try_open on each APU until one will do, and return its descriptor and its @path. The error
 * is ENODEV if there is no APU at all, and otherwise says what is wrong with one.
 */
int apu_try_each(apu_open_fn try_open, void *userdata, char path[APU_PATH_SIZE],
		 struct kws_error *error);

enum apu_news {
	APU_ARRIVED, /* a device appeared, or got its firmware */
	APU_RECOVERED,
	APU_FAILED, /* a device died or went away */
};

/* @reason is for APU_FAILED. The callback must not free the watch. */
typedef void (*apu_news_fn)(enum apu_news news, const char *path, const char *reason,
			    void *userdata);

/* Follows udev for devices, and the driver's netlink family for their health. */
struct apu_watch;

struct apu_watch *apu_watch_new(sd_event *loop, apu_news_fn on_news, void *userdata,
				struct kws_error *error);
void apu_watch_free(struct apu_watch *watch);

#endif
