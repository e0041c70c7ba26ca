/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The process kwsd-confirmer, as its parent holds it. */
#ifndef KWS_CONFIRMER_CHILD_H
#define KWS_CONFIRMER_CHILD_H

#include <sys/types.h>

#include "kws.h"

/* Starts as zeros, but for @fd. */
struct kws_child {
	pid_t pid;
	int fd; /* its socket, which does not block; -1 unless it runs */
	/* A killed process may take seconds to end, if it was reading a slow card. */
	pid_t killed[4];
	unsigned int killed_count;
};

/* ENOENT means that the program is missing. With a @program of NULL, it is looked for. */
int kws_child_start(struct kws_child *child, const char *program, const char *folder,
		    struct kws_error *error);
/* Kill it, if it runs. */
void kws_child_stop(struct kws_child *child);
/* Reap the killed processes that have ended or, with @wait, all of them. */
void kws_child_reap(struct kws_child *child, bool wait);

#endif
