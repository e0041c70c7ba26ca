/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The wake-word protocol for one client: bytes in, events out. It knows no socket and no clock. */
#ifndef WYOMING_SESSION_H
#define WYOMING_SESSION_H

#include <sys/types.h>

#include "daemon/wyoming/outbox.h"
#include "daemon/wyoming/service.h"

struct session;

typedef void (*session_resume_fn)(void *userdata);

/* @on_resume is called when the session has stopped waiting, and may have added to @outbox. */
struct session *session_new(const struct service *service, struct outbox *outbox,
			    session_resume_fn on_resume, void *userdata, struct kws_error *error);
void session_free(struct session *session);

/*
 * Consume input for one short step of work, which is one event or a tenth of a second of audio, and
 * return how much. After a failure the session can only be freed.
 */
ssize_t session_take(struct session *session, const uint8_t *input, size_t size,
		     struct kws_error *error);

/*
 * While it waits for the confirmer it takes no input. So a client that is faster than real time
 * gets the same events as a live one, and cannot fill the confirmer's queue.
 */
bool session_is_waiting(const struct session *session);
/* The confirmer's callbacks. */
void session_take_answer(void *session, uint64_t id, double score);
bool session_needs_answer(void *session, uint64_t id);

/* It grows with each whole event and each part of a payload. */
uint64_t session_get_progress(const struct session *session);
/* Whether an event has come, and no other has begun. */
bool session_is_at_rest(const struct session *session);

#endif
