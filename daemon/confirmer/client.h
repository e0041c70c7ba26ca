/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Runs kwsd-confirmer and asks it about candidates, for any event loop.
 *
 * Only confirmer_wait() and confirmer_free() block. Each candidate that confirmer_submit() takes is
 * answered once, in order, and only from confirmer_dispatch() or confirmer_wait(). So a detector's
 * callback may submit, and the answer's callback may call into the detector.
 */
#ifndef CONFIRMER_CLIENT_H
#define CONFIRMER_CLIENT_H

#include <sys/types.h>

#include "kws.h"
#include "util/macros.h"

/* For live audio: a word that is reported later than this is of little use. */
#define CONFIRMER_LIVE_TIMEOUT_MS 1500

struct confirmer;

/* @score is for kws_detector_confirm(), and NAN for no answer. It may submit. */
typedef void (*confirmer_answer_fn)(void *owner, uint64_t id, double score);

/* Whether a candidate whose turn has come still needs a score. If not, its answer is NAN. */
typedef bool (*confirmer_need_fn)(void *owner, uint64_t id);

struct confirmer_settings {
	/* A folder, "none", or "default" or NULL for the downloaded model if there is one. */
	const char *model;
	/* How long a candidate may wait. With 0, for files, it waits while the process lives. */
	unsigned int timeout_ms;
	/* How many may wait; 0 means 16. Memory is touched only as far as the queue fills. */
	unsigned int queue_length;
	confirmer_answer_fn on_answer;
	/* NULL means the kwsd-confirmer beside this program, or else the one in PATH. */
	const char *program;
	confirmer_need_fn is_needed; /* NULL means always */
};

/*
 * Start the process, and return without waiting for it. Fails if a folder is named and either it
 * or the program is missing. With "none", or no downloaded model, the confirmer takes nothing.
 */
struct confirmer *confirmer_new(const struct confirmer_settings *settings, struct kws_error *error);
/* Ends the process. Candidates that still wait are not answered. */
void confirmer_free(struct confirmer *confirmer);
DEFINE_CLEANUP(struct confirmer *, confirmer_free)
/* The same without waiting. Returns the process that the caller must still reap, or 0. */
pid_t confirmer_abandon(struct confirmer *confirmer);

/* Whether it is neither off nor absent. If absent, this looks for the model again, as a submit
 * does. */
bool confirmer_look(struct confirmer *confirmer);

/*
 * Copy a candidate into the queue; of more than 4 s, the end is kept. False means no answer, and
 * no callback follows: the confirmer is off, absent or down, or the queue is full.
 */
bool confirmer_submit(struct confirmer *confirmer, void *owner, const struct kws_candidate *asked);
/* Drop the candidates of an owner that goes away, without a callback. */
void confirmer_forget(struct confirmer *confirmer, const void *owner);

/* Poll this for input, then dispatch. It stays the same across restarts, and is quiet when idle. */
int confirmer_get_fd(const struct confirmer *confirmer);
/* Deliver answers, expire late candidates and restart the process. True if the state changed. */
bool confirmer_dispatch(struct confirmer *confirmer);
/*
 * Dispatch until the model is loaded and no candidate waits. Fails, with the cause, if the process
 * is down, as it is for a damaged model. Being off or absent is no failure.
 */
int confirmer_wait(struct confirmer *confirmer, struct kws_error *error);

/* "off", "absent", "starting", "ready", "slow" (until an answer is in time again) or "failed". */
const char *confirmer_get_state(const struct confirmer *confirmer);
/* One printable line: the model and its folder, or what is wrong. Empty when off. */
const char *confirmer_get_detail(const struct confirmer *confirmer);

#endif
