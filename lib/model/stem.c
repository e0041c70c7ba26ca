// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/stem.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"

const char *kws_path_find_extension(const char *path)
{
	const char *file = basename(path), *dot = strrchr(file, '.');

	return dot && dot > file ? dot : strchr(path, '\0');
}

void kws_path_get_stem(char stem[KWS_STEM_SIZE], const char *path)
{
	const char *file = basename(path);

	snprintf(stem, KWS_STEM_SIZE, "%.*s", (int)(kws_path_find_extension(path) - file), file);
}

static void drop_version(char *stem)
{
	char *last = strrchr(stem, '_');

	if (last && last > stem && last[1] == 'v' && strspn(last + 2, DIGITS) &&
	    !last[2 + strspn(last + 2, DIGITS ".")])
		*last = '\0';
}

void kws_stem_make_words(char *stem)
{
	char *out = stem;

	drop_version(stem);
	for (const char *at = stem; *(at += strspn(at, "_ "));) {
		size_t length = strcspn(at, "_ ");

		if (out > stem)
			*out++ = ' ';
		memmove(out, at, length);
		out += length;
		at += length;
	}
	*out = '\0';
}
