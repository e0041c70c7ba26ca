/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The latest events and near misses with their sound, for the setting keep-recent. They are only in
 * memory. Each kind has its own limit, so that near misses never push out an event.
 */
#ifndef KWSD_RECENT_H
#define KWSD_RECENT_H

#include "runtime/config.h"
#include "tap.h"

#define RECENT_SAMPLES (5 * KWS_SAMPLE_RATE)

struct recent_match {
	uint64_t id; /* counts up from 1, and is never used again */
	bool fired, is_sentence;
	char keyword[KWS_MAX_READINGS_SIZE];
	double confidence;
	uint64_t realtime_usec;
	unsigned int channel;

	/* Positions in the stream: the keyword, the first sample, and where the sound is to end. */
	uint64_t start, end, first, limit;
	size_t count;
	int16_t samples[RECENT_SAMPLES];
};

/* Starts as zeros, and then keeps nothing. The oldest match is first. */
struct recent {
	unsigned int limit, count;
	uint64_t last_id;
	struct recent_match *matches[2 * KWS_MAX_RECENT];
};

/* Another limit forgets all. */
void recent_set_limit(struct recent *recent, unsigned int limit);
void recent_clear(struct recent *recent);

/* Without memory for it, a match is not kept. */
void recent_add(struct recent *recent, const struct tap *tap, const struct kws_event *event,
		bool fired);
/* Take the sound that follows the latest matches. Call it whenever @tap has been written. */
void recent_follow(struct recent *recent, const struct tap *tap);

/* NULL if it is not kept. */
const struct recent_match *recent_find(const struct recent *recent, uint64_t id);

#endif
