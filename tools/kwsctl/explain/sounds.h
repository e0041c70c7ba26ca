/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sounds in a study's frames: those that were likeliest, and those of a phrase laid on them. */
#ifndef KWSCTL_EXPLAIN_SOUNDS_H
#define KWSCTL_EXPLAIN_SOUNDS_H

#include "study.h"

/* Frames, of which @end is the first after it. */
struct sound {
	enum kws_symbol symbol;
	size_t first, end;
};

/* Move @sound, which starts as zeros, to the next that was heard. False after the last. */
bool sounds_next(const struct study *study, struct sound *sound);

enum clarity {
	CLARITY_MISSING,
	CLARITY_UNCLEAR,
	CLARITY_CLEAR,
};

struct aligned_word {
	char text[KWS_MAX_WORDS_BYTES + 1];
	struct kws_pronunciation sounds, heard;
	enum clarity clarity;
	size_t first, end; /* frames */
	bool is_rival;
};

struct alignment {
	unsigned int count; /* 0 if the phrase does not fit in the match */
	int opposite;	    /* the word that was heard as its opposite, or -1 */
	struct aligned_word words[KWS_MAX_PHONEMES];
};

/* Lay the words of a phrase's @match on its frames. */
int sounds_align(const struct study *study, const struct match *match, struct alignment *alignment,
		 struct kws_error *error);

/*
 * An opposite displaces its phrase in the search, which then has no match there to tell of. Make
 * such a place the best match of each phrase that has no better one.
 */
int sounds_find_opposites(struct study *study, struct kws_error *error);

#endif
