// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/words.h"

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

static struct kws_word describe(const struct kws_event *event)
{
	return (struct kws_word){
		.keyword = crc32(0, (const Bytef *)event->keyword, strlen(event->keyword)),
		.model = crc32(0, (const Bytef *)event->model, strlen(event->model)),
		.sample = event->sample,
		.confidence = event->confidence,
		.channels = (uint64_t)1 << (event->channel - 1),
	};
}

void kws_words_add(struct kws_words *words, const struct kws_event *event)
{
	words->latest[words->count++ % ARRAY_SIZE(words->latest)] = describe(event);
}

/* The word @age before the latest, or NULL. */
static struct kws_word *recall(struct kws_words *words, unsigned int age)
{
	if (age >= MIN(words->count, ARRAY_SIZE(words->latest)))
		return NULL;
	return &words->latest[(words->count - 1 - age) % ARRAY_SIZE(words->latest)];
}

static bool is_misheard(struct kws_words *words, const struct kws_word *word)
{
	const struct kws_word *given;

	for (unsigned int age = 0; (given = recall(words, age)); age++) {
		if (given->model == word->model && !(given->channels & word->channels) &&
		    llabs(word->sample - given->sample) <= SAME_MOMENT &&
		    word->confidence < MIN(given->confidence, SURE))
			return true;
	}
	return false;
}

bool kws_words_absorb(struct kws_words *words, const struct kws_event *event)
{
	const struct kws_word word = describe(event);
	struct kws_word *given;

	for (unsigned int age = 0; (given = recall(words, age)); age++) {
		if (given->keyword != word.keyword || given->model != word.model)
			continue;
		if (given->channels & word.channels ||
		    llabs(word.sample - given->sample) > SAME_WORD)
			break;
		given->channels |= word.channels;
		return true;
	}
	return is_misheard(words, &word);
}

bool kws_words_are_echoed(struct kws_words *words, const struct kws_event *event)
{
	const struct kws_word word = describe(event), *played;

	for (unsigned int age = 0; (played = recall(words, age)); age++) {
		int64_t later = word.sample - played->sample;

		if (played->keyword == word.keyword && later >= -KWS_VETO_WAIT &&
		    later <= ECHO_DELAY)
			return true;
	}
	return false;
}
