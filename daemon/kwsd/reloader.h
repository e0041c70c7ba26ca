/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reload and SIGHUP. The configuration is read as a job, so kwsd listens on meanwhile. */
#ifndef KWSD_RELOADER_H
#define KWSD_RELOADER_H

#include <systemd/sd-bus.h>

#include "spotter.h"

struct reloader;

struct reloader *reloader_new(sd_event *loop, struct spotter *spotter, struct kws_error *error);
void reloader_free(struct reloader *reloader);
DEFINE_CLEANUP(struct reloader *, reloader_free)

int reloader_export(struct reloader *reloader, sd_bus *connection);
/* As Reload, with nobody to answer. */
void reloader_ask(struct reloader *reloader);

#endif
