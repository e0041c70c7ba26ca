// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads the YAML of Home Assistant's hassil into a grammar. A rule or a list is read where it is
 * used. Keys that change nothing of what is understood, such as "response", are passed over. Any
 * other that is not supported is refused.
 */
#include <math.h>
#include <string.h>

#include "sentence/document.h"
#include "sentence/numbers.h"
#include "sentence/sounds.h"
#include "util/error.h"
#include "util/file.h"

#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct reader {
	struct kws_patterns patterns; /* first, so that a pointer to it is one to the whole */
	struct kws_builder builder;
	struct kws_document document;
	const yaml_node_t *root, *block; /* the latter is an item of an intent's "data" */
};

static const yaml_node_t *find(struct reader *self, const yaml_node_t *node, const char *key)
{
	return kws_node_find(&self->document, node, key);
}

/* Set *@list to the value of @key, which must be a list of at least one item. */
static int need_list(struct reader *self, const yaml_node_t *node, const char *key,
		     const yaml_node_t **list)
{
	*list = find(self, node, key);
	if (!*list || ((*list)->type == YAML_SEQUENCE_NODE && !kws_node_count(*list)))
		return kws_document_refuse(&self->document, node, "'%s' is missing or empty", key);
	return kws_document_expect(&self->document, *list, YAML_SEQUENCE_NODE, key);
}

/* After a failure, the builder's line is that of the innermost text. */
static int add_text(struct reader *self, struct kws_tips *tips, const yaml_node_t *node,
		    const char *what, bool is_pattern)
{
	const unsigned int line = self->builder.line;
	int r = kws_document_expect(&self->document, node, YAML_SCALAR_NODE, what);
	const char *text;

	if (r < 0)
		return r;
	text = kws_node_get_text(node);
	self->builder.line = kws_node_get_line(node);
	if (is_pattern || kws_is_pattern(text))
		r = kws_pattern_add(&self->patterns, tips, text);
	else
		r = kws_tips_write(&self->builder, tips, text, strlen(text));
	if (r == 0)
		self->builder.line = line;
	return r;
}

static int add_mark(struct reader *self, struct kws_tips *tips, enum kws_mark_kind kind,
		    struct kws_slot slot)
{
	int r = kws_builder_spend(&self->builder, slot.text ? strlen(slot.text) : 0);

	if (r == 0)
		r = kws_builder_add_mark(&self->builder, kind, slot);
	return r < 0 ? r : kws_tips_mark(&self->builder, tips, r);
}

static int add_slot(struct reader *self, struct kws_tips *tips, enum kws_mark_kind kind,
		    const char *name, const yaml_node_t *value)
{
	if (value->type != YAML_SCALAR_NODE)
		return kws_document_refuse(&self->document, value,
					   "the slot '%s' must be one text or number", name);
	return add_mark(self, tips, kind, kws_node_to_slot(value, name));
}

/* A pattern without "out" gives the slot the words that were said. */
static int add_spoken_value(struct reader *self, struct kws_tips *tips, const yaml_node_t *in,
			    const char *slot)
{
	int r;

	if (self->builder.is_spoken_slot)
		return kws_document_refuse(&self->document, in,
					   "a pattern inside another list's pattern needs 'out'");
	r = add_mark(self, tips, KWS_MARK_OPENING, (struct kws_slot){ 0 });
	self->builder.is_spoken_slot = true;
	if (r == 0)
		r = add_text(self, tips, in, "'in'", true);
	self->builder.is_spoken_slot = false;
	return r < 0 ? r :
		       add_mark(self, tips, KWS_MARK_SPOKEN_SLOT,
				(struct kws_slot){ .name = slot });
}

static int add_value(struct reader *self, struct kws_tips *tips, const yaml_node_t *value,
		     const char *slot)
{
	const yaml_node_t *in = value, *out = NULL;
	int r;

	if (value->type == YAML_MAPPING_NODE) {
		r = kws_document_expect_keys(&self->document, value, "a list's value",
					     KEYS("in", "out", "context", "metadata"));
		if (r < 0)
			return r;
		in = find(self, value, "in");
		out = find(self, value, "out");
	}
	if (!in)
		return kws_document_refuse(&self->document, value, "'in' is missing");
	if (!out && in->type == YAML_SCALAR_NODE && kws_is_pattern(kws_node_get_text(in)))
		return add_spoken_value(self, tips, in, slot);
	r = add_text(self, tips, in, "a list's value", false);
	return r < 0 ? r : add_slot(self, tips, KWS_MARK_SLOT, slot, out ?: in);
}

