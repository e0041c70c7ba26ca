/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A safetensors file. It is read in pieces, so that it never counts as resident. */
#ifndef WHISPER_TENSORS_H
#define WHISPER_TENSORS_H

#include "kws.h"
#include "util/macros.h"

struct tensors;

/* Errors do not name the path. */
struct tensors *tensors_open(const char *path, struct kws_error *error);
void tensors_free(struct tensors *tensors);
DEFINE_CLEANUP(struct tensors *, tensors_free)

/* Of the whole file. */
int tensors_get_crc(struct tensors *tensors, uint32_t *crc, struct kws_error *error);

/* Goes to the tensor of this name and shape, whose dimensions end with a 0. */
int tensors_find(struct tensors *tensors, const char *name, const size_t *shape,
		 struct kws_error *error);
/* Its next @count values, of which there must be so many. Those of 16 bits are widened. */
int tensors_read(struct tensors *tensors, float *values, size_t count, struct kws_error *error);

#endif
