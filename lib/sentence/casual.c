// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "sentence/casual.h"

#include <string.h>

#include "util/error.h"

static bool is_vowel(uint8_t phoneme)
{
	static const uint8_t vowels[] = { KWS_AA, KWS_AE, KWS_AH, KWS_AO, KWS_AW,
					  KWS_AY, KWS_EH, KWS_ER, KWS_EY, KWS_IH,
					  KWS_IY, KWS_OW, KWS_OY, KWS_UH, KWS_UW };

	return memchr(vowels, phoneme, sizeof(vowels));
}

static bool has_vowel(const struct kws_pronunciation *way, int first, int end)
{
	while (first < end && !is_vowel(way->phonemes[first]))
		first++;
	return first < end;
}

/* Beyond the word it is the blank. */
static uint8_t get(const struct kws_pronunciation *way, int at)
{
	return at >= 0 && at < way->count ? way->phonemes[at] : KWS_BLANK;
}

static bool may_drop(const struct kws_pronunciation *way, int at)
{
	const uint8_t before = get(way, at - 1), after = get(way, at + 1);

	switch (get(way, at)) {
	case KWS_AH: /* "op'ning" */
		return has_vowel(way, 0, at) && is_vowel(get(way, at + 2)) &&
		       (after == KWS_N || after == KWS_L || after == KWS_R);
	case KWS_L: /* "o'd" */
		return is_vowel(before) && after && !is_vowel(after);
	case KWS_D:
	case KWS_T: /* "nex' song" */
		return at > 1 && !after && !is_vowel(before) && before != KWS_R;
	default:
		return false;
	}
}

/* What else the phoneme may become, or itself. */
static uint8_t get_other(const struct kws_pronunciation *way, int at)
{
	const uint8_t own = get(way, at), after = get(way, at + 1);
	const bool is_inside = has_vowel(way, 0, at) && has_vowel(way, at + 1, way->count);

	if (own == KWS_IH && after == KWS_L) /* "pellow" */
		return KWS_EH;
	if (is_inside && (own == KWS_IH || own == KWS_OW || own == KWS_UW)) /* "telaphone" */
		return KWS_AH;
	if (own == KWS_AE && after == KWS_N && way->count <= 3) /* a weak "and" or "can" */
		return KWS_AH;
	if (own == KWS_AH && way->count == 1) /* a strong "a" */
		return KWS_EY;
	if (own == KWS_DH && !after) /* "with" */
		return KWS_TH;
	return own == KWS_AA ? KWS_AO : own; /* "cot" as "caught" */
}

/* The keys of @known are the lexicon's ways of all words. */
static void add_if_new(struct kws_pronunciations *sounds, const struct kws_pronunciation *way,
		       const json_t *known)
{
	if (!json_object_getn(known, (const char *)way->phonemes, way->count))
		kws_pronunciations_add(sounds, way);
}

static void vary(struct kws_grammar_word *word, const json_t *known)
{
	/* The last sound of "can't" is all that tells it from "can". */
	const bool is_contraction = strchr(word->text, '\'') || strstr(word->text, "’");

	for (unsigned int i = 0, count = word->sounds.count; i < count; i++) {
		const struct kws_pronunciation *usual = &word->sounds.ways[i];

		for (int at = 0; at < usual->count; at++) {
			struct kws_pronunciation way = *usual;

			if (may_drop(usual, at) && !is_contraction)
				memmove(way.phonemes + at, way.phonemes + at + 1, --way.count - at);
			else
				way.phonemes[at] = get_other(usual, at);
			add_if_new(&word->sounds, &way, known);
		}
	}
}

int kws_grammar_add_casual_ways(struct kws_sentences *grammar, struct kws_error *error)
{
	json_auto_t *known = json_object();

	for (size_t i = 1; i < grammar->word_count; i++) {
		const struct kws_pronunciations *sounds = &grammar->words[i].sounds;

		for (const struct kws_pronunciation *way = sounds->ways;
		     way < sounds->ways + sounds->count; way++) {
			if (json_object_setn_new(known, (const char *)way->phonemes, way->count,
						 json_null()) < 0)
				return kws_fail(error, ENOMEM, "%m");
		}
	}
	for (size_t i = 1; i < grammar->word_count; i++)
		vary(&grammar->words[i], known);
	return 0;
}
