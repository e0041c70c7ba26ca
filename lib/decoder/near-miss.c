// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "decoder/near-miss.h"

#include "util/macros.h"

/* The least share of its threshold that a peak must reach. Chosen on validation recordings. */
#define LEAST_SHARE 0.3

#define AFTER_PEAK (200 * KWS_SAMPLES_PER_MS)
/* Steady sound is skipped, so the next scores may come long after a peak. */
#define STALE (600 * KWS_SAMPLES_PER_MS)
#define MUTED (800 * KWS_SAMPLES_PER_MS)

void kws_near_miss_mute(struct kws_near_miss *self, int64_t position)
{
	*self = (struct kws_near_miss){ .muted_until = position + MUTED };
}

void kws_near_miss_note(struct kws_near_miss *self, const struct kws_keyword *keyword,
			int64_t start, int64_t end)
{
	if (!keyword->leniency || !kws_keyword_can_fire(keyword) ||
	    keyword->confidence < LEAST_SHARE * keyword->threshold)
		return;
	/* A confidence that stays high, as on some music, costs the confirmer only one question. */
	if (end < self->muted_until)
		kws_near_miss_mute(self, end);
	else if (keyword->confidence > self->peak.confidence)
		self->peak = (struct kws_hit){ keyword, start, end, keyword->confidence,
					       .is_near_miss = true };
}

void kws_near_miss_settle(struct kws_near_miss *self, const struct kws_decoder *decoder,
			  int64_t position)
{
	struct kws_hit hit = self->peak;

	if (!hit.keyword || position - hit.end < AFTER_PEAK)
		return;
	if (position - hit.end > STALE) {
		*self = (struct kws_near_miss){ 0 };
		return;
	}
	kws_near_miss_mute(self, position);
	hit.end = position;
	decoder->on_hit(&hit, decoder->userdata);
}
