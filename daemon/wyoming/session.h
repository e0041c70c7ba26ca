/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The wake-word protocol for one client: bytes in, events out. It knows no socket and no clock. */
#ifndef WYOMING_SESSION_H
#define WYOMING_SESSION_H

#include <sys/types.h>

#include "daemon/wyoming/outbox.h"
#include "daemon/wyoming/service.h"

struct session;

struct session *session_new(const struct service *service, struct outbox *outbox,
			    struct kws_error *error);
void session_free(struct session *session);

/* Move to the service's new catalog. After a failure the session can only be freed. */
int session_reload(struct session *session, struct kws_error *error);

/*
 * Consume input for one short step of work, which is one event or a tenth of a second of audio, and
 * return how much. After a failure the session can only be freed.
 */
ssize_t session_take(struct session *session, const uint8_t *input, size_t size,
		     struct kws_error *error);

/*
 * While a match waits for the confirmer, a session takes as much more audio as a live client can
 * send in that time, and no other event. Beyond that it waits too. So a faster client gets the
 * same events as a live one, and replies stay in order.
 */
bool session_is_waiting(const struct session *session);
/* Whether an event was held back by that. session_take() then handles it, and needs no input. */
bool session_holds_event(const struct session *session);
/* Call after the runtime's dispatch. It may add to the outbox. */
void session_take_answers(struct session *session);

/* It grows with each whole event and each part of a payload. */
uint64_t session_get_progress(const struct session *session);
/* Whether an event has come, and no other has begun. */
bool session_is_at_rest(const struct session *session);

#endif
