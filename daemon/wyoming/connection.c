// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Input is taken only while the outbox is empty, so a client that does not read stalls itself and
 * fills no memory. A turn that ends with work left asks epoll for writability, which gives it
 * another turn after the other clients.
 */
#include "daemon/wyoming/connection.h"

#include <netdb.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "daemon/kwsd/log.h"
#include "daemon/kwsd/loop.h"
#include "util/error.h"
#include "daemon/wyoming/session.h"

#define INPUT_SIZE 8192
#define TURN MILLISECOND
/* The time allowed to send the first event, or to finish one. */
#define EVENT_SECONDS 30
/* Closing with unread input resets the connection, and the client might never see the error. */
#define LINGER (2 * SECOND)

struct connection {
	const struct service *service;
	int fd, epoll;
	struct epoll_event interest;
	char peer[INET6_ADDRSTRLEN + 16];

	struct session *session; /* NULL once it has failed */
	struct outbox outbox;
	uint64_t since; /* the last progress, or the failure */

	size_t taken, received;
	uint8_t input[INPUT_SIZE];
};

static void name_peer(struct connection *connection)
{
	struct sockaddr_storage address = {};
	socklen_t size = sizeof(address);

	if (getpeername(connection->fd, (struct sockaddr *)&address, &size) < 0 ||
	    address.ss_family == AF_UNIX ||
	    getnameinfo((struct sockaddr *)&address, size, connection->peer,
			sizeof(connection->peer), NULL, 0, NI_NUMERICHOST))
		strcpy(connection->peer, "a client");
}

static bool is_waiting(const struct connection *connection)
{
	return connection->session && session_is_waiting(connection->session);
}

static bool takes_input(const struct connection *connection)
{
	return !connection->outbox.size && !is_waiting(connection);
}

static bool has_work(const struct connection *connection)
{
	return connection->taken < connection->received ||
	       (connection->session && session_holds_event(connection->session));
}

static void update_interest(struct connection *connection)
{
	uint32_t events = EPOLLOUT;

	if (!connection->outbox.size && is_waiting(connection))
		events = 0;
	else if (!connection->outbox.size && !has_work(connection))
		events = EPOLLIN;
	if (events != connection->interest.events) {
		connection->interest.events = events;
		epoll_ctl(connection->epoll, EPOLL_CTL_MOD, connection->fd, &connection->interest);
	}
}

void connection_take_answers(struct connection *connection)
{
	if (!connection->session)
		return;
	/* The time that it was held back is not the client's silence. */
	if (!connection->interest.events)
		connection->since = now_usec();
	session_take_answers(connection->session);
	update_interest(connection);
}

struct connection *connection_new(const struct service *service, int fd, int epoll, void *tag,
				  struct kws_error *error)
{
	struct connection *connection = kws_alloc(1, sizeof(*connection), error);

	if (!connection) {
		close(fd);
		return NULL;
	}
	connection->service = service;
	connection->fd = fd;
	connection->epoll = epoll;
	connection->interest = (struct epoll_event){ .events = EPOLLIN, .data.ptr = tag };
	connection->since = now_usec();
	name_peer(connection);
	if (service->settings.debug)
		log_message(LOG_DEBUG, "%s: connected", connection->peer);

	if (epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &connection->interest) < 0)
		kws_error_set(error, errno, "%m");
	else
		connection->session = session_new(service, &connection->outbox, error);
	if (connection->session)
		return connection;
	connection_free(connection);
	return NULL;
}

void connection_free(struct connection *connection)
{
	if (connection->service->settings.debug)
		log_message(LOG_DEBUG, "%s: disconnected", connection->peer);
	session_free(connection->session);
	outbox_remove(&connection->outbox, connection->outbox.size);
	/* Closing would not remove it while a child that is being started holds a copy. */
	epoll_ctl(connection->epoll, EPOLL_CTL_DEL, connection->fd, NULL);
	close(connection->fd);
	free(connection);
}

void connection_fail(struct connection *connection, const struct kws_error *error)
{
	log_limited(LOG_WARNING, "%s: %s", connection->peer, error->message);
	session_free(TAKE(connection->session));
	outbox_add_error(&connection->outbox, error);
	connection->taken = connection->received;
	connection->since = now_usec();
	update_interest(connection);
}

void connection_reload(struct connection *connection)
{
	struct kws_error error;

	if (connection->session && session_reload(connection->session, &error) < 0)
		connection_fail(connection, &error);
}

static bool send_some(struct connection *connection)
{
	struct outbox *outbox = &connection->outbox;
	ssize_t sent;

	if (outbox->lost || !outbox->size)
		return !outbox->lost;
	sent = send(connection->fd, outbox->bytes, outbox->size, MSG_NOSIGNAL);
	if (sent < 0)
		return errno == EAGAIN;
	outbox_remove(outbox, sent);
	if (!outbox->size && !connection->session)
		shutdown(connection->fd, SHUT_WR);
	return true;
}

static bool receive_some(struct connection *connection)
{
	ssize_t size;

	if (!takes_input(connection) || has_work(connection))
		return true;
	size = recv(connection->fd, connection->input, sizeof(connection->input), 0);
	connection->taken = 0;
	connection->received = connection->session ? MAX(size, 0) : 0;
	return size > 0 || (size < 0 && errno == EAGAIN);
}

static void work(struct connection *connection)
{
	uint64_t now = now_usec(), end = now + TURN;

	while (has_work(connection) && takes_input(connection) && now < end) {
		struct session *session = connection->session;
		uint64_t progress = session_get_progress(session);
		bool was_at_rest = session_is_at_rest(session);
		struct kws_error error;
		ssize_t taken = session_take(session, connection->input + connection->taken,
					     connection->received - connection->taken, &error);

		if (taken < 0) {
			connection_fail(connection, &error);
			return;
		}
		connection->taken += taken;
		now = now_usec();
		if (was_at_rest || session_get_progress(session) != progress)
			connection->since = now;
	}
}

bool connection_dispatch(struct connection *connection, uint32_t events)
{
	/* A broken socket always polls ready, so waiting on it would spin. */
	if (is_waiting(connection) && (events & (EPOLLHUP | EPOLLERR)))
		return false;
	if (!send_some(connection) || !receive_some(connection))
		return false;
	work(connection);
	if (!send_some(connection))
		return false;
	update_interest(connection);
	return true;
}

bool connection_check_time(struct connection *connection, uint64_t now)
{
	double limit = connection->service->settings.idle_seconds;
	const char *cause = "nothing came";
	struct kws_error error;

	if (!connection->session)
		return now < connection->since + LINGER;
	if (is_waiting(connection))
		return true;
	if (connection->outbox.size || !session_is_at_rest(connection->session)) {
		limit = MIN(limit, EVENT_SECONDS);
		cause = connection->outbox.size ? "no reply was read" : "no whole event came";
	}
	if (now >= connection->since + limit * SECOND) {
		kws_error_set(&error, ETIMEDOUT, "%s in %g s", cause, limit);
		connection_fail(connection, &error);
	}
	return true;
}
