// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/rarity-card.h"

#include <string.h>

#include "util/error.h"
#include "util/settings.h"

#define LARGEST_NUMBER 1000
#define LEAST_DECADE 0.01
/* What a card of format 2 leaves unsaid, as measured with the model of release 1.1. */
#define CLEAR_COST 0.5
#define CLEAR_COST_A_PHONEME 0.3
#define CTC_CLARITY 6

struct reading {
	const struct kws_card *card;
	bool is_ctc;
	bool has_row[KWS_ENGLISH_SYMBOLS];
};

static int read_numbers(float *numbers, unsigned int count, const char *list, double least,
			struct kws_error *error)
{
	CLEANUP(free) char *copy = strdup(list);
	char *rest = copy, *item;
	unsigned int found = 0;

	if (!copy)
		return kws_fail(error, ENOMEM, "%m");
	while ((item = strtok_r(rest, " \t", &rest))) {
		double number;
		int r = kws_parse_real(item, least, LARGEST_NUMBER, &number, error);

		if (r < 0)
			return r;
		if (found++ < count)
			numbers[found - 1] = number;
	}
	return found == count ? 0 :
				kws_fail(error, EINVAL, "needs %u numbers, not %u", count, found);
}

static int read_linear(struct kws_linear *linear, const char *list, double least,
		       struct kws_error *error)
{
	float numbers[2] = { 0 };
	int r = read_numbers(numbers, ARRAY_SIZE(numbers), list, least, error);

	*linear = (struct kws_linear){ numbers[0], numbers[1] };
	return r;
}

static int read_ends(struct kws_rarity_tables *tables, const char *list, struct kws_error *error)
{
	float needs[KWS_ENGLISH_SYMBOLS] = { 0 };
	int r = read_numbers(needs + 1, KWS_ENGLISH_SYMBOLS - 1, list, -LARGEST_NUMBER, error);

	for (int symbol = 0; symbol < KWS_ENGLISH_SYMBOLS; symbol++)
		tables->need[symbol][KWS_BLANK] = needs[symbol];
	return r;
}

/* The share of English, and then a need for each of the model's classes. */
static int read_foreign(const struct kws_card *card, const char *list, struct kws_error *error)
{
	struct kws_foreign_rarity *foreign = &card->rarity->foreign;
	float numbers[1 + KWS_SYMBOLS] = { 0 };
	int r = read_numbers(numbers, 1 + card->class_count, list, -LARGEST_NUMBER, error);

	foreign->english_share = numbers[0];
	for (int symbol = 0; symbol < KWS_SYMBOLS; symbol++)
		foreign->need[symbol] = numbers[1 + card->class_of_symbol[symbol]];
	return r;
}

static int take_row(const struct kws_setting *setting, void *userdata, struct kws_error *error)
{
	struct reading *reading = userdata;
	struct kws_rarity_tables *tables = reading->card->rarity;
	int before = kws_symbol_find(setting->key, strlen(setting->key));

	if (!kws_setting_is(setting->section, "rarity"))
		return 0;
	if (!tables)
		return kws_fail(error, EINVAL, "[rarity] needs decoder = search");
	if (kws_setting_is(setting->key, "decade"))
		return read_linear(&tables->decade, setting->value, 0, error);
	if (!reading->is_ctc && kws_setting_is(setting->key, "clear"))
		return read_linear(&tables->clear, setting->value, -LARGEST_NUMBER, error);
	if (!reading->is_ctc && kws_setting_is(setting->key, "clarity"))
		return read_numbers(&tables->least_clarity, 1, setting->value, -LARGEST_NUMBER,
				    error);
	if (!reading->is_ctc && kws_setting_is(setting->key, "foreign"))
		return read_foreign(reading->card, setting->value, error);
	if (!reading->is_ctc && kws_setting_is(setting->key, "end"))
		return read_ends(tables, setting->value, error);

	if (kws_setting_is(setting->key, "start"))
		before = KWS_BLANK;
	if (before < 0 || before >= KWS_ENGLISH_SYMBOLS)
		return kws_fail(error, EINVAL, "no such setting in [rarity]");
	reading->has_row[before] = true;
	return read_numbers(tables->need[before] + 1, KWS_ENGLISH_SYMBOLS - 1, setting->value,
			    -LARGEST_NUMBER, error);
}

