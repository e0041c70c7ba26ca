// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/recognizers.h"

#include "decoder/recognizer.h"
#include "util/error.h"

#define MS(count) ((int64_t)(count)*KWS_SAMPLES_PER_MS)

struct kws_set_recognizer {
	struct kws_set_recognizer *next;
	const struct kws_recognizers *owner;
	struct kws_sentence_set *set;
	struct kws_recognizer *recognizer;
};

static void on_utterance(const struct kws_utterance *utterance, int64_t start, int64_t end,
			 void *userdata)
{
	const struct kws_set_recognizer *each = userdata;
	const struct kws_hit hit = {
		.keyword = &each->set->keyword,
		.start = start,
		.end = end,
		.confidence = kws_utterance_get_confidence(utterance),
		.utterance = kws_sentence_set_keep(each->set, utterance),
	};

	each->owner->on_hit(&hit, each->owner->userdata);
}

int kws_recognizers_add(struct kws_recognizers *self, struct kws_sentence_set *set,
			const struct kws_card *card, struct kws_error *error)
{
	CLEANUP(free) struct kws_set_recognizer *added = kws_alloc(1, sizeof(*added), error);

	if (!added)
		return -ENOMEM;
	*added = (struct kws_set_recognizer){ self->first, self, set, NULL };
	added->recognizer = kws_recognizer_new(set->grammar, card, set->wake_word_count,
					       on_utterance, added, error);
	if (!added->recognizer)
		return -ENOMEM;
	self->first = TAKE(added);
	return 0;
}

void kws_recognizers_remove(struct kws_recognizers *self, const struct kws_sentence_set *set)
{
	for (struct kws_set_recognizer **link = &self->first, *each; (each = *link);) {
		if (set && each->set != set) {
			link = &each->next;
			continue;
		}
		*link = each->next;
		kws_recognizer_free(each->recognizer);
		free(each);
	}
}

void kws_recognizers_wake(struct kws_recognizers *self, const struct kws_hit *hit)
{
	const struct kws_keyword *keyword = hit->keyword;
	const bool is_searched = kws_keyword_is_searched(keyword);
	const bool is_sure =
		!hit->is_near_miss && (!is_searched || hit->confidence >= keyword->threshold);
	/* The search knows where a phrase ends. A model fires at some time near the end of its
	 * word. */
	const int64_t earliest = hit->end - (is_searched ? MS(120) : MS(600));
	const int64_t latest = hit->end + (is_searched ? MS(80) : MS(240));

	for (struct kws_set_recognizer *each = self->first; each; each = each->next) {
		if (!keyword->sentences && kws_sentence_set_wakes_on(each->set, keyword->name))
			kws_recognizer_wake(each->recognizer, earliest, latest, is_sure);
	}
}

void kws_recognizers_take(struct kws_recognizers *self, const struct kws_scores *scores,
			  const struct kws_history *history)
{
	for (struct kws_set_recognizer *each = self->first; each; each = each->next) {
		if (each->set->keyword.model == scores->model)
			kws_recognizer_take(each->recognizer, scores, history);
	}
}

void kws_recognizers_finish(struct kws_recognizers *self)
{
	for (struct kws_set_recognizer *each = self->first; each; each = each->next)
		kws_recognizer_finish(each->recognizer);
}

int64_t kws_recognizers_get_horizon(const struct kws_recognizers *self, unsigned int model)
{
	int64_t horizon = INT64_MAX;

	for (const struct kws_set_recognizer *each = self->first; each; each = each->next) {
		if (each->set->keyword.model == model)
			horizon = MIN(horizon, kws_recognizer_get_horizon(each->recognizer));
	}
	return horizon;
}
