// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "lesson.h"

#include <stdio.h>
#include <string.h>

#include "common/output.h"
#include "util/error.h"
#include "util/text.h"

#define MOST_NAME_BYTES 400

static void drop(struct lesson *lesson, unsigned int index)
{
	struct kws_taught *word = &lesson->word;

	free((void *)word->takes[index].samples);
	free(lesson->titles[index]);
	for (word->count--; index < word->count; index++) {
		word->takes[index] = word->takes[index + 1];
		lesson->titles[index] = lesson->titles[index + 1];
	}
	if (word->count > lesson->first && !lesson->is_of_rivals)
		word->takes[lesson->first].kind = KWS_TAKE_NEW_VOICE;
}

void lesson_clear(struct lesson *lesson)
{
	while (lesson_count_takes(lesson))
		drop(lesson, lesson->word.count - 1);
}

unsigned int lesson_count_takes(const struct lesson *lesson)
{
	return lesson->word.count - lesson->first;
}

static double to_seconds(size_t samples)
{
	return (double)samples / KWS_SAMPLE_RATE;
}

/* Such as "2 (all.wav, 1.52 to 2.20 s)". NULL without memory. */
static char *make_title(unsigned int number, const struct sound *sound, struct span word)
{
	char name[MOST_NAME_BYTES], *title;
	int r;

	if (sound->name)
		r = asprintf(&title, "%u (%s, %.2f to %.2f s)", number,
			     kws_text_escape(name, sizeof(name), sound->name),
			     to_seconds(word.start), to_seconds(word.end));
	else
		r = asprintf(&title, "%u (%.2f s)", number, to_seconds(word.end - word.start));
	return r < 0 ? NULL : title;
}

static enum kws_take_kind get_next_kind(const struct lesson *lesson)
{
	if (lesson->is_of_rivals)
		return KWS_TAKE_RIVAL;
	return lesson_count_takes(lesson) ? KWS_TAKE_SAME_VOICE : KWS_TAKE_NEW_VOICE;
}

int lesson_add(struct lesson *lesson, const struct sound *sound, struct span word,
	       struct kws_error *error)
{
	CLEANUP(free) char *title = make_title(++lesson->shown, sound, word);
	struct kws_take take = sound_get_take(sound, word, get_next_kind(lesson));
	const char *fault = sound_find_fault(sound, word);
	int16_t *samples;

	if (!title)
		return kws_fail(error, ENOMEM, "%m");
	if (fault) {
		report("take %s is refused: %s", title, fault);
		return 1;
	}
	if (lesson->word.count == KWS_MAX_TAKES)
		return kws_fail(error, E2BIG, "take %s passes a word's limit of %d takes", title,
				KWS_MAX_TAKES);
	samples = kws_alloc(take.count, sizeof(*samples), error);
	if (!samples)
		return -ENOMEM;
	take.samples = memcpy(samples, take.samples, take.count * sizeof(*samples));

	printf("Take %s peaks at %.0f dBFS\n", title, sound_get_level(sound, word));
	fflush(stdout);
	lesson->titles[lesson->word.count] = TAKE(title);
	lesson->word.takes[lesson->word.count++] = take;
	return 0;
}

int lesson_drop_unlike(struct lesson *lesson, struct kws_error *error)
{
	const unsigned int count = lesson_count_takes(lesson);
	int r, dropped = 0;

	if (lesson->is_of_rivals || count < FEWEST_TAKES)
		return 0;
	r = likeness_measure(&lesson->likeness, lesson->phonemes,
			     lesson->word.takes + lesson->first, count, error);
	if (r < 0)
		return r;
	for (unsigned int i = 0; i < count; i++) {
		const unsigned int index = lesson->first + i - dropped;

		if (!lesson->likeness.is_unlike[i])
			continue;
		report("take %s is refused: it is unlike the others", lesson->titles[index]);
		drop(lesson, index);
		dropped++;
	}
	return dropped;
}