/* Format 2 gives the cost that a match may have, where a perfect one has none. */
static void migrate_from_costs(struct kws_rarity_tables *tables)
{
	const float perfect = 2 * KWS_CLEAR_HALF;

	for (int before = 0; before < KWS_ENGLISH_SYMBOLS; before++) {
		float *needs = tables->need[before];

		for (int phoneme = KWS_BLANK + 1; phoneme < KWS_ENGLISH_SYMBOLS; phoneme++)
			needs[phoneme] = perfect - KWS_CTC_WEIGHT * needs[phoneme];
	}
	tables->decade.constant *= KWS_CTC_WEIGHT;
	tables->decade.a_phoneme *= KWS_CTC_WEIGHT;
	tables->clear.constant = -KWS_CTC_WEIGHT * CLEAR_COST;
	tables->clear.a_phoneme = perfect - KWS_CTC_WEIGHT * CLEAR_COST_A_PHONEME;
	tables->least_clarity = CTC_CLARITY;
}

static int take_symbols(const struct kws_setting *setting, void *userdata, struct kws_error *error)
{
	char **list = userdata;

	if (!kws_setting_is(setting->section, "model") || !kws_setting_is(setting->key, "symbols"))
		return 0;
	*list = *list ?: strdup(setting->value);
	return *list ? 0 : kws_fail(error, ENOMEM, "%m");
}

static int add_symbol(struct kws_card *card, enum kws_symbol symbol, struct kws_error *error)
{
	struct kws_class *class = kws_card_add_class(card, kws_symbol_get_name(symbol), error);

	if (!class)
		return -ENOMEM;
	class->is_keyword = false;
	card->class_of_symbol[symbol] = card->class_count - 1;
	return 0;
}

/* The blank, and then those of @list, or without one ARPAbet's. */
static int add_symbols(struct kws_card *card, char *list, struct kws_error *error)
{
	const char *name;
	int r = 0;

	for (int symbol = KWS_BLANK; r == 0 && symbol < (list ? 1 : KWS_ENGLISH_SYMBOLS); symbol++)
		r = add_symbol(card, symbol, error);
	while (r == 0 && list && (name = strtok_r(list, " \t", &list))) {
		const int symbol = kws_symbol_find(name, strlen(name));

		if (symbol <= KWS_BLANK || card->class_of_symbol[symbol])
			return kws_fail(error, EINVAL, "'symbols' has '%s', which is %s", name,
					symbol <= KWS_BLANK ? "no phoneme" : "there twice");
		r = add_symbol(card, symbol, error);
	}
	for (int symbol = KWS_BLANK + 1; r == 0 && symbol < KWS_SYMBOLS; symbol++) {
		uint8_t *class = &card->class_of_symbol[symbol];

		*class = *class ?: card->class_of_symbol[kws_symbol_get_nearest_english(symbol)];
		if (!*class)
			return kws_fail(error, EINVAL, "'symbols' lacks %s",
					kws_symbol_get_name(symbol));
	}
	return r;
}

static int read_symbols(struct kws_card *card, const char *name, const char *text, size_t size,
			struct kws_error *error)
{
	CLEANUP(free) char *list = NULL;
	int r = kws_settings_parse(name, text, size, take_symbols, &list, error);

	if (r < 0)
		return r;
	if (card->decoder != KWS_DECODER_SEARCH)
		return list ? kws_fail(error, EINVAL, "%s: 'symbols' needs decoder = search",
				       name) :
			      0;
	if (card->class_count)
		return kws_fail(error, EINVAL,
				"%s: a phoneme model's labels are fixed; remove 'labels'", name);
	r = add_symbols(card, list, error);
	if (r < 0) {
		kws_error_prefix(error, "%s", name);
		return r;
	}
	card->rarity = kws_alloc(1, sizeof(*card->rarity), error);
	if (!card->rarity)
		return -ENOMEM;
	card->rarity->foreign.english_share = 1;
	return 0;
}

int kws_card_parse_rarity(struct kws_card *card, long format, const char *name, const char *text,
			  size_t size, struct kws_error *error)
{
	int r = read_symbols(card, name, text, size, error);
	struct reading reading = { .card = card, .is_ctc = format < 3 };

	if (r == 0)
		r = kws_settings_parse(name, text, size, take_row, &reading, error);
	if (r < 0 || !card->rarity)
		return r;
	if (card->hop != KWS_HOP_SAMPLES)
		return kws_fail(error, EINVAL, "%s: a phoneme model's row-step must be 20", name);
	if (card->rarity->decade.constant < LEAST_DECADE ||
	    memchr(reading.has_row, false, KWS_ENGLISH_SYMBOLS))
		return kws_fail(
			error, EINVAL,
			"%s: [rarity] needs a 'decade' above 0, 'start', and a line for each phoneme",
			name);
	if (!reading.is_ctc && card->rarity->clear.a_phoneme <= 0)
		return kws_fail(error, EINVAL, "%s: [rarity] needs a 'clear' that grows", name);

	card->frame_scores = reading.is_ctc ? card->class_count : 4 * card->class_count - 1;
	if (reading.is_ctc)
		migrate_from_costs(card->rarity);
	return 0;
}