static int add_sentence(struct reader *self, struct kws_tips *tips, const yaml_node_t *text,
			const char *what)
{
	return add_text(self, tips, text, what, true);
}

typedef int add_fn(struct reader *self, struct kws_tips *tips, const yaml_node_t *item,
		   const char *name);

/* Go on from @tips with any one item of the list under @key. */
static int add_any(struct reader *self, struct kws_tips *tips, const yaml_node_t *node,
		   const char *key, add_fn *add, const char *name)
{
	const yaml_node_t *list;
	KWS_TIPS(starts);
	int r = need_list(self, node, key, &list);

	if (r == 0)
		r = kws_tips_add(&self->builder, starts, tips);
	tips->count = 0;
	for (size_t i = 0; i < kws_node_count(list) && r == 0; i++) {
		KWS_TIPS(branch);

		r = kws_tips_add(&self->builder, branch, starts);
		if (r == 0)
			r = add(self, branch, kws_node_get_value(&self->document, list, i), name);
		if (r == 0)
			r = kws_tips_add(&self->builder, tips, branch);
	}
	return r;
}

/* NAN if it is no number. */
static double get_number(struct reader *self, const yaml_node_t *node, const char *key,
			 double otherwise)
{
	const yaml_node_t *value = find(self, node, key);
	struct kws_slot slot;

	if (!value || value->type != YAML_SCALAR_NODE)
		return value ? NAN : otherwise;
	slot = kws_node_to_slot(value, key);
	return slot.type == KWS_SLOT_NUMBER ? slot.number : NAN;
}

static bool is_text(const yaml_node_t *node, const char *text)
{
	return node && node->type == YAML_SCALAR_NODE && strcmp(kws_node_get_text(node), text) == 0;
}

static int add_range(struct reader *self, struct kws_tips *tips, const yaml_node_t *node,
		     const char *slot)
{
	const yaml_node_t *fractions = find(self, node, "fractions");
	const unsigned int line = self->builder.line;
	const struct kws_range range = {
		.from = get_number(self, node, "from", NAN),
		.to = get_number(self, node, "to", NAN),
		.step = get_number(self, node, "step", 1),
		.multiplier = get_number(self, node, "multiplier", 1),
		.tenths = !fractions		       ? 10 :
			  is_text(fractions, "halves") ? 5 :
							 1,
	};
	int r = kws_document_expect_keys(
		&self->document, node, "a range",
		KEYS("from", "to", "step", "multiplier", "fractions", "type", "digits", "words"));

	if (r < 0)
		return r;
	if (range.tenths == 1 && !is_text(fractions, "tenths"))
		return kws_document_refuse(&self->document, node, "fractions are halves or tenths");
	if (isnan(range.multiplier))
		return kws_document_refuse(&self->document, node, "the multiplier is no number");
	self->builder.line = kws_node_get_line(node);
	r = kws_range_add(&self->patterns, tips, &range, slot);
	if (r == 0)
		self->builder.line = line;
	return r;
}

static int add_list(struct reader *self, struct kws_tips *tips, const yaml_node_t *list,
		    const char *name, const char *slot)
{
	const yaml_node_t *range = find(self, list, "range");
	const int r = kws_document_expect_keys(&self->document, list, "a list",
					       KEYS("values", "range", "wildcard"));

	if (r < 0)
		return r;
	if (find(self, list, "values") || (!range && !find(self, list, "wildcard")))
		return add_any(self, tips, list, "values", add_value, slot);
	if (range)
		return add_range(self, tips, range, slot);
	return kws_document_refuse(
		&self->document, list,
		"the list '%s' is a wildcard, which is not supported; give its values", name);
}

/* A number of up to seven digits after @prefix. Returns what follows it, or NULL. */
static const char *take_number(const char *text, const char *prefix, long *number)
{
	size_t digits;

	if (!text || strncmp(text, prefix, strlen(prefix)) != 0)
		return NULL;
	text += strlen(prefix);
	digits = strspn(text, "0123456789");
	*number = strtol(text, NULL, 10);
	return digits && digits <= 7 ? text + digits : NULL;
}

