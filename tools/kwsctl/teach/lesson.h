/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The takes that one run of kwsctl teach gathers. Each is shown as it is accepted or refused. */
#ifndef KWSCTL_TEACH_LESSON_H
#define KWSCTL_TEACH_LESSON_H

#include "likeness.h"
#include "sound.h"

/* A word's first takes are checked against each other, so one is not enough. */
#define FEWEST_TAKES 2
#define USUAL_TAKES 3

struct lesson {
	const struct kws_model *phonemes;
	/* The earlier takes, and from @first on the new ones, whose samples the lesson owns. */
	struct kws_taught word;
	unsigned int first;
	bool is_of_rivals;

	unsigned int shown; /* takes, with those that were refused */
	char *titles[KWS_MAX_TAKES];
	struct likeness likeness; /* as lesson_drop_unlike() found it */
};

void lesson_clear(struct lesson *lesson);
unsigned int lesson_count_takes(const struct lesson *lesson);

/* These two return how many takes they have refused, or a negative errno. */
int lesson_add(struct lesson *lesson, const struct sound *sound, struct span word,
	       struct kws_error *error);
int lesson_drop_unlike(struct lesson *lesson, struct kws_error *error);

#endif
