/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Accepts clients, up to the limit, and gives each its turns. */
#ifndef WYOMING_SERVER_H
#define WYOMING_SERVER_H

#include <systemd/sd-event.h>

#include "daemon/wyoming/service.h"
#include "daemon/wyoming/sockets.h"

struct server;

/* @service and @sockets must outlive it. */
struct server *server_new(sd_event *loop, const struct service *service,
			  const struct sockets *sockets, struct kws_error *error);
void server_free(struct server *server);
DEFINE_CLEANUP(struct server *, server_free)

/* The service has a new catalog. Afterwards no client uses the earlier one. */
void server_reload(struct server *server);

#endif
