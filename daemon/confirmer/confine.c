// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/confirmer/confine.h"

#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "util/error.h"

/* This gets a tenth of a core beside a busy program. At 19, every answer would be late. */
#define NICENESS 10

static int forbid_calls(void)
{
	static const int calls[] = {
		SCMP_SYS(socket),	  SCMP_SYS(socketpair), SCMP_SYS(connect),
		SCMP_SYS(io_uring_setup), SCMP_SYS(execve),	SCMP_SYS(execveat),
		SCMP_SYS(pidfd_getfd),
	};
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	int r = filter ? 0 : -ENOMEM;

	for (size_t i = 0; r == 0 && i < ARRAY_SIZE(calls); i++)
		r = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), calls[i], 0);
	if (r == 0)
		r = seccomp_load(filter);
	seccomp_release(filter);
	return r;
}

int confine(struct kws_error *error)
{
	int r;

	/* This fails only if it is lower already, or if a service's sandbox fixes it. */
	setpriority(PRIO_PROCESS, 0, NICENESS);
	closefrom(STDERR_FILENO + 1);

	/* Small kernels and emulators have no seccomp. */
	if (prctl(PR_GET_SECCOMP) < 0)
		return 0;
	r = forbid_calls();
	return r < 0 ? kws_fail(error, -r, "cannot give up the network: %m") : 0;
}
