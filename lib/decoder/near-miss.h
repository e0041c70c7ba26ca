/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A near miss is a peak in the confidence of a model's keyword that gave no event. With a
 * confirmer, it becomes a hit, and may yet fire.
 */
#ifndef KWS_DECODER_NEAR_MISS_H
#define KWS_DECODER_NEAR_MISS_H

#include "decoder/decoder.h"

/* One serves all the keywords of a decoder. Starts as zeros. */
struct kws_near_miss {
	struct kws_hit peak; /* its keyword is NULL while there is none */
	int64_t muted_until;
};

/* Take @keyword's present confidence, which its model drew from the sound from @start to @end. */
void kws_near_miss_note(struct kws_near_miss *near_miss, const struct kws_keyword *keyword,
			int64_t start, int64_t end);
/* A keyword has fired at @position, so the sound around it is no miss. */
void kws_near_miss_mute(struct kws_near_miss *near_miss, int64_t position);
/* Give @decoder's callback the peak, once it is clear that the word is over. */
void kws_near_miss_settle(struct kws_near_miss *near_miss, const struct kws_decoder *decoder,
			  int64_t position);

#endif
