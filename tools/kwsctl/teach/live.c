// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "live.h"

#include <stdio.h>
#include <string.h>

#include "util/error.h"

#define PATIENCE_SECONDS 10
#define MOST_REFUSED 4
/* In samples: how often the sound is looked at, and what ends a take. */
#define STEP (2 * KWS_STEP_SAMPLES)
#define PAUSE (LONG_PAUSE * KWS_PHONEME_FRAME_SAMPLES)

/* The first word that has a voice and has ended, or one that is too long to wait for. */
static const struct span *find_finished(const struct sound *sound, const struct spans *words)
{
	for (const struct span *word = words->spans; word < words->spans + words->count; word++) {
		if (word->has_voice && (word->end + PAUSE <= sound->count ||
					word->end - word->start > KWS_LONGEST_WORD))
			return word;
	}
	return NULL;
}

static bool is_speaking(const struct sound *sound, const struct spans *words)
{
	return words->count && words->spans[words->count - 1].has_voice &&
	       sound->count + STEP <= ARRAY_SIZE(sound->samples);
}

/* As lesson_add(), for the next word. What follows it stays in @sound. */
static int add_next(struct lesson *lesson, struct microphone *microphone, struct sound *sound,
		    struct kws_error *error)
{
	const struct span *word = NULL;
	struct spans words = { 0 };
	size_t used;
	int r;

	while (!word) {
		if (sound->count >= PATIENCE_SECONDS * KWS_SAMPLE_RATE &&
		    !is_speaking(sound, &words))
			return kws_fail(error, ETIMEDOUT,
					"the microphone was silent, or heard no voice, for %d s",
					PATIENCE_SECONDS);
		r = microphone_read(microphone, sound->samples + sound->count, STEP, error);
		if (r < 0)
			return r;
		sound->count += STEP;
		r = sound_find_words(sound, lesson->phonemes, LONG_PAUSE, &words, error);
		if (r < 0)
			return r;
		word = find_finished(sound, &words);
	}

	r = lesson_add(lesson, sound, *word, error);
	used = MIN(word->end + PAUSE / 2, sound->count);
	sound->count -= used;
	memmove(sound->samples, sound->samples + used, sound->count * sizeof(*sound->samples));
	return r;
}

static void ask(const struct lesson *lesson)
{
	if (lesson->is_of_rivals)
		printf("Say what must not fire \"%s\".\n", lesson->word.name);
	else
		printf("Say \"%s\" (%u of %d).\n", lesson->word.name,
		       lesson_count_takes(lesson) + 1, USUAL_TAKES);
	fflush(stdout);
}

int learn_live(struct lesson *lesson, struct microphone *microphone, struct kws_error *error)
{
	CLEANUP(free) struct sound *sound = kws_alloc(1, sizeof(*sound), error);
	const unsigned int wanted = lesson->is_of_rivals ? 1 : USUAL_TAKES;
	int refused = 0;

	if (!sound)
		return -ENOMEM;
	while (lesson_count_takes(lesson) < wanted) {
		int r;

		if (refused > MOST_REFUSED)
			return kws_fail(error, EINVAL,
					"nothing was saved, since %d takes were refused", refused);
		ask(lesson);
		r = add_next(lesson, microphone, sound, error);
		if (r == 0 && lesson_count_takes(lesson) == wanted)
			r = lesson_drop_unlike(lesson, error);
		if (r < 0)
			return r;
		refused += r;
	}
	return 0;
}
