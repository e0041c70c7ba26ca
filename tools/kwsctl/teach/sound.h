/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A whole recording in memory, and the words in it. */
#ifndef KWSCTL_TEACH_SOUND_H
#define KWSCTL_TEACH_SOUND_H

#include "model/taught.h"

#define MOST_SECONDS 60
/* In frames of 40 ms: a pause as long as this always parts two takes. */
#define LONG_PAUSE 15

struct sound {
	const char *name; /* for messages, or NULL */
	size_t count;
	int16_t samples[MOST_SECONDS * KWS_SAMPLE_RATE];
};

struct span {
	size_t start, end; /* samples */
	bool has_voice;
};

struct spans {
	unsigned int count;
	/* One more than a word can take, which shows that there are too many. */
	struct span spans[KWS_MAX_TAKES + 1];
};

/* The stretches that stand out in @sound, and have @pause frames or more between them. */
int sound_find_words(const struct sound *sound, const struct kws_model *phonemes,
		     unsigned int pause, struct spans *words, struct kws_error *error);

/* Why @word cannot serve as a take, or NULL. */
const char *sound_find_fault(const struct sound *sound, struct span word);
/* Its peak, in dBFS. */
double sound_get_level(const struct sound *sound, struct span word);
/* It points into @sound. */
struct kws_take sound_get_take(const struct sound *sound, struct span word,
			       enum kws_take_kind kind);

#endif
