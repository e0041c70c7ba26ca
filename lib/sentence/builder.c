// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "sentence/builder.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "phrase/opposites.h"
#include "util/error.h"
#include "util/text.h"

#define MOST_WORK 4000000
#define RIVAL_MEANING 1

void kws_builder_clear(struct kws_builder *self)
{
	json_decref(self->known);
}

static int refuse_size(struct kws_builder *self)
{
	return kws_fail(
		self->error, E2BIG,
		"the sentences pass the limit of %d words, with each use of a rule or a list counted",
		KWS_MAX_LINKS);
}

int kws_builder_spend(struct kws_builder *self, size_t amount)
{
	self->work += amount;
	return self->work > MOST_WORK ? refuse_size(self) : 0;
}

/* 0 if it is not known. */
static int recall(const struct kws_builder *self, const char *key)
{
	return json_integer_value(json_object_get(self->known, key));
}

/* Returns @number. */
static int remember(struct kws_builder *self, const char *key, int number)
{
	self->known = self->known ?: json_object();
	if (json_object_set_new(self->known, key, json_integer(number)) < 0)
		return kws_fail(self->error, ENOMEM, "%m");
	return number;
}

int kws_builder_add_mark(struct kws_builder *self, enum kws_mark_kind kind, struct kws_slot slot)
{
	struct kws_sentences *grammar = self->grammar;
	const char **texts[] = { &slot.name, &slot.text };

	if (grammar->mark_count > KWS_MAX_LINKS)
		return refuse_size(self);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		if (!*texts[i])
			continue;
		*texts[i] = kws_grammar_keep_text(grammar, *texts[i], self->error);
		if (!*texts[i])
			return -ENOMEM;
	}
	grammar->marks[grammar->mark_count] = (struct kws_mark){ kind, slot };
	return grammar->mark_count++;
}

/* Returns its number, which is 0 for an empty one. */
static int add_word(struct kws_builder *self, const char *text, unsigned int line)
{
	struct kws_sentences *grammar = self->grammar;
	struct kws_grammar_word *word = &grammar->words[grammar->word_count];

	if (!*text || recall(self, text))
		return recall(self, text);
	if (grammar->word_count > KWS_MAX_WORDS)
		return kws_fail(self->error, E2BIG, "more different words than the limit of %d",
				KWS_MAX_WORDS);
	word->line = line;
	word->text = kws_grammar_keep_text(grammar, text, self->error);
	return word->text ? remember(self, text, grammar->word_count++) : -ENOMEM;
}

/* Cut off the punctuation around @word, and return where it then starts. */
static char *trim(char *word)
{
	static const char *const signs[] = { ".", ",", ";", ":", "!", "?", "\"", "¿",
					     "¡", "«", "»", "“", "”", "„", "…",	 "–" };

	for (size_t i = 0; i < ARRAY_SIZE(signs);) {
		const size_t size = strlen(signs[i]), length = strlen(word);

		if (length >= size && strcmp(word + length - size, signs[i]) == 0) {
			word[length - size] = '\0';
			i = 0;
		} else if (strncmp(word, signs[i], size) == 0) {
			word += size;
			i = 0;
		} else {
			i++;
		}
	}
	return word + (strcmp(word, "-") == 0);
}

static uint32_t hash(uint32_t so_far, const char *text)
{
	return text ? crc32(so_far, (const Bytef *)text, strlen(text) + 1) : so_far;
}

/* CRCs are linear, so the sums of similar texts' would often be equal. */
static uint32_t scramble(uint32_t value)
{
	value *= 0x9e3779b1;
	return value ^ value >> 15;
}

static int add_link(struct kws_builder *self, struct kws_link link, const char *word,
		    unsigned int line)
{
	struct kws_sentences *grammar = self->grammar;
	const struct kws_mark *mark = &grammar->marks[link.mark];
	const int r = add_word(self, word, line);

	if (r < 0)
		return r;
	if (grammar->link_count == KWS_MAX_LINKS)
		return refuse_size(self);
	link.word = r;
	link.is_rival |= mark->kind == KWS_MARK_RIVAL;
	link.meaning = scramble(hash(hash(0, mark->slot.name), mark->slot.text));
	if (link.is_rival)
		link.meaning = RIVAL_MEANING;
	else if (*word && (self->is_spoken_slot || mark->kind == KWS_MARK_SPOKEN_SLOT))
		link.meaning += scramble(hash(0, word));
	grammar->links[grammar->link_count++] = link;
	return 0;
}

