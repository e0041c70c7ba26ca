// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "sentence/sounds.h"

#include <string.h>

#include "phrase/espeak.h"
#include "phrase/ipa.h"
#include "phrase/pronounce.h"
#include "phrase/words.h"
#include "sentence/casual.h"
#include "util/error.h"

#define MOST_PHONEMES 800000
/* Each takes some milliseconds, in which a reloading kwsd hears nothing. */
#define MOST_RUNS 400
/* The most bytes of IPA that espeak-ng usually writes for a letter, and for a digit. */
#define IPA_OF_LETTER 4
#define IPA_OF_DIGIT 24

struct espeak {
	const char *language, *voice;
	unsigned int runs;
};

static int refuse_word(const struct kws_grammar_word *word, unsigned int *line, int r,
		       struct kws_error *error)
{
	*line = word->line;
	kws_error_prefix(error, "the word '%s'", word->text);
	return r;
}

static int look_up(struct kws_grammar_word *word, struct kws_error *error)
{
	CLEANUP(free) char *words = kws_words_split(word->text, error);
	struct kws_word_graph graph = { 0 };

	return words ? kws_pronounce(&graph, &word->sounds, words, error) : -error->code;
}

static size_t guess_ipa_size(const char *text)
{
	size_t size = IPA_OF_LETTER;

	for (; *text; text++)
		size += *text >= '0' && *text <= '9' ? IPA_OF_DIGIT : IPA_OF_LETTER;
	return size;
}

static int take_ipa(struct kws_grammar_word *word, char *ipa, const char *language,
		    struct kws_error *error)
{
	struct kws_pronunciation way = { 0 };
	int r = kws_ipa_read(&way, ipa, strlen(ipa), language, true, error);

	if (r == 0 && !way.count)
		return kws_fail(error, EINVAL, "it has no sound");
	kws_pronunciations_add(&word->sounds, &way);
	return r;
}

/*
 * One run of espeak-ng reads @count words, each as a clause. If its answer has another number of
 * clauses, a word was none or several, and halving finds it.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int read_batch(struct kws_grammar_word *words, size_t count, struct espeak *espeak,
		      unsigned int *line, struct kws_error *error)
{
	char text[KWS_MAX_IPA_SIZE] = "", ipa[KWS_MAX_IPA_SIZE], *end = text, *rest = ipa;
	size_t clauses = 0;
	int r;

	if (espeak->runs++ == MOST_RUNS)
		return kws_fail(error, E2BIG, "the words pass the limit of %d runs of espeak-ng",
				MOST_RUNS);
	for (size_t i = 0; i < count; i++) {
		kws_words_join_accents(end, words[i].text);
		end = stpcpy(end + strlen(end), " ,\n");
	}
	r = kws_espeak_read(ipa, text, espeak->voice, error);
	for (const char *at = ipa; r == 0 && *at; at++)
		clauses += *at == *KWS_CLAUSE_END && at > ipa && at[-1] != *at;
	if (count == 1) {
		r = r < 0 ? r : take_ipa(words, ipa, espeak->language, error);
		return r < 0 ? refuse_word(words, line, r, error) : 0;
	}
	if (clauses != count) {
		r = read_batch(words, count / 2, espeak, line, error);
		return r < 0 ? r :
			       read_batch(words + count / 2, count - count / 2, espeak, line,
					  error);
	}
	for (size_t i = 0; i < count; i++) {
		r = take_ipa(&words[i], strtok_r(rest, KWS_CLAUSE_END, &rest), espeak->language,
			     error);
		if (r < 0)
			return refuse_word(&words[i], line, r, error);
	}
	return 0;
}

static int read_all(struct kws_sentences *grammar, struct espeak *espeak, unsigned int *line,
		    struct kws_error *error)
{
	int r = 0;

	for (size_t first = 1, end; first < grammar->word_count && r == 0; first = end) {
		size_t size = guess_ipa_size(grammar->words[first].text);

		for (end = first + 1; end < grammar->word_count; end++) {
			size += guess_ipa_size(grammar->words[end].text);
			if (size >= KWS_MAX_IPA_SIZE)
				break;
		}
		r = read_batch(grammar->words + first, end - first, espeak, line, error);
	}
	return r;
}

static int find_sounds(struct kws_sentences *grammar, unsigned int *line, struct kws_error *error)
{
	const struct kws_language *language = grammar->language;
	struct espeak espeak = { .language = language->code };
	int r = 0;

	for (size_t i = 0; i < KWS_MAX_ACCENTS && language->accents[i] && r == 0; i++) {
		espeak.voice = language->accents[i];
		r = read_all(grammar, &espeak, line, error);
	}
	if (language != kws_english)
		return r;
	for (size_t i = 1; i < grammar->word_count; i++) {
		r = look_up(&grammar->words[i], error);
		if (r < 0)
			return refuse_word(&grammar->words[i], line, r, error);
	}
	return kws_grammar_add_casual_ways(grammar, error);
}

static void find_neighbours(struct kws_sentences *grammar)
{
	struct kws_neighbours *nodes = grammar->neighbours;

	for (size_t i = 0; i < grammar->link_count; i++) {
		const struct kws_link *link = &grammar->links[i];
		const struct kws_pronunciations *sounds = &grammar->words[link->word].sounds;

		if (!link->word)
			nodes[link->to].before |= nodes[link->from].before;
		for (const struct kws_pronunciation *way = sounds->ways;
		     way < sounds->ways + sounds->count; way++) {
			nodes[link->from].after |= 1ULL << way->phonemes[0];
			nodes[link->to].before |= 1ULL << way->phonemes[way->count - 1];
		}
	}
	for (size_t i = grammar->link_count; i--;) {
		const struct kws_link *link = &grammar->links[i];

		if (!link->word)
			nodes[link->from].after |= nodes[link->to].after;
		if (link->from < grammar->skipping_node)
			nodes[link->from].goes_on |= link->word || nodes[link->to].goes_on;
	}
}

size_t kws_grammar_count_phonemes(const struct kws_sentences *grammar)
{
	size_t count = 0;

	for (size_t i = 0; i < grammar->link_count; i++) {
		const struct kws_grammar_word *word = &grammar->words[grammar->links[i].word];

		for (size_t way = 0; way < word->sounds.count; way++)
			count += word->sounds.ways[way].count;
	}
	return count;
}

int kws_grammar_pronounce(struct kws_sentences *grammar, unsigned int *line,
			  struct kws_error *error)
{
	const int r = find_sounds(grammar, line, error);

	if (r < 0)
		return r;
	if (kws_grammar_count_phonemes(grammar) > MOST_PHONEMES)
		return kws_fail(error, E2BIG, "the sentences pass the limit of %d phonemes",
				MOST_PHONEMES);
	grammar->neighbours = kws_alloc(grammar->node_count, sizeof(*grammar->neighbours), error);
	if (!grammar->neighbours)
		return -ENOMEM;
	find_neighbours(grammar);
	return 0;
}
