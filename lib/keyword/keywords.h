/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The one table of keywords and their settings. A word that two models have is there twice, and
 * whatever names it means both. An entry stays at its address until it is removed.
 */
#ifndef KWS_KEYWORD_KEYWORDS_H
#define KWS_KEYWORD_KEYWORDS_H

#include "phrase/phrase.h"

struct kws_keyword {
	const char *name;   /* the table keeps a copy */
	unsigned int model; /* counted as in struct kws_scores */
	unsigned int class; /* the model's output that stands for it */
	double threshold;
	unsigned int debounce, release; /* for the debounce decoder */
	double ceiling;			/* the highest confidence that its model can give */
	double confidence;		/* what its decoder last compared with the threshold */

	/* For a typed phrase, of which the table keeps a copy; else NULL. */
	const struct kws_phrase *phrase;
	/* For a taught word, whose own model keeps its templates; else NULL. */
	const struct kws_model *taught_model;
	const struct kws_templates *templates;
	/* 0 unless near misses are wanted. For a phrase, the decades of rarity that a match may
	 * lack. */
	double leniency;
	/* It was added as a phrase, whether the search listens for it or a model has it as a word.
	 */
	bool is_typed;
	bool is_too_short;		    /* and therefore off, until a threshold is set */
	bool has_namesake;		    /* another entry has, or had, its name */
	struct kws_sentence_set *sentences; /* NULL unless it stands for all of these */
};

/* Whether a phoneme model's search listens for it. */
static inline bool kws_keyword_is_searched(const struct kws_keyword *keyword)
{
	return keyword->phrase || keyword->templates;
}

/* False for one that its threshold turns off. */
bool kws_keyword_can_fire(const struct kws_keyword *keyword);

/* Starts as zeros. */
struct kws_keywords {
	struct kws_keyword **entries;
	unsigned int count;
};

/* Append a copy of @keyword, and return it. */
struct kws_keyword *kws_keywords_add(struct kws_keywords *keywords,
				     const struct kws_keyword *keyword, struct kws_error *error);
void kws_keywords_remove(struct kws_keywords *keywords, struct kws_keyword *keyword);
/* Remove all but the first @count entries. With 0, the table holds no memory. */
void kws_keywords_truncate(struct kws_keywords *keywords, unsigned int count);

/* The first entry with this name, without regard to ASCII case; NULL if there is none. */
const struct kws_keyword *kws_keywords_find(const struct kws_keywords *keywords, const char *name);

/* As kws_detector_get_keyword(), kws_detector_check_keyword() and kws_detector_set_threshold(). */
const char *kws_keywords_get_live(const struct kws_keywords *keywords, unsigned int index);
int kws_keywords_check(const struct kws_keywords *keywords, const char *name,
		       struct kws_error *error);
int kws_keywords_set_threshold(struct kws_keywords *keywords, const char *name, double threshold,
			       struct kws_error *error);

#endif
