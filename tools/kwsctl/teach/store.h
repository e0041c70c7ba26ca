/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The file that kwsctl teach adds to or replaces. */
#ifndef KWSCTL_TEACH_STORE_H
#define KWSCTL_TEACH_STORE_H

#include "model/taught.h"

/*
 * Fails if @path cannot be written, or holds anything but a taught word. With @earlier, that word
 * is read too, if there is one. Release it with free().
 */
int store_open(const char *path, struct kws_taught **earlier, struct kws_error *error);
/* Make the folders that lead to @path. */
int store_make_folders(const char *path, struct kws_error *error);
/* Only its owner can read the file, since it holds a voice. */
int store_save(const char *path, const struct kws_taught *word, struct kws_error *error);

#endif
