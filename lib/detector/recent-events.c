// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/recent-events.h"

#include <string.h>
#include <zlib.h>

#include "util/macros.h"

/* Two channels that hear one word fire within this time of each other. */
#define SAME_WORD (KWS_SAMPLE_RATE * 8 / 10)
/*
 * Two channels that hear one word differently fire within this time. A word of SURE confidence is
 * kept all the same, since two people may be talking.
 */
#define SAME_MOMENT (KWS_SAMPLE_RATE * 4 / 10)
#define SURE 0.9
/* An echo fires within this time after the reference, the delay of playback included. */
#define ECHO_DELAY KWS_SAMPLE_RATE

static struct kws_recent_event describe(const struct kws_event *event)
{
	return (struct kws_recent_event){
		.keyword = crc32(0, (const Bytef *)event->keyword, strlen(event->keyword)),
		.model = crc32(0, (const Bytef *)event->model, strlen(event->model)),
		.sample = event->sample,
		.confidence = event->confidence,
		.channels = (uint64_t)1 << (event->channel - 1),
	};
}

void kws_recent_events_add(struct kws_recent_events *recent, const struct kws_event *event)
{
	recent->latest[recent->count++ % ARRAY_SIZE(recent->latest)] = describe(event);
}

/* The word @age before the latest, or NULL. */
static const struct kws_recent_event *recall(const struct kws_recent_events *recent,
					     unsigned int age)
{
	if (age >= MIN(recent->count, ARRAY_SIZE(recent->latest)))
		return NULL;
	return &recent->latest[(recent->count - 1 - age) % ARRAY_SIZE(recent->latest)];
}

static bool is_misheard(const struct kws_recent_events *recent, const struct kws_recent_event *word)
{
	const struct kws_recent_event *given;

	for (unsigned int age = 0; (given = recall(recent, age)); age++) {
		if (given->model == word->model && !(given->channels & word->channels) &&
		    llabs(word->sample - given->sample) <= SAME_MOMENT &&
		    word->confidence < MIN(given->confidence, SURE))
			return true;
	}
	return false;
}

/* The event that other channels gave for the utterance of @word, or NULL. */
static const struct kws_recent_event *find_original(const struct kws_recent_events *recent,
						    const struct kws_recent_event *word)
{
	const struct kws_recent_event *given;

	for (unsigned int age = 0; (given = recall(recent, age)); age++) {
		if (given->keyword != word->keyword || given->model != word->model)
			continue;
		if (given->channels & word->channels ||
		    llabs(word->sample - given->sample) > SAME_WORD)
			return NULL;
		return given;
	}
	return NULL;
}

bool kws_recent_events_have(const struct kws_recent_events *recent, const struct kws_event *event)
{
	const struct kws_recent_event word = describe(event);

	return find_original(recent, &word) || is_misheard(recent, &word);
}

void kws_recent_events_note_repeat(struct kws_recent_events *recent, const struct kws_event *event)
{
	const struct kws_recent_event word = describe(event);
	const struct kws_recent_event *original = find_original(recent, &word);

	if (original)
		recent->latest[original - recent->latest].channels |= word.channels;
}

bool kws_recent_events_are_echoed(const struct kws_recent_events *recent,
				  const struct kws_event *event)
{
	const struct kws_recent_event word = describe(event), *played;

	for (unsigned int age = 0; (played = recall(recent, age)); age++) {
		int64_t later = word.sample - played->sample;

		if (played->keyword == word.keyword && later >= -KWS_VETO_WAIT &&
		    later <= ECHO_DELAY)
			return true;
	}
	return false;
}
