// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/rarity-card.h"

#include <string.h>

#include "util/error.h"
#include "util/settings.h"

#define LARGEST_NUMBER 1000
#define LEAST_DECADE 0.01

struct reading {
	struct kws_rarity_tables *tables;
	bool has_row[KWS_SYMBOLS];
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

static int take_row(const struct kws_setting *setting, void *userdata, struct kws_error *error)
{
	struct reading *reading = userdata;
	int before = kws_symbol_find(setting->key, strlen(setting->key));
	float decade[2] = { 0 };

	if (!kws_setting_is(setting->section, "rarity"))
		return 0;
	if (!reading->tables)
		return kws_fail(error, EINVAL, "[rarity] needs decoder = search");
	if (kws_setting_is(setting->key, "decade")) {
		int r = read_numbers(decade, ARRAY_SIZE(decade), setting->value, 0, error);

		reading->tables->decade = decade[0];
		reading->tables->decade_a_phoneme = decade[1];
		return r;
	}

	if (kws_setting_is(setting->key, "start"))
		before = KWS_BLANK;
	if (before < 0)
		return kws_fail(error, EINVAL, "no such setting in [rarity]");
	reading->has_row[before] = true;
	return read_numbers(reading->tables->budget[before] + 1, KWS_SYMBOLS - 1, setting->value,
			    -LARGEST_NUMBER, error);
}

static int add_symbols(struct kws_card *card, const char *name, struct kws_error *error)
{
	if (card->class_count)
		return kws_fail(error, EINVAL,
				"%s: a phoneme model's labels are fixed; remove 'labels'", name);
	for (int symbol = 0; symbol < KWS_SYMBOLS; symbol++) {
		struct kws_class *class =
			kws_card_add_class(card, kws_symbol_get_name(symbol), error);

		if (!class)
			return -ENOMEM;
		class->is_keyword = false;
	}
	card->rarity = kws_alloc(1, sizeof(*card->rarity), error);
	return card->rarity ? 0 : -ENOMEM;
}

int kws_card_parse_rarity(struct kws_card *card, const char *name, const char *text, size_t size,
			  struct kws_error *error)
{
	int r = card->decoder == KWS_DECODER_SEARCH ? add_symbols(card, name, error) : 0;
	struct reading reading = { .tables = card->rarity };

	r = r ?: kws_settings_parse(name, text, size, take_row, &reading, error);
	if (r < 0 || !card->rarity)
		return r;
	if (card->hop != KWS_HOP_SAMPLES)
		return kws_fail(error, EINVAL, "%s: a phoneme model's row-step must be 20", name);
	if (card->rarity->decade < LEAST_DECADE || memchr(reading.has_row, false, KWS_SYMBOLS))
		return kws_fail(
			error, EINVAL,
			"%s: [rarity] needs a 'decade' above 0, 'start', and a line for each phoneme",
			name);
	return 0;
}
