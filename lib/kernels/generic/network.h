/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The initialiser of a struct kws_network_kernels, once the kernels for layers are defined. */
#ifndef KWS_KERNELS_GENERIC_NETWORK_H
#define KWS_KERNELS_GENERIC_NETWORK_H

#include "kernels/generic/narrow.h"
#include "kernels/generic/unweighted.h"

_Static_assert(GROUP <= KWS_MAX_GROUP, "a group must fit what pack() is given");

#ifndef DEPTHWISE_KERNEL
#define DEPTHWISE_KERNEL run_depthwise
#endif

#define NETWORK_KERNELS                                                                       \
	{                                                                                     \
		.block = BLOCK, .group = GROUP, .lane_bytes = sizeof(lane_word),              \
		.element_bytes = sizeof(element), .stage_offset = STAGE_OFFSET,               \
		.gather_bytes = GATHER_BYTES, .pack = pack_lane, .convolve = run_convolution, \
		.thin = run_thin, .narrow = run_narrow, .depthwise = DEPTHWISE_KERNEL,        \
		.add = run_add, .average = run_average, .max_pool = run_max_pool,             \
	}

#endif
