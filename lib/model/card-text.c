// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reads a card's INI text over its defaults. */
#include "model/card.h"

#include <string.h>

#include "model/background.h"
#include "model/rarity-card.h"
#include "util/error.h"
#include "util/text.h"
#include "util/settings.h"

#define CARD_FORMAT 3
#define DEFAULT_WINDOWS 3
#define DEFAULT_AVERAGE 5
#define DEFAULT_LEAD_IN_MS 2000
#define MAX_LEAD_IN_MS 5000
/* The silence that follows a stream must bring the last scores out. */
#define MAX_DELAY_MS 400
#define UNSET INT32_MIN

struct reading {
	struct kws_card *card;
	long format;
	double threshold;
};

static struct kws_class *find_class(struct kws_card *card, const char *label)
{
	for (unsigned int i = 0; i < card->class_count; i++)
		if (kws_text_same_name(card->classes[i].label, label))
			return &card->classes[i];
	return NULL;
}

static int add_label(struct kws_card *card, const char *label, struct kws_error *error)
{
	if (!*label)
		return kws_fail(error, EINVAL, "label %u is empty", card->class_count + 1);
	if (strlen(label) > KWS_MAX_LABEL_BYTES)
		return kws_fail(error, EINVAL, "label %u passes the limit of %d bytes",
				card->class_count + 1, KWS_MAX_LABEL_BYTES);
	if (strpbrk(label, "[]\"=;"))
		return kws_fail(error, EINVAL,
				"'%s' holds one of [ ] \" = ; (write labels as: yes, no, unknown)",
				label);
	if (!kws_label_is_background(label) && find_class(card, label))
		return kws_fail(error, EINVAL, "'%s' is there twice", label);
	if (card->class_count == KWS_MAX_CLASSES)
		return kws_fail(error, EINVAL, "more labels than the limit of %d", KWS_MAX_CLASSES);
	return kws_card_add_class(card, label, error) ? 0 : -ENOMEM;
}

static int mark_background(struct kws_card *card, const char *label, struct kws_error *error)
{
	struct kws_class *class = find_class(card, label);

	if (!class)
		return kws_fail(error, EINVAL, "'%s' is not one of the 'labels'", label);
	class->is_keyword = false;
	return 0;
}

static int take_list(struct kws_card *card, const char *list,
		     int (*take)(struct kws_card *, const char *, struct kws_error *),
		     struct kws_error *error)
{
	CLEANUP(free) char *copy = strdup(list);
	char *rest = copy, *item;
	int r = copy ? 0 : kws_fail(error, ENOMEM, "%m");

	while (r == 0 && (item = kws_list_next(&rest)))
		r = take(card, item, error);
	return r;
}

static int set_labels(struct kws_card *card, const char *list, struct kws_error *error)
{
	kws_card_clear(card);
	return take_list(card, list, add_label, error);
}

int kws_card_init(struct kws_card *card, bool is_mlperf, struct kws_error *error)
{
	card->frontend = kws_frontend_find("mfcc", error);
	card->debounce = DEFAULT_WINDOWS;
	/* The APU's own rule lets a keyword fire again after one window without it. */
	card->release = is_mlperf ? 1 : DEFAULT_WINDOWS;
	card->average = DEFAULT_AVERAGE;
	card->hop = KWS_HOP_SAMPLES;
	card->lead_in = DEFAULT_LEAD_IN_MS * KWS_SAMPLES_PER_MS;
	if (!is_mlperf)
		return 0;
	return set_labels(card, "down,go,left,no,off,on,right,stop,up,yes,silence,unknown", error);
}

static int set_count(unsigned int *count, const char *value, long most, struct kws_error *error)
{
	long number;
	int r = kws_parse_integer(value, 1, most, &number, error);

	if (r >= 0)
		*count = number;
	return r;
}

static int set_duration(unsigned int *samples, const char *milliseconds, long least, long most,
			struct kws_error *error)
{
	long number;
	int r = kws_parse_integer(milliseconds, least, most, &number, error);

	if (r >= 0)
		*samples = number * KWS_SAMPLES_PER_MS;
	return r;
}

static int set_decoder(struct kws_card *card, const char *name, struct kws_error *error)
{
	/* The last is for heads alone, which have no card. */
	for (size_t i = 0; i < KWS_DECODER_TRIGGER; i++) {
		if (kws_setting_is(name, kws_decoder_get_name(i))) {
			card->decoder = i;
			return 0;
		}
	}
	return kws_fail(error, EINVAL,
			"no decoder is called '%s'; there are debounce, average and search", name);
}

static int set_scale(struct kws_quantisation *edge, const char *value, struct kws_error *error)
{
	double number;
	int r = kws_parse_real(value, 1e-9, 1e9, &number, error);

	if (r >= 0)
		edge->scale = number;
	return r;
}

static int set_zero_point(struct kws_quantisation *edge, const char *value, struct kws_error *error)
{
	long number;
	int r = kws_parse_integer(value, INT8_MIN, UINT8_MAX, &number, error);

	if (r >= 0)
		edge->zero_point = number;
	return r;
}

static int take_format(const struct kws_setting *setting, void *userdata, struct kws_error *error)
{
	struct reading *reading = userdata;
	int r;

	if (!kws_setting_is(setting->section, "model") || !kws_setting_is(setting->key, "format"))
		return 0;
	r = kws_parse_integer(setting->value, 1, INT32_MAX, &reading->format, error);
	if (r >= 0 && reading->format > CARD_FORMAT)
		return kws_fail(
			error, ENOTSUP,
			"card format %ld needs a newer kwsd; this one reads formats 1 to %d",
			reading->format, CARD_FORMAT);
	return r;
}

