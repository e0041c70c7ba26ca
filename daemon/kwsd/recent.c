// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "recent.h"

#include <string.h>
#include <time.h>

#include "util/text.h"

#define BEFORE KWS_SAMPLE_RATE
#define AFTER (KWS_SAMPLE_RATE / 2)

static void forget(struct recent *recent, unsigned int index)
{
	explicit_bzero(recent->matches[index], sizeof(struct recent_match));
	free(recent->matches[index]);
	for (recent->count--; index < recent->count; index++)
		recent->matches[index] = recent->matches[index + 1];
}

void recent_clear(struct recent *recent)
{
	while (recent->count)
		forget(recent, recent->count - 1);
}

void recent_set_limit(struct recent *recent, unsigned int limit)
{
	if (limit != recent->limit)
		recent_clear(recent);
	recent->limit = limit;
}

static bool is_same_sound(const struct recent_match *a, const struct recent_match *b)
{
	return a->start < b->end && b->start < a->end && strcmp(a->keyword, b->keyword) == 0;
}

/* One saying may nearly match on several channels, or just before it fires. Its best is kept. */
static bool make_room(struct recent *recent, const struct recent_match *match)
{
	unsigned int of_its_kind = 0;

	for (unsigned int i = recent->count; i--;) {
		const struct recent_match *other = recent->matches[i];

		if (!is_same_sound(match, other))
			continue;
		if (!match->fired && (other->fired || other->confidence >= match->confidence))
			return false;
		if (!other->fired)
			forget(recent, i);
	}
	for (unsigned int i = recent->count; i--;) {
		if (recent->matches[i]->fired == match->fired && ++of_its_kind >= recent->limit)
			forget(recent, i);
	}
	return true;
}

static void take_sound(struct recent_match *match, const struct tap *tap)
{
	const uint64_t next = match->first + match->count;

	match->count += tap_copy(tap, match->channel, next, match->samples + match->count,
				 match->limit - next);
}

void recent_add(struct recent *recent, const struct tap *tap, const struct kws_event *event,
		bool fired)
{
	CLEANUP(free) struct recent_match *match = recent->limit ? calloc(1, sizeof(*match)) : NULL;
	struct timespec now;

	if (!match)
		return;
	kws_text_escape(match->keyword, sizeof(match->keyword), event->keyword);
	match->fired = fired;
	match->is_sentence = event->sentences;
	match->confidence = event->confidence;
	match->channel = event->channel;
	match->start = event->start;
	match->end = event->sample;
	if (!make_room(recent, match))
		return;

	clock_gettime(CLOCK_REALTIME, &now);
	match->realtime_usec = now.tv_sec * UINT64_C(1000000) + now.tv_nsec / 1000;
	match->id = ++recent->last_id;
	match->limit = match->end + AFTER;
	match->first = MAX(match->start - MIN(match->start, BEFORE),
			   match->limit - MIN(match->limit, ARRAY_SIZE(match->samples)));
	match->first = CLAMP(tap_get_oldest(tap), match->first, match->limit);
	take_sound(match, tap);
	recent->matches[recent->count++] = TAKE(match);
}

void recent_follow(struct recent *recent, const struct tap *tap)
{
	for (unsigned int i = 0; i < recent->count; i++) {
		struct recent_match *match = recent->matches[i];

		/* Sound from after a gap does not belong to it. */
		if (match->first >= tap_get_oldest(tap))
			take_sound(match, tap);
	}
}

const struct recent_match *recent_find(const struct recent *recent, uint64_t id)
{
	for (unsigned int i = 0; i < recent->count; i++) {
		if (recent->matches[i]->id == id)
			return recent->matches[i];
	}
	return NULL;
}
