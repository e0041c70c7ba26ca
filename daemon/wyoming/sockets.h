/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The listening sockets: those of a URI, or else those that systemd passes, or else the default. */
#ifndef WYOMING_SOCKETS_H
#define WYOMING_SOCKETS_H

#include "kws.h"
#include "util/macros.h"

/* The protocol has no authentication, so only this machine is served until the user chooses. */
#define DEFAULT_URI "tcp://127.0.0.1:10400"
#define MAX_SOCKETS 16

/* Starts as zeros. */
struct sockets {
	int fds[MAX_SOCKETS];
	size_t count;
	const char *path; /* of a socket that was made here, and is removed again */
};

/* @uri may be NULL, and must outlive @sockets. */
int sockets_open(struct sockets *sockets, const char *uri, struct kws_error *error);
void sockets_close(struct sockets *sockets);

void sockets_log(const struct sockets *sockets);
/* The TCP port that other machines can reach, or 0. *@ipv6 says whether that is over IPv6. */
unsigned int sockets_get_public_port(const struct sockets *sockets, bool *ipv6);

#endif
