/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Runs kwsd-confirmer and asks it about candidates, for any event loop.
 *
 * Only kws_confirmer_wait() and kws_confirmer_free() block. Each candidate that
 * kws_confirmer_submit() takes is answered once, and only from kws_confirmer_dispatch() or
 * kws_confirmer_wait(). So a detector's callback may submit, and the answer's callback may call
 * into the detector.
 */
#ifndef KWS_CONFIRMER_CLIENT_H
#define KWS_CONFIRMER_CLIENT_H

#include "confirmer/queue.h"

struct kws_confirmer;

/*
 * It starts out idle. A candidate may wait for @timeout_ms or, with 0, while the process lives.
 * @program is as for kws_child_start().
 */
struct kws_confirmer *kws_confirmer_new(unsigned int timeout_ms, const char *program,
					struct kws_error *error);
/* A confirmer is freed with its last reference. Candidates that still wait are not answered. */
struct kws_confirmer *kws_confirmer_ref(struct kws_confirmer *confirmer);
void kws_confirmer_free(struct kws_confirmer *confirmer);
DEFINE_CLEANUP(struct kws_confirmer *, kws_confirmer_free)

/*
 * Have a process with @model, which is a folder, "none", or NULL for the downloaded one. If that is
 * the present model, nothing changes. A failure shows in the status.
 */
void kws_confirmer_run(struct kws_confirmer *confirmer, const char *model);
/* End the process, and be idle. */
void kws_confirmer_stop(struct kws_confirmer *confirmer);
/* If it is in @state, which is absent or failed, try to start it now. */
void kws_confirmer_retry(struct kws_confirmer *confirmer, enum kws_confirmer_state state);
bool kws_confirmer_has_process(const struct kws_confirmer *confirmer);

/*
 * Copy a candidate into the queue; of more than 4 s, the end is kept. False means no answer, and no
 * callback follows: there is no process, or it could not answer in time.
 */
bool kws_confirmer_submit(struct kws_confirmer *confirmer, struct kws_asker *asker,
			  const struct kws_candidate *candidate);
/* Drop the candidates of an asker that goes away, without a callback. */
void kws_confirmer_forget(struct kws_confirmer *confirmer, const struct kws_asker *asker);

/* Poll this for input, then dispatch. It is quiet while there is nothing to do. */
int kws_confirmer_get_fd(const struct kws_confirmer *confirmer);
/* Make the descriptor ready. */
void kws_confirmer_wake(struct kws_confirmer *confirmer);
/* Deliver answers, expire late candidates and restart the process. */
void kws_confirmer_dispatch(struct kws_confirmer *confirmer);
/* As kws_runtime_wait(). */
int kws_confirmer_wait(struct kws_confirmer *confirmer, struct kws_error *error);

const struct kws_confirmer_status *kws_confirmer_get_status(const struct kws_confirmer *confirmer);

#endif
