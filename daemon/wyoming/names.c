// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/names.h"

#include <stdio.h>
#include <string.h>

#include "model/stem.h"
#include "util/text.h"

void name_make_key(char key[NAME_SIZE], const char *name)
{
	if (!memccpy(key, name, '\0', NAME_SIZE))
		*key = '\0';
	for (char *at = key; *at; at++)
		*at = *at == '_' ? ' ' : kws_text_lower(*at);
}

void name_make_loose_key(char key[NAME_SIZE], const char *name)
{
	char words[NAME_SIZE - sizeof("ay")];

	*key = '\0';
	if (!memccpy(words, name, '\0', sizeof(words)))
		return;
	kws_stem_make_words(words);
	for (char *at = words; *at; at++)
		*at = strchr("-.,!?", *at) ? ' ' : kws_text_lower(*at);
	kws_stem_make_words(words);
	if (strncmp(words, "ok ", strlen("ok ")) == 0)
		snprintf(key, NAME_SIZE, "okay%s", words + strlen("ok"));
	else
		snprintf(key, NAME_SIZE, "%s", words);
}

void name_capitalise(char out[NAME_SIZE], const char *name)
{
	name_make_key(out, name);
	for (char *at = out; *at; at++) {
		if (*at >= 'a' && *at <= 'z' && (at == out || at[-1] == ' '))
			*at += 'A' - 'a';
	}
}
