// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The clients are in an epoll of their own, which is one source of the event loop. sd-event asks
 * the kernel for every ready descriptor before each callback, so its cost for a client would grow
 * with the number of clients.
 */
#include "daemon/wyoming/server.h"

#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

#include "daemon/kwsd/log.h"
#include "daemon/kwsd/loop.h"
#include "util/error.h"
#include "daemon/wyoming/connection.h"

#define BATCH 64
/* Clients beyond the limit that may be reading their refusal. Any more are closed at once. */
#define MAX_REFUSED 64
#define OTHER_DESCRIPTORS 64

struct client {
	LIST_ENTRY(client) link;
	struct connection *connection;
	bool refused;
};

struct server {
	const struct service *service;
	sd_event_source *listeners[MAX_SOCKETS], *ready, *timer, *answers;
	int epoll;
	LIST_HEAD(, client) clients;
	unsigned int served, refused;
	/* Of the confirmer, as they were last logged. */
	enum kws_confirmer_state logged_state;
	uint64_t logged_unscored;
};

static void remove_client(struct server *server, struct client *client)
{
	*(client->refused ? &server->refused : &server->served) -= 1;
	LIST_REMOVE(client, link);
	connection_free(client->connection);
	free(client);
}

static void add_client(struct server *server, int fd)
{
	unsigned int limit = server->service->settings.max_connections;
	bool refused = server->served >= limit;
	struct client *client =
		refused && server->refused >= MAX_REFUSED ? NULL : calloc(1, sizeof(*client));
	struct kws_error error;

	if (!client) {
		close(fd);
		return;
	}
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	client->connection = connection_new(server->service, fd, server->epoll, client, &error);
	if (!client->connection) {
		log_limited(LOG_WARNING, "cannot serve a client: %s", error.message);
		free(client);
		return;
	}

	client->refused = refused;
	*(refused ? &server->refused : &server->served) += 1;
	LIST_INSERT_HEAD(&server->clients, client, link);
	if (refused) {
		kws_error_set(&error, EBUSY, "the limit of %u connections is reached", limit);
		connection_fail(client->connection, &error);
	}
}

static int on_listener(sd_event_source *source, int listener, uint32_t events, void *userdata)
{
	struct server *server = userdata;

	for (int i = 0; i < BATCH; i++) {
		int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

		if (fd >= 0) {
			add_client(server, fd);
			continue;
		}
		/* The client would stay in the backlog, and the loop would spin. */
		if (errno != EAGAIN && errno != ECONNABORTED) {
			log_limited(LOG_WARNING, "cannot accept a client: %m");
			sd_event_source_set_enabled(source, SD_EVENT_OFF);
		}
		break;
	}
	if (!sd_event_source_get_enabled(server->timer, NULL))
		timer_start(server->timer, SECOND);
	return 0;
}

static int on_ready(sd_event_source *source, int epoll, uint32_t events, void *userdata)
{
	struct epoll_event ready[BATCH];
	int count = epoll_wait(epoll, ready, BATCH, 0);

	for (int i = 0; i < count; i++) {
		struct client *client = ready[i].data.ptr;

		if (!connection_dispatch(client->connection, ready[i].events))
			remove_client(userdata, client);
	}
	return 0;
}

static void log_confirmer(struct server *server)
{
	const struct kws_confirmer_status *status =
		kws_runtime_get_confirmer(catalog_get_runtime(server->service->catalog));
	bool trouble = status->state == KWS_CONFIRMER_SLOW || status->state == KWS_CONFIRMER_FAILED;

	if (status->state != server->logged_state) {
		server->logged_state = status->state;
		log_limited(trouble ? LOG_WARNING : LOG_INFO, "confirmer %s%s%s",
			    status->state_name, *status->detail ? ": " : "", status->detail);
		sd_notifyf(false, "STATUS=Confirmer %s", status->state_name);
	}
	/* Each time that the count has doubled. */
	if (status->unscored > 2 * server->logged_unscored) {
		server->logged_unscored = status->unscored;
		log_limited(LOG_WARNING,
			    "the confirmer has scored %" PRIu64 " matches, and %" PRIu64
			    " were judged without it",
			    status->scored, status->unscored);
	}
}

static void take_answers(struct server *server)
{
	struct client *client;

	kws_runtime_dispatch(catalog_get_runtime(server->service->catalog));
	log_confirmer(server);
	LIST_FOREACH(client, &server->clients, link)
		connection_take_answers(client->connection);
}

static int on_answers(sd_event_source *source, int fd, uint32_t events, void *server)
{
	take_answers(server);
	return 0;
}

void server_reload(struct server *server)
{
	struct client *client;

	LIST_FOREACH(client, &server->clients, link)
		connection_reload(client->connection);
	take_answers(server);
}

static int on_timer(sd_event_source *source, uint64_t time, void *userdata)
{
	struct server *server = userdata;
	uint64_t now = now_usec();

	for (struct client *client = LIST_FIRST(&server->clients), *next; client; client = next) {
		next = LIST_NEXT(client, link);
		if (!connection_check_time(client->connection, now))
			remove_client(server, client);
	}
	for (size_t i = 0; i < MAX_SOCKETS && server->listeners[i]; i++)
		sd_event_source_set_enabled(server->listeners[i], SD_EVENT_ON);
	if (!LIST_EMPTY(&server->clients))
		timer_start(server->timer, SECOND);
	return 0;
}

static void allow_descriptors(unsigned int connections)
{
	rlim_t wanted = connections + MAX_REFUSED + OTHER_DESCRIPTORS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur >= wanted)
		return;
	limit.rlim_cur = MIN(wanted, limit.rlim_max);
	if (setrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur < wanted)
		log_message(LOG_WARNING, "the limit on open files is too low for %u connections",
			    connections);
}

struct server *server_new(sd_event *loop, const struct service *service,
			  const struct sockets *sockets, struct kws_error *error)
{
	CLEANUP(server_free) struct server *server = kws_alloc(1, sizeof(*server), error);
	int r;

	if (!server || timer_new(loop, &server->timer, on_timer, server, error) < 0)
		return NULL;
	server->service = service;
	allow_descriptors(service->settings.max_connections);
	log_confirmer(server);

	server->epoll = epoll_create1(EPOLL_CLOEXEC);
	r = server->epoll < 0 ?
		    -errno :
		    watch_and_own(loop, &server->ready, server->epoll, EPOLLIN, on_ready, server);
	if (r >= 0)
		r = sd_event_add_io(loop, &server->answers,
				    kws_runtime_get_fd(catalog_get_runtime(service->catalog)),
				    EPOLLIN, on_answers, server);
	for (size_t i = 0; r >= 0 && i < sockets->count; i++)
		r = sd_event_add_io(loop, &server->listeners[i], sockets->fds[i], EPOLLIN,
				    on_listener, server);
	if (r >= 0)
		return TAKE(server);
	kws_error_set(error, -r, "cannot watch the sockets: %m");
	return NULL;
}

void server_free(struct server *server)
{
	if (!server)
		return;
	while (!LIST_EMPTY(&server->clients))
		remove_client(server, LIST_FIRST(&server->clients));
	for (size_t i = 0; i < MAX_SOCKETS; i++)
		sd_event_source_unref(server->listeners[i]);
	sd_event_source_unref(server->answers);
	sd_event_source_unref(server->ready);
	sd_event_source_unref(server->timer);
	free(server);
}
