// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/wyoming/timeline.h"

#include "kws.h"

#define SAMPLES_PER_MS (KWS_SAMPLE_RATE / 1000)

static int64_t offset_before(const struct timeline *timeline, uint64_t sample)
{
	uint64_t at = timeline->count;

	while (at && timeline->count - at < TIMELINE_CHANGES) {
		if (timeline->changes[--at % TIMELINE_CHANGES].sample < sample)
			break;
	}
	return timeline->changes[at % TIMELINE_CHANGES].offset_ms;
}

void timeline_mark(struct timeline *timeline, uint64_t sample, int64_t timestamp)
{
	int64_t offset = timestamp - (int64_t)(sample / SAMPLES_PER_MS);

	if (!timeline->count || offset != offset_before(timeline, UINT64_MAX)) {
		timeline->changes[timeline->count % TIMELINE_CHANGES].sample = sample;
		timeline->changes[timeline->count++ % TIMELINE_CHANGES].offset_ms = offset;
	}
}

int64_t timeline_get(const struct timeline *timeline, uint64_t sample)
{
	return offset_before(timeline, sample) + (int64_t)(sample / SAMPLES_PER_MS);
}
