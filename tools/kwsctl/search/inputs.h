/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a search is given in bulk: folders of recordings, and files of phrases. */
#ifndef KWSCTL_SEARCH_INPUTS_H
#define KWSCTL_SEARCH_INPUTS_H

#include "runtime/flags.h"

/* Starts as zeros. */
struct inputs {
	char **paths;
	size_t count;
	bool has_folder;
	bool is_incomplete; /* a folder was unreadable or empty, which has been reported */
};

/* Add a file, or the recordings under a folder in the order of their names. */
int inputs_add(struct inputs *inputs, const char *path, struct kws_error *error);
void inputs_clear(struct inputs *inputs);
DEFINE_CLEANUP(struct inputs *, inputs_clear)

/* Take each line of the file as a --keyword. */
int read_phrase_file(struct kws_flags *flags, const char *path, struct kws_error *error);

#endif
