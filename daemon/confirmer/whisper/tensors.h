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

/* The float32 tensor of this name and shape, whose dimensions end with a 0. */
const float *tensors_find(const struct tensors *tensors, const char *name, const size_t *shape,
			  struct kws_error *error);

#endif
