/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One client's socket: its turns at the CPU, its time limits, and its end. Nothing here blocks. */
#ifndef WYOMING_CONNECTION_H
#define WYOMING_CONNECTION_H

#include "daemon/wyoming/service.h"

struct connection;

/* It takes @fd, even if it fails, and keeps it in @epoll with @tag as the event's pointer. */
struct connection *connection_new(const struct service *service, int fd, int epoll, void *tag,
				  struct kws_error *error);
void connection_free(struct connection *connection);

/* Send @error, and end the connection soon. */
void connection_fail(struct connection *connection, const struct kws_error *error);

/* Take a turn, when the socket is ready. These two return false once it is to be freed. */
bool connection_dispatch(struct connection *connection, uint32_t events);
/* Call this about once a second. */
bool connection_check_time(struct connection *connection, uint64_t now);
/* Call after the runtime's dispatch, which may have given it events or ended its wait. */
void connection_take_answers(struct connection *connection);
/* Let go of the service's earlier catalog. Call connection_take_answers() afterwards. */
void connection_reload(struct connection *connection);

#endif
