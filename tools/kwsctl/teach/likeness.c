// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "likeness.h"

#include <math.h>

#include "taught/saying.h"
#include "taught/templates.h"
#include "taught/warp.h"
#include "util/error.h"

/*
 * Two takes match if they are nearer than this share of the distance between two frames of talk.
 * Of validation recordings, that refuses one good set in 150, and most takes of another word.
 */
#define MOST_DISTANCE 0.43

/* In decades: for a take that a template cannot be laid on at all. */
#define NO_MATCH (-3.0)

static double find_best_match(const struct kws_template *template, const struct kws_frames *frames)
{
	double best = NO_MATCH;
	struct kws_warp warp;

	kws_warp_init(&warp, template);
	for (size_t frame = 0; frame < frames->count; frame++) {
		struct kws_sketch sketch;

		kws_frames_sketch(frames, frame, &sketch);
		kws_warp_extend(&warp, &sketch);
		best = fmax(best, kws_warp_get_fit(&warp, template->count).of_whole);
	}
	return best;
}

/* Listen for each take in all the others. */
static int hear_from_afar(struct likeness *likeness, const struct kws_model *phonemes,
			  const struct kws_take *takes, unsigned int count, struct kws_error *error)
{
	CLEANUP(free) struct kws_templates *templates = NULL;
	struct kws_taught apart = { .count = count };

	/* As rivals, each has a template of its own, and they share no false events. */
	for (unsigned int i = 0; i < count; i++) {
		apart.takes[i] = takes[i];
		apart.takes[i].kind = KWS_TAKE_RIVAL;
	}
	templates = kws_templates_new(&apart, phonemes, error);
	if (!templates)
		return -ENOMEM;

	for (unsigned int heard = 0; heard < count; heard++) {
		CLEANUP(free) struct kws_frames *frames = NULL;

		frames = kws_scene_hear(phonemes, &takes[heard], KWS_SCENE_NOISY_ROOM, error);
		if (!frames)
			return -ENOMEM;
		for (unsigned int i = 0; i < count; i++) {
			if (i != heard)
				likeness->from_afar +=
					find_best_match(&templates->templates[i], frames);
		}
	}
	likeness->from_afar /= count * (count - 1);
	return 0;
}

static double measure_usual_distance(const struct kws_frames *talk)
{
	const size_t half = talk->count / 2;
	double sum = 0;

	for (size_t frame = 0; frame < half; frame++) {
		struct kws_sketch a, b;

		kws_frames_sketch(talk, frame, &a);
		kws_frames_sketch(talk, half + frame, &b);
		kws_sketch_drop_spectrum(&a);
		kws_sketch_drop_spectrum(&b);
		sum += KWS_SAME - kws_sketch_get_likeness(&a, &b);
	}
	return sum / half;
}

/* A take is unlike the others if it matches fewer than half of them. */
static void find_unlike(struct likeness *likeness, const struct kws_saying *sayings,
			unsigned int count, double usual_distance)
{
	unsigned int matched[KWS_MAX_TAKES] = {};

	for (unsigned int i = 0; i < count; i++) {
		for (unsigned int j = 0; j < i; j++) {
			const int distance =
				KWS_SAME - kws_sayings_get_likeness(&sayings[i], &sayings[j]);
			const bool is_match = distance <= MOST_DISTANCE * usual_distance;

			matched[i] += is_match;
			matched[j] += is_match;
		}
	}
	for (unsigned int i = 0; i < count; i++) {
		likeness->is_unlike[i] = 2 * matched[i] < count - 1;
		likeness->has_unlike |= likeness->is_unlike[i];
	}
}

int likeness_measure(struct likeness *likeness, const struct kws_model *phonemes,
		     const struct kws_take *takes, unsigned int count, struct kws_error *error)
{
	CLEANUP(free) struct kws_saying *sayings = kws_alloc(count, sizeof(*sayings), error);
	const struct kws_frames *talk = kws_frames_of_talk(phonemes, error);

	if (!sayings || !talk)
		return -ENOMEM;
	for (unsigned int i = 0; i < count; i++) {
		if (kws_saying_hear(&sayings[i], phonemes, &takes[i], KWS_SCENE_QUIET + 1, 0,
				    error) < 0)
			return -ENOMEM;
		for (unsigned int frame = 0; frame < sayings[i].count; frame++)
			kws_sketch_drop_spectrum(&sayings[i].sketches[frame]);
	}
	*likeness = (struct likeness){ 0 };
	find_unlike(likeness, sayings, count, measure_usual_distance(talk));
	return hear_from_afar(likeness, phonemes, takes, count, error);
}
