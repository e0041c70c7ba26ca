// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "mistakes.h"

#include "util/error.h"

/* From here up, a confirmer may let a match fire. */
#define LEAST_CONFIDENCE 0.31
/* What makes it another word may lie so far outside the match. */
#define MOST_OUTSIDE (400 * KWS_SAMPLES_PER_MS)

DEFINE_CLEANUP(struct kws_detector *, kws_detector_free)

struct mistakes {
	const struct spans *said;
	struct spans firing;
	/* The best match that does not fire by itself. */
	struct span nearest;
	double confidence;
};

static struct span widen(struct span match, const struct spans *said)
{
	for (const struct span *word = said->spans; word < said->spans + said->count; word++) {
		if (word->start >= match.end || word->end <= match.start)
			continue;
		if (word->start + MOST_OUTSIDE >= match.start)
			match.start = word->start;
		if (word->end <= match.end + MOST_OUTSIDE)
			match.end = word->end;
	}
	return match;
}

static void on_event(const struct kws_event *event, void *userdata)
{
	struct mistakes *mistakes = userdata;
	struct spans *firing = &mistakes->firing;
	const struct span span =
		widen((struct span){ event->start, event->sample, true }, mistakes->said);

	if (event->confidence >= KWS_USUAL_THRESHOLD && firing->count < ARRAY_SIZE(firing->spans))
		firing->spans[firing->count++] = span;
	if (event->confidence > mistakes->confidence) {
		mistakes->nearest = span;
		mistakes->confidence = event->confidence;
	}
}

/* The lesson's word as it stands, without rivals, which would hide what they have mended. */
static struct kws_model *load_voices(const struct lesson *lesson, struct kws_error *error)
{
	struct kws_model_source source = { .name = lesson->word.name };
	struct kws_taught voices = lesson->word;
	CLEANUP(free) uint8_t *data = NULL;

	voices.count = 0;
	for (unsigned int i = 0; i < lesson->word.count; i++) {
		if (lesson->word.takes[i].kind != KWS_TAKE_RIVAL)
			voices.takes[voices.count++] = lesson->word.takes[i];
	}
	source.data = data = kws_taught_format(&voices, &source.size, error);
	return data ? kws_model_load(&source, error) : NULL;
}

int narrow_to_mistakes(const struct lesson *lesson, const struct sound *sound, struct spans *words,
		       struct kws_error *error)
{
	CLEANUP(kws_model_free) struct kws_model *voices = NULL;
	CLEANUP(kws_detector_free) struct kws_detector *detector = NULL;
	struct mistakes mistakes = { .said = words };

	detector = kws_detector_new(lesson->phonemes, NULL, on_event, &mistakes, error);
	if (!detector)
		return -ENOMEM;
	if (kws_taught_has_voice(&lesson->word)) {
		voices = load_voices(lesson, error);
		if (!voices || kws_detector_add_model(detector, voices, NULL, error) < 0)
			return -EINVAL;
	}
	/* The name need not be one that can be typed. */
	kws_detector_add_phrase(detector, lesson->word.name, NULL);
	kws_detector_set_threshold(detector, NULL, LEAST_CONFIDENCE, NULL);
	kws_detector_feed(detector, sound->samples, sound->count);
	kws_detector_finish(detector);

	if (mistakes.firing.count)
		*words = mistakes.firing;
	else if (mistakes.confidence)
		*words = (struct spans){ 1, { mistakes.nearest } };
	return 0;
}
