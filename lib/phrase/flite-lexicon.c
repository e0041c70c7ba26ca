// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Flite's lexicon, letter rules and number names. They only read their tables once set up. */
#include <flite/flite.h>
#include <pthread.h>

#include "phrase/lexicon.h"
#include "phrase/names.h"
#include "util/error.h"

/* Flite installs no headers for its English. */
cst_lexicon *cmu_lex_init(void);
int us_aswd(const char *word);
cst_val *en_exp_number(const char *digits);
cst_val *en_exp_digits(const char *digits);
cst_val *en_exp_id(const char *digits);
cst_val *en_exp_ordinal(const char *digits);

#define LONGEST_NUMBER 12

DEFINE_CLEANUP(cst_val *, delete_val)

struct entry {
	char word[8], phonemes[20];
};

/* Common words with a second sound that the lexicon lacks. */
static const struct entry others[] = {
	{ "thirty", "TH ER T IY" }, { "twenty", "T W EH N IY" },
	{ "am", "EY EH M" },	    { "st", "S EY N T" },
	{ "min", "M IH N AH T S" }, { "the", "DH IY" },
	{ "to", "T AH" },	    { "read", "R IY D" },
	{ "either", "AY DH ER" },   { "route", "R AW T" },
	{ "data", "D AE T AH" },    { "zero", "Z IY R OW" },
	{ "led", "EH L IY D IY" },  { "wi", "W AY" },
	{ "isnt", "IH Z AH N T" },  { "dr", "D AA K T ER" },
	{ "our", "AA R" },	    { "towards", "T AO R D Z" },
};

/* Sounds that are no words, and would be spelt. Each stands for its drawn-out forms too. */
static const struct entry noises[] = {
	{ "ah", "AA" },	     { "aw", "AO" },	  { "hm", "HH M" },
	{ "hm", "HH AH M" }, { "mhm", "M HH M" }, { "shh", "SH" },
	{ "psst", "P S T" }, { "hey", "HH EY" },  { "um", "AH M" },
};

/* The lexicon has no apostrophes, and would read "I'll" as "ill". */
static const struct {
	char ending[4], phonemes[4];
} contractions[] = {
	{ "'d", "D" }, { "'ll", "L" }, { "'m", "M" }, { "'re", "R" }, { "'s", "Z" }, { "'ve", "V" },
};

static const cst_lexicon *lexicon;

static void set_up(void)
{
	lexicon = cmu_lex_init();
}

/* @part is a part of speech, or NULL for the usual one. */
static int append_word(struct kws_pronunciation *way, const char *word, const char *part,
		       struct kws_error *error)
{
	CLEANUP(delete_val) cst_val *phones = lex_lookup(lexicon, word, part, NULL);
	int r = 0;

	for (const cst_val *phone = phones; phone && r == 0; phone = val_cdr(phone))
		r = kws_pronunciation_parse(way, val_string(val_car(phone)), error);
	return r;
}

static void add_reading(char readings[KWS_MAX_NUMBER_BYTES], const char *digits,
			cst_val *(*name)(const char *))
{
	CLEANUP(delete_val) cst_val *words = name(digits);

	for (const cst_val *word = words; word; word = val_cdr(word)) {
		size_t used = strlen(readings);
		const char *separator = word == words ? "|" : "_";

		snprintf(readings + used, KWS_MAX_NUMBER_BYTES - used, "%s%s",
			 used ? separator : "", val_string(val_car(word)));
	}
}

/* 1205 may be read as a quantity, digit by digit or as a year. */
int kws_lexicon_read_number(const char *number, char readings[KWS_MAX_NUMBER_BYTES],
			    struct kws_error *error)
{
	char digits[LONGEST_NUMBER + 1] = "";
	size_t length = strspn(number, "0123456789");

	if (length > LONGEST_NUMBER)
		return kws_fail(error, E2BIG, "a number has more than %d digits", LONGEST_NUMBER);
	memcpy(digits, number, length);
	*readings = '\0';
	if (number[length]) {
		add_reading(readings, digits, en_exp_ordinal);
		return 0;
	}

	if (digits[0] != '0')
		add_reading(readings, digits, en_exp_number);
	if (length > 2 || digits[0] == '0') {
		add_reading(readings, digits, en_exp_digits);
		add_reading(readings, digits, en_exp_id);
	}
	return 0;
}

