// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "taught/templates.h"

#include <math.h>

#include "model/memo.h"
#include "taught/saying.h"
#include "taught/warp.h"
#include "util/error.h"

/*
 * The need lies above talk's mean likeness by so many of its deviations, and by a share of the way
 * from there to KWS_SAME. A decade is such a share too. What a model gives to all frames alike
 * changes none of them. They were fitted to validation talk and babble, and the share was then
 * raised to suit the training talk, which fires more.
 */
#define DEVIATIONS_TO_NEED 2.48
#define SHARE_TO_NEED 0.207
#define SHARE_A_DECADE 0.056

struct merger {
	struct kws_saying pace, other;
	kws_sums sums;
};

static unsigned int count_sketches(const struct kws_take *take)
{
	return kws_take_count_frames(take) + 2 * KWS_TEMPLATE_EDGE;
}

/* The takes of the template that begins at take @first. */
static unsigned int count_takes(const struct kws_taught *taught, unsigned int first)
{
	unsigned int end = first + 1;

	while (end < taught->count && taught->takes[end].kind == KWS_TAKE_SAME_VOICE)
		end++;
	return end - first;
}

/* The take of median length, whose pace the others are brought to. */
static const struct kws_take *find_median(const struct kws_take *takes, unsigned int count)
{
	for (const struct kws_take *take = takes;; take++) {
		unsigned int shorter = 0, longer = 0;

		for (unsigned int i = 0; i < count; i++) {
			shorter += count_sketches(&takes[i]) < count_sketches(take);
			longer += count_sketches(&takes[i]) > count_sketches(take);
		}
		if (2 * MAX(shorter, longer) <= count)
			return take;
	}
}

static int merge_takes(const struct kws_model *phonemes, const struct kws_take *takes,
		       unsigned int count, struct kws_sketch *sketches, struct kws_error *error)
{
	CLEANUP(free) struct merger *merger = kws_alloc(1, sizeof(*merger), error);
	const struct kws_take *median = find_median(takes, count);

	if (!merger || kws_saying_hear(&merger->pace, phonemes, median, KWS_SCENES,
				       KWS_TEMPLATE_EDGE, error) < 0)
		return -ENOMEM;
	kws_saying_add(&merger->pace, &merger->pace, merger->sums);
	for (const struct kws_take *take = takes; take < takes + count; take++) {
		if (take == median)
			continue;
		if (kws_saying_hear(&merger->other, phonemes, take, KWS_SCENES, KWS_TEMPLATE_EDGE,
				    error) < 0)
			return -ENOMEM;
		kws_saying_add(&merger->other, &merger->pace, merger->sums);
	}
	for (unsigned int i = 0; i < merger->pace.count; i++)
		kws_sketch_of_sum(merger->sums[i], &sketches[i]);
	return 0;
}

/* Each of a word's @voices may have only its share of the false events. */
static void calibrate(struct kws_template *template, const struct kws_frames *talk,
		      unsigned int voices)
{
	const size_t settled = 2 * template->count;
	const int64_t count = talk->count - settled;
	int64_t sum = 0, squares = 0;
	struct kws_warp warp;
	int mean, deviation;

	kws_warp_init(&warp, template);
	for (size_t frame = 0; frame < talk->count; frame++) {
		struct kws_sketch sketch;
		int64_t likeness;

		kws_frames_sketch(talk, frame, &sketch);
		kws_warp_extend(&warp, &sketch);
		if (frame < settled)
			continue;
		likeness = kws_warp_get_likeness(&warp);
		sum += likeness;
		squares += likeness * likeness;
	}
	mean = sum / count;
	deviation = lround(sqrt(count * squares - sum * sum) / count);

	template->decade = MAX(lround(SHARE_A_DECADE * (KWS_SAME - mean)), 1);
	template->need = mean + lround(DEVIATIONS_TO_NEED * deviation) +
			 lround(SHARE_TO_NEED * (KWS_SAME - mean)) +
			 lround(log10(MAX(voices, 1)) * template->decade);
}

struct kws_templates *kws_templates_new(const struct kws_taught *taught,
					const struct kws_model *phonemes, struct kws_error *error)
{
	const struct kws_frames *talk = kws_frames_of_talk(phonemes, error);
	CLEANUP(free) struct kws_templates *all = NULL;
	unsigned int sketch_count = 0, voices = 0;
	struct kws_sketch *sketches;

	for (unsigned int first = 0, count; first < taught->count; first += count) {
		count = count_takes(taught, first);
		sketch_count += count_sketches(find_median(taught->takes + first, count));
		voices += taught->takes[first].kind != KWS_TAKE_RIVAL;
	}
	if (talk)
		all = kws_alloc(1, sizeof(*all) + sketch_count * sizeof(*sketches), error);
	if (!all)
		return NULL;

	sketches = all->sketches;
	for (unsigned int first = 0, count; first < taught->count; first += count) {
		struct kws_template *template = &all->templates[all->count++];
		const struct kws_take *takes = taught->takes + first;

		count = count_takes(taught, first);
		if (merge_takes(phonemes, takes, count, sketches, error) < 0)
			return NULL;
		template->sketches = sketches;
		template->count = count_sketches(find_median(takes, count));
		template->is_rival = takes->kind == KWS_TAKE_RIVAL;
		calibrate(template, talk, voices);
		sketches += template->count;
	}
	return TAKE(all);
}

static void *make_templates(const struct kws_model *word, const struct kws_model *phonemes,
			    struct kws_error *error)
{
	return kws_templates_new(word->taught, phonemes, error);
}

const struct kws_templates *kws_model_get_templates(const struct kws_model *word,
						    const struct kws_model *phonemes,
						    struct kws_error *error)
{
	return kws_model_recall(word, phonemes, make_templates, error);
}