/* The keys of [model] that format 2 added. */
static int take_newer(struct reading *reading, const char *key, const char *value,
		      struct kws_error *error)
{
	struct kws_card *card = reading->card;
	int r = 0;

	if (kws_setting_is(key, "decoder"))
		r = set_decoder(card, value, error);
	else if (kws_setting_is(key, "average"))
		r = set_count(&card->average, value, KWS_MAX_AVERAGE, error);
	else if (kws_setting_is(key, "row-step"))
		r = set_duration(&card->hop, value, 1, KWS_MAX_ROW_STEP_MS, error);
	else if (kws_setting_is(key, "lead-in"))
		r = set_duration(&card->lead_in, value, 0, MAX_LEAD_IN_MS, error);
	else if (kws_setting_is(key, "delay"))
		r = set_duration(&card->delay, value, 0, MAX_DELAY_MS, error);
	else if (kws_setting_is(key, "background"))
		card->names_background = true;
	else
		return kws_fail(error, EINVAL, "no such setting in [model]");
	return reading->format < 2 ? kws_fail(error, EINVAL, "this setting needs format = 2") : r;
}

static int take_model(const struct kws_setting *setting, void *userdata, struct kws_error *error)
{
	struct reading *reading = userdata;
	struct kws_card *card = reading->card;
	const char *key = setting->key, *value = setting->value;

	if (kws_setting_is(setting->section, "thresholds") ||
	    kws_setting_is(setting->section, "rarity"))
		return 0;
	if (!kws_setting_is(setting->section, "model"))
		return kws_fail(error, EINVAL,
				"a card's settings belong under [model] or [thresholds]");
	if (kws_setting_is(key, "format") ||
	    (kws_setting_is(key, "symbols") && reading->format >= 3))
		return 0;
	if (kws_setting_is(key, "frontend")) {
		card->frontend = kws_frontend_find(value, error);
		return card->frontend ? 0 : -EINVAL;
	}
	if (kws_setting_is(key, "labels"))
		return set_labels(card, value, error);
	if (kws_setting_is(key, "threshold"))
		return kws_parse_real(value, 0, 1, &reading->threshold, error);
	if (kws_setting_is(key, "debounce"))
		return kws_parse_debounce(value, &card->debounce, error);
	if (kws_setting_is(key, "release"))
		return set_count(&card->release, value, KWS_MAX_RELEASE, error);
	if (kws_setting_is(key, "input-scale"))
		return set_scale(&card->input, value, error);
	if (kws_setting_is(key, "input-zero-point"))
		return set_zero_point(&card->input, value, error);
	if (kws_setting_is(key, "output-scale"))
		return set_scale(&card->output, value, error);
	if (kws_setting_is(key, "output-zero-point"))
		return set_zero_point(&card->output, value, error);
	return take_newer(reading, key, value, error);
}

static int take_background(const struct kws_setting *setting, void *userdata,
			   struct kws_error *error)
{
	if (!kws_setting_is(setting->section, "model") ||
	    !kws_setting_is(setting->key, "background"))
		return 0;
	return take_list(userdata, setting->value, mark_background, error);
}

static int take_threshold(const struct kws_setting *setting, void *userdata,
			  struct kws_error *error)
{
	if (!kws_setting_is(setting->section, "thresholds"))
		return 0;

	struct kws_class *class = find_class(userdata, setting->key);

	if (!class || !class->is_keyword)
		return kws_fail(error, EINVAL, "not one of the keywords in 'labels'");
	return kws_parse_real(setting->value, 0, 1, &class->threshold, error);
}

static bool half_given(const struct kws_quantisation *edge)
{
	return (edge->scale == 0) != (edge->zero_point == UNSET);
}

static int check_whole(const struct reading *reading, struct kws_error *error)
{
	const struct kws_card *card = reading->card;
	bool streaming = card->decoder != KWS_DECODER_DEBOUNCE;

	if (!card->class_count)
		return kws_fail(error, EINVAL,
				"[model] needs 'labels', in the order of the model's outputs");
	if (half_given(&card->input) || half_given(&card->output))
		return kws_fail(error, EINVAL, "the %s needs both its scale and its zero point",
				half_given(&card->input) ? "input" : "output");
	if (streaming && card->frontend->id == KWS_FRONTEND_MFCC)
		return kws_fail(error, EINVAL,
				"a streaming model needs frontend = logmel or micro");
	if (card->hop != KWS_HOP_SAMPLES &&
	    !(streaming && card->frontend->id == KWS_FRONTEND_MICRO))
		return kws_fail(
			error, EINVAL,
			"only a streaming model with frontend = micro can have another row-step than 20");
	return streaming ? 0 : kws_check_background(card, error);
}

/* In passes, so that the order of lines is free and a newer format is refused as such. */
int kws_card_parse(struct kws_card *card, const char *name, const char *text, size_t size,
		   struct kws_error *error)
{
	struct reading reading = { .card = card, .format = 1, .threshold = KWS_DEFAULT_THRESHOLD };
	int r = kws_settings_parse(name, text, size, take_format, &reading, error);

	card->input.zero_point = card->output.zero_point = UNSET;
	if (r == 0)
		r = kws_settings_parse(name, text, size, take_model, &reading, error);
	if (r == 0)
		r = kws_card_parse_rarity(card, reading.format, name, text, size, error);
	if (r < 0)
		return r;
	r = check_whole(&reading, error);
	if (r < 0) {
		kws_error_prefix(error, "%s", name);
		return r;
	}

	for (unsigned int i = 0; i < card->class_count; i++)
		card->classes[i].threshold = reading.threshold;
	r = kws_settings_parse(name, text, size, take_background, card, error);
	return r < 0 ? r : kws_settings_parse(name, text, size, take_threshold, card, error);
}