/* Such as "1..60" or "0..100,5". */
static bool parse_range(const char *text, struct kws_range *range)
{
	long from = 0, to = 0, step = 1;

	text = take_number(text, "", &from);
	text = take_number(text, "..", &to);
	if (text && *text)
		text = take_number(text, ",", &step);
	if (!text || *text)
		return false;
	*range = (struct kws_range){ from, to, step, 1, 10 };
	return true;
}

static int add_reference(struct kws_patterns *patterns, struct kws_tips *tips, char *name,
			 bool is_rule)
{
	struct reader *self = (struct reader *)patterns;
	const char *key = is_rule ? "expansion_rules" : "lists";
	const yaml_node_t *own = find(self, self->block, key), *all = find(self, self->root, key);
	const yaml_node_t *node;
	struct kws_range range;
	char *slot = name;
	int r = kws_builder_spend(&self->builder, kws_node_count(own) + kws_node_count(all));

	if (r < 0)
		return r;
	if (!is_rule && strchr(name, '@'))
		return kws_fail(self->builder.error, EINVAL, "the capture {%s} is not supported",
				name);
	if (!is_rule)
		strsep(&slot, ":");
	if (slot && !*slot)
		return kws_fail(self->builder.error, EINVAL, "a name is empty");
	if (!is_rule && slot && parse_range(name, &range))
		return kws_range_add(patterns, tips, &range, slot);

	node = find(self, own, name) ?: find(self, all, name);
	if (!node)
		return kws_fail(self->builder.error, EINVAL, "'%s' is not among the %s", name, key);
	if (is_rule)
		return add_text(self, tips, node, "a rule", true);
	return add_list(self, tips, node, name, slot ?: name);
}

static int add_fixed_slots(struct reader *self, struct kws_tips *tips, const yaml_node_t *slots)
{
	int r = kws_document_expect(&self->document, slots, YAML_MAPPING_NODE, "slots");

	for (size_t i = 0; i < kws_node_count(slots) && r == 0; i++)
		r = add_slot(self, tips, KWS_MARK_FIXED_SLOT,
			     kws_node_get_text(kws_node_get_key(&self->document, slots, i)),
			     kws_node_get_value(&self->document, slots, i));
	return r;
}

static int add_block(struct reader *self, struct kws_tips *tips, const yaml_node_t *block,
		     const char *intent)
{
	const yaml_node_t *slots = find(self, block, "slots");
	int r = kws_document_expect_keys(&self->document, block, "an intent's data",
					 KEYS("sentences", "slots", "lists", "expansion_rules",
					      "response", "metadata", "settings",
					      "required_keywords"));

	self->block = block;
	if (r == 0)
		r = add_any(self, tips, block, "sentences", add_sentence, "a sentence");
	if (r == 0)
		r = kws_tips_join(&self->builder, tips);
	if (r == 0 && slots)
		r = add_fixed_slots(self, tips, slots);
	return r < 0 ? r :
		       add_mark(self, tips, KWS_MARK_INTENT, (struct kws_slot){ .name = intent });
}

/* Add to @ends where the sentences of the intent with this @index lead from @starts. */
static int add_intent(struct reader *self, struct kws_tips *ends, const struct kws_tips *starts,
		      const yaml_node_t *intents, size_t index)
{
	const yaml_node_t *name = kws_node_get_key(&self->document, intents, index);
	const yaml_node_t *intent = kws_node_get_value(&self->document, intents, index);
	KWS_TIPS(tips);
	int r = kws_document_expect_keys(&self->document, intent, "an intent", KEYS("data"));

	if (r == 0 && !*kws_node_get_text(name))
		r = kws_document_refuse(&self->document, name, "an intent needs a name");
	if (r == 0)
		r = kws_tips_add(&self->builder, tips, starts);
	if (r == 0)
		r = add_any(self, tips, intent, "data", add_block, kws_node_get_text(name));
	return r < 0 ? r : kws_tips_add(&self->builder, ends, tips);
}

/* Go on with one of the skip words, or with none. */
static int add_skip_words(struct reader *self, struct kws_tips *tips)
{
	KWS_TIPS(without);
	int r = kws_tips_join(&self->builder, tips);

	if (r < 0 || !find(self, self->root, "skip_words"))
		return r;
	if (find(self, self->root, "skip_words")->type == YAML_SEQUENCE_NODE &&
	    !kws_node_count(find(self, self->root, "skip_words")))
		return 0;
	r = kws_tips_add(&self->builder, without, tips);
	if (r == 0)
		r = add_any(self, tips, self->root, "skip_words", add_sentence, "a skip word");
	if (r == 0)
		r = kws_tips_add(&self->builder, tips, without);
	return r < 0 ? r : kws_tips_join(&self->builder, tips);
}

