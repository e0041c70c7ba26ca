// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "recordings.h"

#include <string.h>

#include "common/output.h"
#include "common/recording/decode.h"
#include "mistakes.h"
#include "util/error.h"

/* In frames. Takes that follow each other quickly are parted by shorter pauses. */
static const unsigned int pauses[] = { LONG_PAUSE, 10, 7, 5, 3 };

struct reading {
	struct sound *sound;
	bool is_too_long;
};

static void append(const int16_t *samples, size_t count, void *userdata)
{
	struct reading *reading = userdata;
	struct sound *sound = reading->sound;
	const size_t fitting = MIN(count, ARRAY_SIZE(sound->samples) - sound->count);

	memcpy(sound->samples + sound->count, samples, fitting * sizeof(*samples));
	sound->count += fitting;
	reading->is_too_long |= fitting < count;
}

static int read_sound(struct sound *sound, const char *path, const struct headerless *pcm,
		      struct kws_error *error)
{
	struct reading reading = { sound, false };
	const struct decoding decoding = { .pcm = *pcm, .on_audio = append, .userdata = &reading };
	int r;

	sound->name = strcmp(path, "-") == 0 ? "standard input" : path;
	sound->count = 0;
	r = decode_recording(path, &decoding, error);
	if (r == 0 && reading.is_too_long)
		return kws_fail(error, EFBIG, "%s: longer than the limit of %d s", sound->name,
				MOST_SECONDS);
	return r;
}

/* Returns whether @words are good takes of one word, or a negative errno. */
static int are_takes(const struct lesson *lesson, const struct sound *sound,
		     const struct spans *words, struct kws_error *error)
{
	struct kws_take takes[KWS_MAX_TAKES];
	struct likeness likeness;
	int r;

	if (words->count < FEWEST_TAKES || words->count > KWS_MAX_TAKES)
		return false;
	for (unsigned int i = 0; i < words->count; i++) {
		if (sound_find_fault(sound, words->spans[i]))
			return false;
		takes[i] = sound_get_take(sound, words->spans[i], KWS_TAKE_NEW_VOICE);
	}
	r = likeness_measure(&likeness, lesson->phonemes, takes, words->count, error);
	return r < 0 ? r : !likeness.has_unlike;
}

/*
 * A pause inside a word can be as long as one between takes. So the right one is the longest that
 * cuts the recording into pieces that are alike. If none does, the longest that gives the usual
 * number shows best which take is at fault.
 */
static int find_all_takes(const struct lesson *lesson, const struct sound *sound,
			  struct spans *words, struct kws_error *error)
{
	unsigned int tried = 0;

	for (size_t i = 0; i < ARRAY_SIZE(pauses); i++) {
		struct spans found;
		int r = sound_find_words(sound, lesson->phonemes, pauses[i], &found, error);

		if (r == 0 && found.count != tried)
			r = are_takes(lesson, sound, &found, error);
		if (r < 0)
			return r;
		if (r || !i || (found.count == USUAL_TAKES && words->count < USUAL_TAKES))
			*words = found;
		if (r)
			break;
		tried = found.count;
	}
	return 0;
}

static int find_takes(const struct lesson *lesson, const struct sound *sound, bool is_only_one,
		      struct spans *words, struct kws_error *error)
{
	int r;

	if (is_only_one && !lesson->is_of_rivals)
		return find_all_takes(lesson, sound, words, error);
	r = sound_find_words(sound, lesson->phonemes, LONG_PAUSE, words, error);
	return r < 0 || !lesson->is_of_rivals ? r : narrow_to_mistakes(lesson, sound, words, error);
}

/* Returns how many it has refused. */
static int add_takes(struct lesson *lesson, const struct sound *sound, const struct spans *words,
		     struct kws_error *error)
{
	int refused = 0;

	if (!words->count) {
		report("take %u (%s) is refused: %s", ++lesson->shown, sound->name,
		       sound->count < KWS_SHORTEST_WORD ? "it is too short" :
							  "it is silent, or holds only noise");
		return 1;
	}
	for (unsigned int i = 0; i < words->count; i++) {
		int r = lesson_add(lesson, sound, words->spans[i], error);

		if (r < 0)
			return r;
		refused += r;
	}
	return refused;
}

int learn_from_recordings(struct lesson *lesson, char *const *paths, unsigned int count,
			  const struct headerless *pcm, struct kws_error *error)
{
	CLEANUP(free) struct sound *sound = kws_alloc(1, sizeof(*sound), error);
	int r, refused = 0;

	if (!sound)
		return -ENOMEM;
	for (unsigned int i = 0; i < count; i++) {
		struct spans words;

		if (read_sound(sound, paths[i], pcm, error) < 0 ||
		    find_takes(lesson, sound, count == 1, &words, error) < 0)
			return -EINVAL;
		r = add_takes(lesson, sound, &words, error);
		if (r < 0)
			return r;
		refused += r;
	}
	r = lesson_drop_unlike(lesson, error);
	if (r < 0)
		return r;
	if (r + refused)
		return kws_fail(error, EINVAL,
				"nothing was saved; leave out or record again what was refused");
	return 0;
}
