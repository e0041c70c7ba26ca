// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A detector's sentences: they join and leave while it runs. */
#include <string.h>

#include "detector/state.h"
#include "util/error.h"

static unsigned int find_set(const struct kws_sentence_sets *sets,
			     const struct kws_sentences *sentences)
{
	unsigned int at = 0;

	while (at < sets->count && sets->all[at]->grammar != sentences)
		at++;
	return at;
}

static int take_wake_words(const struct kws_detector *self, struct kws_sentence_set *set,
			   const char *const *after, struct kws_error *error)
{
	for (; after && *after; after++) {
		char *name;
		int r;

		if (set->wake_word_count == KWS_MAX_WAKE_WORDS)
			return kws_fail(error, E2BIG, "more wake words than the limit of %d",
					KWS_MAX_WAKE_WORDS);
		name = set->wake_words[set->wake_word_count++];
		r = kws_phrase_parse_name(name, *after, error);
		if (r < 0)
			return r;
		if (!kws_keywords_find(&self->setup.keywords, name))
			return kws_detector_check_keyword(self, name, error);
	}
	return 0;
}

int kws_detector_add_sentences(struct kws_detector *self, const struct kws_sentences *sentences,
			       const char *const *after, struct kws_error *error)
{
	struct kws_sentence_sets *sets = &self->setup.sentences;
	CLEANUP(free) struct kws_sentence_set *set = kws_alloc(1, sizeof(*set), error);
	int r;

	if (!set)
		return -ENOMEM;
	if (find_set(sets, sentences) < sets->count)
		return kws_fail(error, EEXIST, "the detector has these sentences already");
	if (sets->count == KWS_MAX_SENTENCES)
		return kws_fail(error, EDQUOT, "more files of sentences than the limit of %d",
				KWS_MAX_SENTENCES);
	r = take_wake_words(self, set, after, error);
	if (r == 0)
		r = kws_detector_need_phoneme_model(self, error);
	if (r < 0)
		return r;

	set->grammar = sentences;
	set->keyword =
		(struct kws_keyword){ .name = KWS_NOT_UNDERSTOOD, .model = r, .sentences = set };
	r = kws_detector_prepare_keyword(self, &set->keyword, error);
	if (r == 0)
		r = kws_array_add_keyword(self->array, &set->keyword, error);
	if (r < 0)
		return r;
	sets->all[sets->count++] = TAKE(set);
	/* The wake words become lenient. That needs no memory, so it cannot fail. */
	for (unsigned int i = 0; i < self->setup.keywords.count; i++)
		kws_detector_prepare_keyword(self, self->setup.keywords.entries[i], NULL);
	return 0;
}

void kws_detector_remove_sentences(struct kws_detector *self, const struct kws_sentences *sentences)
{
	struct kws_sentence_sets *sets = &self->setup.sentences;
	const unsigned int at = find_set(sets, sentences);
	struct kws_sentence_set *set;

	if (at == sets->count)
		return;
	set = sets->all[at];
	kws_array_remove_keyword(self->array, &set->keyword);
	kws_confirmation_drop(&self->confirmation, &set->keyword);
	sets->all[at] = sets->all[--sets->count];
	free(set);
}