static int add_intents(struct reader *self, const yaml_node_t *intents)
{
	const struct kws_tips first_node = { &(struct kws_tip){ 0 }, 1, 1 };
	KWS_TIPS(starts);
	KWS_TIPS(ends);
	int r = kws_document_expect(&self->document, intents, YAML_MAPPING_NODE, "intents");

	if (r == 0)
		r = kws_tips_add(&self->builder, starts, &first_node);
	if (r == 0)
		r = add_skip_words(self, starts);
	self->builder.grammar->opening_node = self->builder.grammar->node_count - 1;
	for (size_t i = 0; i < kws_node_count(intents) && r == 0; i++)
		r = add_intent(self, ends, starts, intents, i);
	if (r == 0)
		r = kws_tips_join(&self->builder, ends);
	self->builder.grammar->skipping_node = self->builder.grammar->node_count - 1;
	return r < 0 ? r : add_skip_words(self, ends);
}

static int read_settings(struct reader *self)
{
	const yaml_node_t *language = find(self, self->root, "language");
	const yaml_node_t *spaces =
		find(self, find(self, self->root, "settings"), "ignore_whitespace");
	struct kws_sentences *grammar = self->builder.grammar;

	if (spaces && !is_text(spaces, "false"))
		return kws_document_refuse(&self->document, spaces,
					   "'ignore_whitespace' is not supported");
	grammar->language = kws_english;
	if (!language)
		return 0;
	if (kws_document_expect(&self->document, language, YAML_SCALAR_NODE, "language") < 0)
		return -EINVAL;
	self->builder.line = kws_node_get_line(language);
	grammar->language = kws_language_find(kws_node_get_text(language), self->builder.error);
	return grammar->language ? 0 : -EINVAL;
}

static int read_grammar(struct reader *self, const char *text, size_t size)
{
	struct kws_builder *builder = &self->builder;
	int r;

	if (size > KWS_MAX_SENTENCES_SIZE)
		return kws_fail(builder->error, EFBIG, "it is larger than the limit of %d bytes",
				KWS_MAX_SENTENCES_SIZE);
	r = kws_document_load(&self->document, text, size);
	if (r < 0)
		return r;
	self->root = yaml_document_get_root_node(&self->document.tree);
	if (!kws_node_count(find(self, self->root, "intents")))
		return kws_fail(builder->error, EINVAL, "it has no 'intents'");
	r = kws_document_expect_keys(&self->document, self->root, "a file of sentences",
				     KEYS("language", "intents", "lists", "expansion_rules",
					  "skip_words", "settings", "responses"));
	if (r == 0)
		r = read_settings(self);
	if (r == 0)
		r = add_intents(self, find(self, self->root, "intents"));
	if (r < 0)
		return r;
	builder->line = 0;
	r = kws_grammar_check(builder->grammar, builder->error);
	return r < 0 ? r : kws_grammar_pronounce(builder->grammar, &builder->line, builder->error);
}

struct kws_sentences *kws_sentences_parse(const char *name, const char *text, size_t size,
					  struct kws_error *error)
{
	CLEANUP(kws_sentences_free) struct kws_sentences *grammar = kws_grammar_new(error);
	struct kws_error failure;
	struct reader self = {
		.patterns = { .builder = &self.builder, .add_reference = add_reference },
		.builder = { .grammar = grammar, .error = &failure },
		.document.error = &failure,
	};
	unsigned int line;
	int r;

	if (!grammar)
		return NULL;
	SHA256Data((const uint8_t *)text, size, grammar->digest);
	r = read_grammar(&self, text, size);
	line = self.document.line ?: self.builder.line;
	kws_document_clear(&self.document);
	kws_builder_clear(&self.builder);
	if (r == 0)
		return TAKE(grammar);
	if (line)
		kws_error_set(error, -r, "%s:%u: %s", name, line, failure.message);
	else
		kws_error_set(error, -r, "%s: %s", name, failure.message);
	return NULL;
}

struct kws_sentences *kws_sentences_open(const char *path, struct kws_error *error)
{
	CLEANUP(free) uint8_t *text = NULL;
	size_t size;

	if (kws_file_read(path, KWS_MAX_SENTENCES_SIZE, &text, &size, error) < 0)
		return NULL;
	return kws_sentences_parse(path, (const char *)text, size, error);
}
