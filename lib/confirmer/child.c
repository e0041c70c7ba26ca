// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "confirmer/child.h"

#include <assert.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "confirmer/protocol.h"
#include "util/error.h"

#define PROGRAM "kwsd-confirmer"

static const char *find_program(char path[PATH_MAX])
{
	ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof(PROGRAM));
	char *slash = length > 0 ? memrchr(path, '/', length) : NULL;

	if (!slash)
		return PROGRAM;
	memcpy(slash + 1, PROGRAM, sizeof(PROGRAM));
	return access(path, X_OK) == 0 ? path : PROGRAM;
}

/* Returns a positive errno, as posix_spawn() does. */
static int spawn(pid_t *pid, const char *program, const char *folder, int socket)
{
	const char *arguments[] = { program, "serve", "--", folder, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	int r;

	/* The parent may block signals for its event loop. */
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);

	r = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
	if (!r)
		r = posix_spawnp(pid, program, &actions, &attributes, (char **)arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return r;
}

int kws_child_start(struct kws_child *child, const char *program, const char *folder,
		    struct kws_error *error)
{
	int room = sizeof(struct confirmer_request), pair[2], r;
	char path[PATH_MAX];

	assert(child->fd < 0);
	if (child->killed_count == ARRAY_SIZE(child->killed))
		return kws_fail(error, EBUSY, PROGRAM " was killed, and has not ended yet");

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return kws_fail(error, errno, "cannot start " PROGRAM ": %m");
	setsockopt(pair[0], SOL_SOCKET, SO_SNDBUF, &room, sizeof(room));
	fcntl(pair[0], F_SETFL, O_NONBLOCK);

	r = spawn(&child->pid, program ?: find_program(path), folder, pair[1]);
	close(pair[1]);
	if (!r) {
		child->fd = pair[0];
		return 0;
	}

	close(pair[0]);
	if (r == ENOENT)
		return kws_fail(error, r, "the program " PROGRAM " is not installed");
	return kws_fail(error, r, "cannot start " PROGRAM ": %m");
}

void kws_child_stop(struct kws_child *child)
{
	if (child->fd < 0)
		return;
	kill(child->pid, SIGKILL);
	close(child->fd);
	child->fd = -1;
	child->killed[child->killed_count++] = child->pid;
}

void kws_child_reap(struct kws_child *child, bool wait)
{
	for (unsigned int i = child->killed_count; i--;) {
		if (TEMP_FAILURE_RETRY(waitpid(child->killed[i], NULL, wait ? 0 : WNOHANG)) != 0)
			child->killed[i] = child->killed[--child->killed_count];
	}
}
