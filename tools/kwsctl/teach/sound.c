// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A frame belongs to a word if the phoneme model hears a voice in it, or if it is loud. Neither is
 * enough alone: the model goes on into a room's echo, and a soft consonant is hardly louder than
 * the noise.
 */
#include "sound.h"

#include <math.h>

#include "audio/samples.h"
#include "model/evidence.h"
#include "taught/frames.h"
#include "util/error.h"

#define FRAME KWS_PHONEME_FRAME_SAMPLES
#define MOST_FRAMES (MOST_SECONDS * KWS_SAMPLE_RATE / FRAME)

/* In decibels. The first is a level, and the next three lie under the loudest frame. */
#define SILENT (-70)
#define SOFTEST_VOICE 35
#define SOFTEST_LOUD 12
#define SOFTEST_WORD 15
#define LOUD_OVER_NOISE 10

/* A breath or a click is left out if so many frames part it from the word. */
#define STRAY_PAUSE 6U

/* Natural speech has at most 3% of its samples so near its peak. */
#define NEAR_PEAK 0.9
#define CLIPPED_SHARE 0.05

struct outline {
	size_t count;
	double loudest, noise;
	double levels[MOST_FRAMES];
	bool has_voice[MOST_FRAMES];
	bool is_word[MOST_FRAMES];
};

static double measure_frame(const int16_t *samples)
{
	double energy = 1;

	for (int i = 0; i < FRAME; i++)
		energy += samples[i] * samples[i];
	return 20 * log10(sqrt(energy / FRAME) / KWS_FULL_SCALE);
}

static int compare_levels(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void measure(struct outline *outline, const struct sound *sound)
{
	double sorted[MOST_FRAMES];

	for (size_t i = 0; i < outline->count; i++)
		sorted[i] = outline->levels[i] = measure_frame(sound->samples + i * FRAME);
	qsort(sorted, outline->count, sizeof(*sorted), compare_levels);
	outline->noise = sorted[outline->count / 5];
	outline->loudest = sorted[outline->count - 1];
}

static void mark_words(struct outline *outline, const struct kws_frames *frames,
		       const struct kws_card *card)
{
	const double voiced = MAX(outline->loudest - SOFTEST_VOICE, SILENT);
	const double loud = fmax(fmax(outline->loudest - SOFTEST_LOUD, SILENT),
				 outline->noise + LOUD_OVER_NOISE);
	struct kws_weighing weighing;

	kws_weighing_init(&weighing, card);
	for (size_t i = 0; i < outline->count; i++) {
		struct kws_evidence evidence;

		kws_weigh(&weighing, kws_frames_get_logits(frames, i), &evidence);
		outline->has_voice[i] = evidence.is_speech && outline->levels[i] > voiced;
		outline->is_word[i] = outline->has_voice[i] || outline->levels[i] > loud;
	}
}

/* The next run of a word's frames from *@frame on, which moves past it. Empty after the last. */
static struct span find_run(const struct outline *outline, size_t *frame, unsigned int pause,
			    double *level)
{
	struct span run = { 0 };

	*level = -INFINITY;
	for (; *frame < outline->count && (!run.end || *frame < run.end / FRAME + pause);
	     ++*frame) {
		if (!outline->is_word[*frame])
			continue;
		run.start = run.end ? run.start : *frame * FRAME;
		run.end = (*frame + 1) * FRAME;
		run.has_voice |= outline->has_voice[*frame];
		*level = MAX(*level, outline->levels[*frame]);
	}
	return run;
}

static void add_run(struct spans *words, struct span run, unsigned int pause)
{
	struct span *last = words->count ? &words->spans[words->count - 1] : NULL;

	if (last && run.start < last->end + pause * FRAME) {
		last->end = run.end;
		last->has_voice |= run.has_voice;
	} else if (words->count < ARRAY_SIZE(words->spans)) {
		words->spans[words->count++] = run;
	}
}

/* With @needs_voice, what has none or is too short to be a syllable is passed over. */
static void list_words(const struct outline *outline, unsigned int pause, bool needs_voice,
		       struct spans *words)
{
	double level, loudest = -INFINITY;
	struct span run;

	for (size_t i = 0; i < outline->count; i++) {
		if (outline->has_voice[i] || !needs_voice)
			loudest = MAX(loudest, outline->levels[i]);
	}
	for (size_t frame = 0;
	     (run = find_run(outline, &frame, MIN(pause, STRAY_PAUSE), &level)).end;) {
		if (level >= loudest - SOFTEST_WORD &&
		    (!needs_voice || (run.has_voice && run.end - run.start > 2 * FRAME)))
			add_run(words, run, pause);
	}
}

int sound_find_words(const struct sound *sound, const struct kws_model *phonemes,
		     unsigned int pause, struct spans *words, struct kws_error *error)
{
	CLEANUP(free) struct kws_frames *frames = NULL;
	struct outline outline;

	words->count = 0;
	frames = kws_frames_of_sound(phonemes, sound->samples, sound->count, error);
	if (!frames)
		return -EINVAL;
	outline.count = frames->count;
	if (!outline.count)
		return 0;
	measure(&outline, sound);
	mark_words(&outline, frames, &phonemes->card);
	list_words(&outline, pause, true, words);
	/* Whatever else there is can then be refused for what it is. */
	if (!words->count)
		list_words(&outline, pause, false, words);
	return 0;
}

static int find_peak(const struct sound *sound, struct span word)
{
	int peak = 0;

	for (size_t i = word.start; i < word.end; i++)
		peak = MAX(peak, abs(sound->samples[i]));
	return peak;
}

/* By its own peak, since it may have been turned down after it was clipped. */
static bool is_clipped(const struct sound *sound, struct span word)
{
	const double near_peak = NEAR_PEAK * find_peak(sound, word);
	size_t count = 0;

	for (size_t i = word.start; i < word.end; i++)
		count += abs(sound->samples[i]) >= near_peak;
	return count > CLIPPED_SHARE * (word.end - word.start);
}

const char *sound_find_fault(const struct sound *sound, struct span word)
{
	_Static_assert(KWS_SHORTEST_WORD == 3200 && KWS_LONGEST_WORD == 51200, "see the messages");

	if (word.end - word.start < KWS_SHORTEST_WORD)
		return "it is too short; a word must last 0.2 s or more";
	if (is_clipped(sound, word))
		return word.has_voice ?
			       "it is clipped; speak from further away, or lower the gain" :
			       "it is clipped, or is a tone and no voice";
	if (word.end - word.start > KWS_LONGEST_WORD)
		return "it is too long; a word may last 3.2 s, and needs a pause on each side";
	return word.has_voice ? NULL : "it holds no voice";
}

double sound_get_level(const struct sound *sound, struct span word)
{
	return 20 * log10((double)find_peak(sound, word) / KWS_FULL_SCALE);
}

struct kws_take sound_get_take(const struct sound *sound, struct span word, enum kws_take_kind kind)
{
	const size_t first = word.start - MIN(word.start, KWS_TAKE_MARGIN);
	const size_t end = MIN(word.end + KWS_TAKE_MARGIN, sound->count);

	return (struct kws_take){ kind, sound->samples + first, end - first, word.start - first,
				  word.end - first };
}
