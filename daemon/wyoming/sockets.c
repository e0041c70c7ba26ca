// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/sockets.h"

#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#include "daemon/kwsd/log.h"
#include "util/error.h"

#define TCP_SCHEME "tcp://"
#define UNIX_SCHEME "unix://"

union address {
	struct sockaddr any;
	struct sockaddr_in ipv4;
	struct sockaddr_in6 ipv6;
	struct sockaddr_un local;
};

DEFINE_CLEANUP(struct addrinfo *, freeaddrinfo)

static int listen_on(struct sockets *sockets, const struct sockaddr *address, socklen_t size)
{
	int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(fd, address, size) < 0 || listen(fd, SOMAXCONN) < 0) {
		int r = -errno;

		close_at(&fd);
		return r;
	}
	sockets->fds[sockets->count++] = fd;
	return 0;
}

/* A name such as localhost has several addresses, and the machine may lack some of them. */
static int listen_on_all(struct sockets *sockets, const struct addrinfo *list,
			 struct kws_error *error)
{
	int r = -EADDRNOTAVAIL;

	for (const struct addrinfo *at = list; at && sockets->count < MAX_SOCKETS;
	     at = at->ai_next) {
		r = listen_on(sockets, at->ai_addr, at->ai_addrlen);
		if (r < 0 && r != -EADDRNOTAVAIL && r != -EAFNOSUPPORT)
			return kws_fail(error, -r, "%m");
	}
	return sockets->count ? 0 : kws_fail(error, -r, "%m");
}

static int open_tcp(struct sockets *sockets, const char *rest, struct kws_error *error)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	CLEANUP(freeaddrinfo) struct addrinfo *list = NULL;
	char host[256], port[6];
	int end = 0, r;

	if ((sscanf(rest, "[%255[^]]]:%5[0-9]%n", host, port, &end) < 2 &&
	     sscanf(rest, "%255[^:/]:%5[0-9]%n", host, port, &end) < 2) ||
	    rest[end + (rest[end] == '/')] || strtol(port, NULL, 10) > UINT16_MAX)
		return kws_fail(error, EINVAL, "give a host and a port, as in " DEFAULT_URI);
	r = getaddrinfo(host, port, &hints, &list);
	if (r)
		return kws_fail(error, EINVAL, "%s", gai_strerror(r));
	return listen_on_all(sockets, list, error);
}

/* Whether this is the socket of a server that has died. */
static bool is_stale(const union address *address)
{
	CLEANUP(close) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct stat status;

	return lstat(address->local.sun_path, &status) == 0 && S_ISSOCK(status.st_mode) &&
	       connect(fd, &address->any, sizeof(address->local)) < 0 && errno == ECONNREFUSED;
}

static int open_unix(struct sockets *sockets, const char *path, struct kws_error *error)
{
	union address address = { .local.sun_family = AF_UNIX };
	int r;

	if (!*path || !memccpy(address.local.sun_path, path, '\0', sizeof(address.local.sun_path)))
		return kws_fail(error, EINVAL, "give a path of 1 to %zu bytes",
				sizeof(address.local.sun_path) - 1);
	if (is_stale(&address))
		unlink(path);
	r = listen_on(sockets, &address.any, sizeof(address.local));
	if (r < 0)
		return kws_fail(error, -r, "%m");
	sockets->path = path;
	return 0;
}

static int adopt(struct sockets *sockets, int count, struct kws_error *error)
{
	for (int fd = SD_LISTEN_FDS_START; fd < SD_LISTEN_FDS_START + count; fd++) {
		if (count > MAX_SOCKETS || sd_is_socket(fd, AF_UNSPEC, SOCK_STREAM, true) <= 0 ||
		    fcntl(fd, F_SETFL, O_NONBLOCK) < 0)
			return kws_fail(
				error, EINVAL,
				"the socket unit needs Accept=no, and 1 to %d of ListenStream=",
				MAX_SOCKETS);
		sockets->fds[sockets->count++] = fd;
	}
	return 0;
}

int sockets_open(struct sockets *sockets, const char *uri, struct kws_error *error)
{
	int passed = sd_listen_fds(true), r;

	if (!uri && passed > 0)
		return adopt(sockets, passed, error);

	uri = uri ?: DEFAULT_URI;
	if (strncmp(uri, TCP_SCHEME, strlen(TCP_SCHEME)) == 0)
		r = open_tcp(sockets, uri + strlen(TCP_SCHEME), error);
	else if (strncmp(uri, UNIX_SCHEME, strlen(UNIX_SCHEME)) == 0)
		r = open_unix(sockets, uri + strlen(UNIX_SCHEME), error);
	else
		r = kws_fail(error, EINVAL, "not " TCP_SCHEME "HOST:PORT or " UNIX_SCHEME "PATH");
	if (r < 0)
		kws_error_prefix(error, "%s", uri);
	return r;
}

void sockets_close(struct sockets *sockets)
{
	if (sockets->path)
		unlink(sockets->path);
	while (sockets->count)
		close(sockets->fds[--sockets->count]);
}

static union address address_of(int fd)
{
	union address address = { .local = {} };

	getsockname(fd, &address.any, &(socklen_t){ sizeof(address) });
	return address;
}

static bool is_public(const union address *address)
{
	if (address->any.sa_family == AF_INET)
		return ntohl(address->ipv4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET;
	return address->any.sa_family == AF_INET6 &&
	       !IN6_IS_ADDR_LOOPBACK(&address->ipv6.sin6_addr);
}

void sockets_log(const struct sockets *sockets)
{
	for (size_t i = 0; i < sockets->count; i++) {
		union address address = address_of(sockets->fds[i]);
		bool ipv6 = address.any.sa_family == AF_INET6;
		char host[NI_MAXHOST], port[NI_MAXSERV];

		if (address.any.sa_family == AF_UNIX)
			log_message(LOG_INFO, "listening on " UNIX_SCHEME "%.*s",
				    (int)sizeof(address.local.sun_path), address.local.sun_path);
		else if (!getnameinfo(&address.any, sizeof(address), host, sizeof(host), port,
				      sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV))
			log_message(LOG_INFO, "listening on " TCP_SCHEME "%s%s%s:%s%s",
				    ipv6 ? "[" : "", host, ipv6 ? "]" : "", port,
				    is_public(&address) ? ", for anyone who can reach it" : "");
	}
}

unsigned int sockets_get_public_port(const struct sockets *sockets, bool *ipv6)
{
	for (size_t i = 0; i < sockets->count; i++) {
		union address address = address_of(sockets->fds[i]);

		*ipv6 = address.any.sa_family == AF_INET6;
		if (is_public(&address))
			return ntohs(*ipv6 ? address.ipv6.sin6_port : address.ipv4.sin_port);
	}
	return 0;
}
