// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/opposites.h"

#include <string.h>

#include "util/macros.h"

static const char *const pairs[][2] = {
	{ "on", "off" },
	{ "up", "down" },
	{ "in", "out" },
	{ "start", "stop" },
	{ "open", "close" },
	{ "raise", "lower" },
	{ "show", "hide" },
	{ "left", "right" },
	{ "next", "previous" },
	{ "louder", "quieter" },
	{ "warmer", "cooler" },
	{ "lock", "unlock" },
	{ "mute", "unmute" },
	{ "arm", "disarm" },
	{ "enable", "disable" },
	{ "connect", "disconnect" },
	{ "increase", "decrease" },
	{ "activate", "deactivate" },
};

const char *kws_get_opposite_word(const char *word, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		for (int side = 0; side < 2; side++) {
			if (strlen(pairs[i][side]) == length &&
			    memcmp(pairs[i][side], word, length) == 0)
				return pairs[i][!side];
		}
	}
	return NULL;
}
