/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finds a tuned kernel for each node of a graph, and prepares what it needs. */
#ifndef KWS_KERNELS_TUNE_H
#define KWS_KERNELS_TUNE_H

#include "kernels/kernels.h"
#include "kernels/scaling.h"

/* What an add kernel finds in its step's `prepared`. */
struct kws_tuned_add {
	int32_t first[KWS_SCALING_TERMS], second[KWS_SCALING_TERMS], output[KWS_SCALING_TERMS];
};

/* And a kernel that averages: each of `groups` blocks of `members` rows becomes one row. */
struct kws_tuned_average {
	int32_t groups, members, channels;
};

/* All zeros for a node that the kernels have nothing for. */
struct kws_tuning {
	kws_tuned_kernel *run;
	void *prepared; /* the caller frees it, even after a failure */
};

/*
 * Fills in a zeroed tuning for each node, and the scratch that the hungriest needs: a multiple of
 * KWS_ARENA_ALIGNMENT. Fails only for lack of memory.
 */
int kws_tune(const struct kws_graph *graph, const struct kws_network_kernels *kernels,
	     struct kws_tuning *tunings, size_t *scratch_bytes, struct kws_error *error);

#endif
