/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Concatenations and slices as a few calls of memcpy(). Every tuned set shares them. */
#ifndef KWS_KERNELS_COPY_H
#define KWS_KERNELS_COPY_H

#include "kernels/kernels.h"

/* The output is `rounds` times a piece of each input in turn. */
struct kws_copy {
	size_t rounds;
	int piece_count;
	struct {
		size_t start, pitch, bytes;
	} pieces[KWS_MAX_NODE_INPUTS];
};

/* Returns how many of the plan's bytes are in use, or 0 if the node is no such copy. */
size_t kws_copy_plan(struct kws_copy *copy, const struct kws_node *node);

/* Its step's `prepared` is a plan. */
kws_tuned_kernel kws_copy_run;

#endif
