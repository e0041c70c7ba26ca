// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The mark is empty, so it is made whole or not at all, and needs no room on a full disk. */
#include "pause-mark.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "util/error.h"

static int find_mark(bool user_bus, char path[PATH_MAX], struct kws_error *error)
{
	const char *unit = getenv("STATE_DIRECTORY") ?: "", *state = getenv("XDG_STATE_HOME") ?: "";
	const char *home = getenv("HOME");

	/* systemd separates several folders with colons. */
	if (unit[0])
		snprintf(path, PATH_MAX, "%.*s/paused", (int)strcspn(unit, ":"), unit);
	else if (!user_bus)
		snprintf(path, PATH_MAX, "/var/lib/kwsd/paused");
	else if (state[0])
		snprintf(path, PATH_MAX, "%s/kwsd/paused", state);
	else if (home)
		snprintf(path, PATH_MAX, "%s/.local/state/kwsd/paused", home);
	else
		return kws_fail(error, ENOENT, "neither XDG_STATE_HOME nor HOME is set");
	return 0;
}

bool pause_mark_is_set(bool user_bus)
{
	char path[PATH_MAX];

	return find_mark(user_bus, path, NULL) >= 0 && access(path, F_OK) == 0;
}

static int make_mark(char *path, struct kws_error *error)
{
	CLEANUP(close) int fd = -1;

	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(path, 0700) < 0 && errno != EEXIST)
			return kws_fail(error, errno, "%s: %m", path);
		*slash = '/';
	}
	/* The mark must be on the disk before the reply, in case the power goes. */
	fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	return fd < 0 || fsync(fd) < 0 ? kws_fail(error, errno, "%s: %m", path) : 0;
}

int pause_mark_set(bool user_bus, bool paused, struct kws_error *error)
{
	char path[PATH_MAX];
	int r;

	if (pause_mark_is_set(user_bus) == paused)
		return 0;
	r = find_mark(user_bus, path, error);
	if (r < 0)
		return r;
	if (paused)
		return make_mark(path, error);
	return unlink(path) < 0 ? kws_fail(error, errno, "%s: %m", path) : 0;
}