static int link_tip(struct kws_builder *self, struct kws_tip tip, unsigned int node)
{
	struct kws_link link = { .from = tip.node, .to = node, .mark = tip.mark };
	const char *word = trim(tip.word);
	const int r = add_link(self, link, word, tip.line);
	char opposite[KWS_OPPOSITE_SIZE];

	if (r < 0 ||
	    !kws_write_opposite_word(opposite, self->grammar->language, word, strlen(word)))
		return r;
	link.is_rival = true;
	return add_link(self, link, opposite, tip.line);
}

/* Returns the one node that all of @tips then lead to. */
static int link_tips(struct kws_builder *self, const struct kws_tip *tips, size_t count)
{
	const unsigned int node = self->grammar->node_count++;
	int r = 0;

	for (size_t i = 0; i < count && r == 0; i++)
		r = link_tip(self, tips[i], node);
	return r < 0 ? r : (int)node;
}

static int link_lone_word(struct kws_builder *self, const struct kws_tip *tip)
{
	char key[KWS_MAX_WORD_BYTES + 8];
	int node;

	if (!*tip->word)
		return tip->node;
	snprintf(key, sizeof(key), "%u %s", tip->node, tip->word);
	if (recall(self, key))
		return recall(self, key);
	node = link_tips(self, tip, 1);
	return node < 0 ? node : remember(self, key, node);
}

void kws_tips_clear(struct kws_tips *tips)
{
	free(tips->all);
	*tips = (struct kws_tips){ 0 };
}

int kws_tips_add(struct kws_builder *self, struct kws_tips *tips, const struct kws_tips *more)
{
	const size_t count = tips->count + more->count;

	if (count > KWS_MAX_LINKS)
		return refuse_size(self);
	if (count > tips->room) {
		struct kws_tip *all = reallocarray(tips->all, 2 * count, sizeof(*all));

		if (!all)
			return kws_fail(self->error, ENOMEM, "%m");
		tips->all = all;
		tips->room = 2 * count;
	}
	for (size_t i = 0; i < more->count; i++)
		tips->all[tips->count++] = more->all[i];
	return kws_builder_spend(self, more->count);
}

int kws_tips_join(struct kws_builder *self, struct kws_tips *tips)
{
	int node;

	if (!tips->count)
		return 0;
	if (tips->count == 1 && !tips->all->mark)
		node = link_lone_word(self, tips->all);
	else
		node = link_tips(self, tips->all, tips->count);
	if (node < 0)
		return node;
	tips->all[0] = (struct kws_tip){ .node = node };
	tips->count = 1;
	return 0;
}

static int add_letter(struct kws_builder *self, struct kws_tips *tips, char letter)
{
	for (size_t i = 0; i < tips->count; i++) {
		char *word = tips->all[i].word;
		const size_t length = strlen(word);

		if (length == KWS_MAX_WORD_BYTES)
			return kws_fail(self->error, E2BIG,
					"a word is longer than the limit of %d bytes",
					KWS_MAX_WORD_BYTES);
		word[length] = letter;
		tips->all[i].line = self->line;
	}
	return 0;
}

int kws_tips_write(struct kws_builder *self, struct kws_tips *tips, const char *text, size_t length)
{
	int r = 0;

	for (size_t i = 0; i < length && r == 0; i++) {
		r = kws_builder_spend(self, tips->count);
		if (r == 0)
			r = text[i] == ' ' ? kws_tips_join(self, tips) :
					     add_letter(self, tips, text[i]);
	}
	return r;
}

/* Give the tip's mark a link of its own, before the word. */
static int link_mark(struct kws_builder *self, struct kws_tip *tip)
{
	const struct kws_tip bare = { .node = tip->node, .mark = tip->mark };
	const int node = tip->mark ? link_tips(self, &bare, 1) : tip->node;

	if (node < 0)
		return node;
	tip->node = node;
	tip->mark = 0;
	return 0;
}

int kws_tips_mark(struct kws_builder *self, struct kws_tips *tips, unsigned int mark)
{
	int r = 0;

	for (size_t i = 0; i < tips->count && r == 0; i++) {
		r = link_mark(self, &tips->all[i]);
		tips->all[i].mark = mark;
		if (r == 0 && self->grammar->marks[mark].kind == KWS_MARK_OPENING)
			r = link_mark(self, &tips->all[i]);
	}
	return r;
}
