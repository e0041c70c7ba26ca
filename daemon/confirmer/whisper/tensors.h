/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A safetensors file, mapped. Its pages stay clean, and are shared with whoever else maps it. */
#ifndef WHISPER_TENSORS_H
#define WHISPER_TENSORS_H

#include "kws.h"
#include "util/macros.h"

struct tensors;

/* Errors do not name the path. */
struct tensors *tensors_open(const char *path, struct kws_error *error);
void tensors_free(struct tensors *tensors);

const void *tensors_get_file(const struct tensors *tensors, size_t *size);

/* Whether the file has been written to, or removed, since it was opened. */
bool tensors_have_changed(const struct tensors *tensors);

/*
 * The tensor of this name and shape, whose dimensions end with a 0. One of 16 bits is widened into
 * a copy, which lasts as long as @tensors.
 */
const float *tensors_find(struct tensors *tensors, const char *name, const size_t *shape,
			  struct kws_error *error);

#endif