static int spell(const char *word, struct kws_pronunciations *ways, struct kws_error *error)
{
	struct kws_pronunciation way = { 0 };
	int r = 0;

	/* As a noun, "a" is the letter. */
	for (; *word && r == 0; word++)
		r = append_word(&way, (char[]){ *word, '\0' }, "n", error);
	if (r == 0)
		kws_pronunciations_add(ways, &way);
	return r;
}

static const char *sound_of_ending(const char *ending, const struct kws_pronunciation *stem)
{
	static const uint8_t hissing[] = { KWS_CH, KWS_JH, KWS_S, KWS_SH, KWS_Z, KWS_ZH };
	static const uint8_t voiceless[] = { KWS_F, KWS_K, KWS_P, KWS_T, KWS_TH };

	if (strcmp(ending, "'s") == 0 && stem->count) {
		if (memchr(hissing, stem->phonemes[stem->count - 1], sizeof(hissing)))
			return "IH Z";
		if (memchr(voiceless, stem->phonemes[stem->count - 1], sizeof(voiceless)))
			return "S";
	}
	for (size_t i = 0; i < ARRAY_SIZE(contractions); i++) {
		if (strcmp(ending, contractions[i].ending) == 0)
			return contractions[i].phonemes;
	}
	return NULL;
}

/* Whether @word is @plain with any of its letters repeated, as in "hmmm". */
static bool draws_out(const char *word, const char *plain)
{
	for (; *plain && *word == *plain; plain++)
		word += plain[1] == *plain ? 1 : strspn(word, (char[]){ *plain, '\0' });
	return !*word && !*plain;
}

static void add_entry(struct kws_pronunciations *ways, const struct entry *entry)
{
	struct kws_pronunciation way = { 0 };

	kws_pronunciation_parse(&way, entry->phonemes, NULL);
	kws_pronunciations_add(ways, &way);
}

static void add_name(struct kws_pronunciations *ways, const char *sounds)
{
	while (*sounds) {
		struct kws_pronunciation way = { 0 };
		size_t length = strcspn(sounds, "|");
		char names[3 * KWS_MAX_PHONEMES] = "";

		memcpy(names, sounds, length);
		kws_pronunciation_parse(&way, names, NULL);
		kws_pronunciations_add(ways, &way);
		sounds += length + (sounds[length] == '|');
	}
}

static int look_up_letters(const char *word, struct kws_pronunciations *ways,
			   struct kws_error *error)
{
	static const char *const parts[] = { NULL, "n", "v" };
	bool is_word = word[1] == '\0' || in_lex(lexicon, word, NULL, NULL);
	bool only_spelt = false;
	int r = 0;

	add_name(ways, kws_names_find(word) ?: "");
	for (size_t i = 0; i < ARRAY_SIZE(noises); i++) {
		if (draws_out(word, noises[i].word))
			add_entry(ways, &noises[i]);
	}
	if (ways->count)
		return 0;

	/* Letters such as "tv" are spelt. Some real words look as odd, so both ways are kept. */
	if (!is_word && !us_aswd(word))
		only_spelt = spell(word, ways, error) == 0 && !strpbrk(word, "aeiouy");
	for (size_t i = 0; i < ARRAY_SIZE(parts) && r == 0 && !only_spelt; i++) {
		struct kws_pronunciation way = { 0 };

		r = append_word(&way, word, parts[i], error);
		kws_pronunciations_add(ways, &way);
	}
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (strcmp(word, others[i].word) == 0)
			add_entry(ways, &others[i]);
	}
	return r;
}

int kws_lexicon_look_up(const char *word, struct kws_pronunciations *ways, struct kws_error *error)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *ending = strrchr(word, '\'');
	CLEANUP(free) char *letters = kws_alloc(strlen(word) + 1, 1, error);
	int r;

	if (!letters)
		return -ENOMEM;
	pthread_once(&once, set_up);

	if (ending && !sound_of_ending(ending, &(struct kws_pronunciation){ 0 }))
		ending = NULL;
	for (char *end = letters; *word && word != ending; word++) {
		if (*word != '\'')
			*end++ = *word;
	}
	r = look_up_letters(letters, ways, error);
	for (unsigned int i = 0; ending && i < ways->count && r == 0; i++)
		r = kws_pronunciation_parse(&ways->ways[i], sound_of_ending(ending, &ways->ways[i]),
					    error);
	return r;
}
