// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/answered.h"

#include "model/card.h"
#include "phrase/alike.h"
#include "util/macros.h"

/* Two phrases may share the one sound between them, as in "lights, stop the timer". */
#define SHARED_SOUND (150 * KWS_SAMPLES_PER_MS)
/* A model may still fire on a word this long after its near miss. */
#define SAME_WORD (800 * KWS_SAMPLES_PER_MS)

void kws_answered_add(struct kws_answered *self, const struct kws_finding *finding)
{
	if (!kws_keyword_is_searched(finding->keyword) && !finding->is_near_miss)
		return;
	self->latest[self->next] = *finding;
	self->next = (self->next + 1) % ARRAY_SIZE(self->latest);
}

static bool answers(const struct kws_finding *earlier, const struct kws_finding *later)
{
	const struct kws_keyword *keyword = earlier->keyword;

	if (!keyword || earlier->event.channel != later->event.channel)
		return false;
	/* A candidate from before a restart may have a later position. */
	if (later->event.sample < earlier->event.start)
		return false;
	if (!kws_keyword_is_searched(keyword))
		return keyword == later->keyword &&
		       later->event.sample - earlier->event.sample <= SAME_WORD;
	if (!kws_keyword_is_searched(later->keyword) ||
	    later->event.start + SHARED_SOUND >= earlier->event.sample)
		return false;
	/* Two spellings of a phrase may be two clients', and each is owed its event. */
	return keyword == later->keyword || keyword->templates || later->keyword->templates ||
	       !kws_phrases_are_alike(keyword->phrase, later->keyword->phrase);
}

bool kws_answered_has(const struct kws_answered *self, const struct kws_finding *finding)
{
	for (size_t i = 0; i < ARRAY_SIZE(self->latest); i++) {
		if (answers(&self->latest[i], finding))
			return true;
	}
	return false;
}

void kws_answered_forget(struct kws_answered *self, const struct kws_keyword *keyword)
{
	for (size_t i = 0; i < ARRAY_SIZE(self->latest); i++) {
		if (self->latest[i].keyword == keyword)
			self->latest[i].keyword = NULL;
	}
}
