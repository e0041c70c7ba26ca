/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Published models are named for their words, as in "hey_jarvis_v0.1.tflite". */
#ifndef KWS_MODEL_STEM_H
#define KWS_MODEL_STEM_H

#include <limits.h>

#define KWS_STEM_SIZE (NAME_MAX + 1)

/* The last dot of the file's name, or the end. */
const char *kws_path_find_extension(const char *path);

/* The file's name without its extension, cut short if need be. */
void kws_path_get_stem(char stem[KWS_STEM_SIZE], const char *path);

/* Drops a version, and puts one space between words: "hey_jarvis_v0.1" becomes "hey jarvis". */
void kws_stem_make_words(char *stem);

#endif
