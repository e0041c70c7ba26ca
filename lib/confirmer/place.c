// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "confirmer/place.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *variable(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

/* The XDG specification has relative paths ignored. */
static bool is_under(char folder[PATH_MAX], const char *base, size_t length, const char *middle)
{
	return base[0] == '/' &&
	       snprintf(folder, PATH_MAX, "%.*s%s/kwsd/confirmer", (int)length, base, middle) <
		       PATH_MAX &&
	       access(folder, F_OK) == 0;
}

bool kws_confirmer_find_model(char folder[PATH_MAX])
{
	const char *own = variable("XDG_DATA_HOME", NULL), *home = variable("HOME", "");
	const char *list = variable("XDG_DATA_DIRS", "/usr/local/share:/usr/share");

	if (own ? is_under(folder, own, strlen(own), "") :
		  is_under(folder, home, strlen(home), "/.local/share"))
		return true;
	for (; *list; list += strspn(list, ":")) {
		size_t length = strcspn(list, ":");

		if (is_under(folder, list, length, ""))
			return true;
		list += length;
	}
	return false;
}
