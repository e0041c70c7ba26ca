// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "sentence/grammar.h"

#include "util/error.h"

struct kws_sentences *kws_grammar_new(struct kws_error *error)
{
	CLEANUP(kws_sentences_free) struct kws_sentences *self = kws_alloc(1, sizeof(*self), error);

	if (!self)
		return NULL;
	self->node_count = self->word_count = self->mark_count = 1;
	/* Pages that stay untouched cost nothing. */
	self->links = calloc(KWS_MAX_LINKS, sizeof(*self->links));
	self->marks = calloc(KWS_MAX_LINKS + 1, sizeof(*self->marks));
	self->words = calloc(KWS_MAX_WORDS + 1, sizeof(*self->words));
	self->texts = json_object();
	if (self->links && self->marks && self->words && self->texts)
		return TAKE(self);
	kws_error_set(error, ENOMEM, "%m");
	return NULL;
}

void kws_sentences_free(struct kws_sentences *self)
{
	if (!self)
		return;
	json_decref(self->texts);
	free(self->neighbours);
	free(self->words);
	free(self->marks);
	free(self->links);
	free(self);
}

const char *kws_grammar_keep_text(struct kws_sentences *self, const char *text,
				  struct kws_error *error)
{
	if (!json_object_get(self->texts, text) &&
	    json_object_set_new(self->texts, text, json_null()) < 0) {
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	return json_object_iter_key(json_object_iter_at(self->texts, text));
}

int kws_grammar_check(const struct kws_sentences *self, struct kws_error *error)
{
	struct most {
		unsigned int words, slots;
	};
	CLEANUP(free) struct most *most = kws_alloc(self->node_count, sizeof(*most), error);

	if (!most)
		return -ENOMEM;
	for (unsigned int i = 0; i < self->link_count; i++) {
		const struct kws_link *link = &self->links[i];
		const struct kws_mark *mark = &self->marks[link->mark];
		const bool has_slot = mark->kind == KWS_MARK_RIVAL ||
				      (mark->slot.name && mark->kind != KWS_MARK_INTENT);
		struct most *to = &most[link->to];

		to->words = MAX(to->words, most[link->from].words + (link->word != 0));
		to->slots = MAX(to->slots, most[link->from].slots + has_slot);
		if (to->words > KWS_MAX_SENTENCE_WORDS || to->slots > KWS_MAX_SLOTS)
			return kws_fail(error, E2BIG,
					"a sentence passes the limit of %d words or of %d slots",
					KWS_MAX_SENTENCE_WORDS, KWS_MAX_SLOTS);
	}
	if (!most[self->node_count - 1].words)
		return kws_fail(error, EINVAL, "it has no sentence");
	return 0;
}
