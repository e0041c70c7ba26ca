// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "keyword/keywords.h"

#include <stdio.h>
#include <string.h>

#include "util/error.h"
#include "util/text.h"

static void free_entry(struct kws_keyword *entry)
{
	kws_phrase_release(entry->phrase);
	free(entry);
}

struct kws_keyword *kws_keywords_add(struct kws_keywords *keywords,
				     const struct kws_keyword *keyword, struct kws_error *error)
{
	const struct kws_phrase *phrase = keyword->phrase ? kws_phrase_keep(keyword->phrase) : NULL;
	size_t name_size = strlen(keyword->name) + 1;
	struct kws_keyword *entry = malloc(sizeof(*entry) + name_size), **entries = NULL;

	if (entry && (phrase || !keyword->phrase))
		entries = reallocarray(keywords->entries, keywords->count + 1, sizeof(void *));
	if (!entries) {
		kws_phrase_release(phrase);
		free(entry);
		kws_error_set(error, ENOMEM, "%m");
		return NULL;
	}
	*entry = *keyword;
	entry->phrase = phrase;
	entry->name = memcpy(entry + 1, keyword->name, name_size);
	for (unsigned int i = 0; i < keywords->count; i++) {
		if (kws_text_same_name(entries[i]->name, entry->name))
			entries[i]->has_namesake = entry->has_namesake = true;
	}
	keywords->entries = entries;
	entries[keywords->count++] = entry;
	return entry;
}

void kws_keywords_remove(struct kws_keywords *keywords, struct kws_keyword *keyword)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < keywords->count; i++) {
		if (keywords->entries[i] != keyword)
			keywords->entries[kept++] = keywords->entries[i];
	}
	keywords->count = kept;
	free_entry(keyword);
}

void kws_keywords_truncate(struct kws_keywords *keywords, unsigned int count)
{
	while (keywords->count > count)
		free_entry(keywords->entries[--keywords->count]);
	if (!count)
		free(TAKE(keywords->entries));
}

bool kws_keyword_can_fire(const struct kws_keyword *keyword)
{
	return keyword->threshold < 1 && keyword->threshold <= keyword->ceiling;
}

static const struct kws_keyword *find(const struct kws_keywords *keywords, const char *name,
				      bool only_live)
{
	for (unsigned int i = 0; i < keywords->count; i++) {
		const struct kws_keyword *entry = keywords->entries[i];

		if ((!name || kws_text_same_name(entry->name, name)) &&
		    (!only_live || kws_keyword_can_fire(entry)))
			return entry;
	}
	return NULL;
}

const struct kws_keyword *kws_keywords_find(const struct kws_keywords *keywords, const char *name)
{
	return find(keywords, name, false);
}

const char *kws_keywords_get_live(const struct kws_keywords *keywords, unsigned int index)
{
	for (unsigned int i = 0; i < keywords->count; i++) {
		const struct kws_keyword *entry = keywords->entries[i];
		bool is_first = !entry->has_namesake || find(keywords, entry->name, true) == entry;

		if (kws_keyword_can_fire(entry) && is_first && index-- == 0)
			return entry->name;
	}
	return NULL;
}

static int refuse_name(const struct kws_keywords *keywords, const char *name,
		       struct kws_error *error)
{
	char list[512] = "";

	for (unsigned int i = 0; i < keywords->count; i++) {
		const struct kws_keyword *entry = keywords->entries[i];
		size_t used = strlen(list);

		if (kws_keywords_find(keywords, entry->name) == entry)
			snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "",
				 entry->name);
	}
	return kws_fail(error, ENOENT, "there is no keyword '%s'; the keywords are: %s", name,
			list);
}

int kws_keywords_check(const struct kws_keywords *keywords, const char *name,
		       struct kws_error *error)
{
	char list[512] = "";
	unsigned int count = 0;

	if (name && !kws_keywords_find(keywords, name))
		return refuse_name(keywords, name, error);

	for (unsigned int i = 0; i < keywords->count; i++) {
		const struct kws_keyword *entry = keywords->entries[i];
		size_t used = strlen(list);

		if (entry->is_too_short && (!name || kws_text_same_name(entry->name, name)))
			snprintf(list + used, sizeof(list) - used, "%s'%s'", count++ ? ", " : "",
				 entry->name);
	}
	if (count == 1)
		return kws_fail(
			error, ERANGE,
			"the phrase %s is too short, and would fire during other talk; add a word to it, or set its threshold",
			list);
	if (count)
		return kws_fail(
			error, ERANGE,
			"the phrases %s are too short, and would fire during other talk; add a word to each, or set its threshold",
			list);
	return 0;
}

int kws_keywords_set_threshold(struct kws_keywords *keywords, const char *name, double threshold,
			       struct kws_error *error)
{
	if (!(threshold >= 0 && threshold <= 1))
		return kws_fail(error, EINVAL, "the threshold %g is not from 0 to 1", threshold);
	if (name && !kws_keywords_find(keywords, name))
		return refuse_name(keywords, name, error);

	for (unsigned int i = 0; i < keywords->count; i++) {
		struct kws_keyword *entry = keywords->entries[i];

		if (name && !kws_text_same_name(entry->name, name))
			continue;
		entry->threshold = threshold;
		entry->is_too_short = false;
	}
	return 0;
}
