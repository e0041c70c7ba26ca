/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The process kwsd-confirmer, as its parent holds it. */
#ifndef CONFIRMER_CHILD_H
#define CONFIRMER_CHILD_H

#include <sys/types.h>

#include "kws.h"

struct confirmer_child {
	pid_t pid; /* 0 once it is reaped */
	int fd;	   /* its socket, which does not block; -1 once it is stopped */
};

/* ENOENT means that the program is missing. @program may be NULL, as in the client's settings. */
int confirmer_child_start(struct confirmer_child *child, const char *program, const char *folder,
			  struct kws_error *error);
/* Kill it, if it runs. That can take a while during disk I/O, so it is reaped only with @wait. */
void confirmer_child_stop(struct confirmer_child *child, bool wait);

#endif
