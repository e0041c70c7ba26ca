/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The two sides of dot(): each lane has a group of taps, and one output's weights for them.
 *
 * A set whose taps are wider than bytes defines WIDE_TAPS, and one more primitive:
 *
 *   operand widen_weights(const int8_t *from)   a group of bytes into each lane
 */
#ifndef KWS_KERNELS_GENERIC_LANES_H
#define KWS_KERNELS_GENERIC_LANES_H

#define GROUP ((int)(sizeof(lane_word) / sizeof(element)))

INLINE operand load_weights(const int8_t *from)
{
#ifdef WIDE_TAPS
	return widen_weights(from);
#else
	return *(const operand *)from;
#endif
}

INLINE operand broadcast(const char *from)
{
	lane_word taps;

	memcpy(&taps, from, sizeof(taps));
	return (operand){ 0 } + taps;
}

#endif
