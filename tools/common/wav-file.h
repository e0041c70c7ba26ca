/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Sound as the tools write it: a 16 kHz mono WAV file. */
#ifndef TOOL_WAV_FILE_H
#define TOOL_WAV_FILE_H

#include "kws.h"

/* The bytes of the whole file. Release them with free(). */
void *wav_file_new(const int16_t *samples, size_t count, size_t *size, struct kws_error *error);

/* Fails if wav_file_save() would, as far as that can be known. */
int wav_file_check_path(const char *path, struct kws_error *error);
/* Write the file whole or not at all. A @path of "-" is standard output. */
int wav_file_save(const char *path, const int16_t *samples, size_t count, struct kws_error *error);

#endif
