// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "model/manifest.h"

#include <jansson.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <wctype.h>

#include "util/error.h"
#include "util/text.h"

#define NEWEST_VERSION 2
#define VERSION_1_STEP_MS 20
#define MICRO "micro"
#define OPEN_WAKE_WORD "openWakeWord"
/* What linux-voice-assistant takes when a head's manifest has none. */
#define HEAD_CUTOFF 0.7

DEFINE_CLEANUP(json_t *, json_decref)

static const char *get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static bool has_type(const json_t *root, const char *type)
{
	return strcmp(get_text(root, "type"), type) == 0;
}

static json_t *load(const char *name, const char *text, size_t size, struct kws_error *error)
{
	size_t mark = kws_text_mark_length(text, size);
	json_error_t problem = { 0 };
	CLEANUP(json_decref)
	json_t *root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &problem);

	if (has_type(root, MICRO) || has_type(root, OPEN_WAKE_WORD))
		return TAKE(root);

	if (root)
		kws_error_set(error, EINVAL,
			      "%s: not a manifest, whose \"type\" is \"" MICRO
			      "\" or \"" OPEN_WAKE_WORD "\"",
			      name);
	else if (memchr(text, '\0', size))
		kws_error_set(error, EILSEQ, "%s: holds NUL bytes; save it as UTF-8 text", name);
	else if (memmem(text, size, "<html", 5))
		kws_error_set(error, EINVAL, "%s: a web page, not JSON; download the raw file",
			      name);
	else
		kws_error_set(error, EINVAL, "%s:%d: not valid JSON: %s", name, problem.line,
			      problem.text);
	return NULL;
}

bool kws_is_manifest(const char *text, size_t size)
{
	CLEANUP(json_decref) json_t *root = load("", text, size, NULL);

	return root;
}

int kws_manifest_find_model(const char *name, const char *text, size_t size, char path[PATH_MAX],
			    struct kws_error *error)
{
	CLEANUP(json_decref) json_t *root = load(name, text, size, error);
	const char *file = get_text(root, "model");
	int folder = basename(name) - name;

	if (!root)
		return -EINVAL;
	/* Some give the address that the model was published at. Its download lies beside them. */
	if (strstr(file, "://"))
		file = basename(file);
	if (!*file)
		return kws_fail(error, EINVAL, "%s: \"model\" must name the .tflite file", name);
	if (snprintf(path, PATH_MAX, "%.*s%s", file[0] == '/' ? 0 : folder, name, file) >= PATH_MAX)
		return kws_fail(error, ENAMETOOLONG, "%s: \"model\": %m", name);
	return 0;
}

static int get_count(const json_t *object, const char *key, int most, unsigned int *count,
		     struct kws_error *error)
{
	double number = json_number_value(json_object_get(object, key));

	if (!(number >= 1 && number <= most) || number != (int)number)
		return kws_fail(error, EINVAL, "\"%s\" must be a whole number from 1 to %d", key,
				most);
	*count = number;
	return 0;
}

/* Whatever the program's locale is. Where C.UTF-8 is missing, only A to Z change. */
static void write_lower_case(char *out, size_t size, const char *text)
{
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before;
	wchar_t letters[KWS_MAX_LABEL_BYTES + 1];
	size_t count;

	snprintf(out, size, "%s", text);
	for (char *at = out; *at; at++)
		*at += *at >= 'A' && *at <= 'Z' ? 'a' - 'A' : 0;
	if (!utf8)
		return;

	before = uselocale(utf8);
	count = mbstowcs(letters, text, ARRAY_SIZE(letters));
	if (count < ARRAY_SIZE(letters)) {
		for (size_t i = 0; i < count; i++)
			letters[i] = towlower(letters[i]);
		wcstombs(out, letters, size);
	}
	uselocale(before);
	freelocale(utf8);
}

static int take_word(struct kws_card *card, const json_t *root, struct kws_error *error)
{
	const char *word = get_text(root, "wake_word"), *type = get_text(root, "type");
	const json_t *cutoff = json_object_get(json_object_get(root, type), "probability_cutoff");
	double threshold = json_is_number(cutoff) ? json_number_value(cutoff) : -1;
	/* A letter may take more bytes in lower case. */
	char label[2 * KWS_MAX_LABEL_BYTES];
	struct kws_class *class;

	if (!*word || strlen(word) > KWS_MAX_LABEL_BYTES || !kws_text_is_printable(word))
		return kws_fail(error, EINVAL,
				"\"wake_word\" must be printable text of 1 to %d bytes",
				KWS_MAX_LABEL_BYTES);
	if (strcmp(word, "vad") == 0)
		return kws_fail(
			error, EINVAL,
			"this is microWakeWord's voice detector, not a wake word; kwsd does not need it");
	if (!cutoff && has_type(root, OPEN_WAKE_WORD))
		threshold = HEAD_CUTOFF;
	if (threshold < 0 || threshold > 1)
		return kws_fail(error, EINVAL,
				"\"probability_cutoff\" under \"%s\" must be a number from 0 to 1",
				type);

	snprintf(card->spelling, sizeof(card->spelling), "%s", word);
	write_lower_case(label, sizeof(label), word);
	kws_card_clear(card);
	class = kws_card_add_class(card, label, error);
	if (!class)
		return -ENOMEM;
	class->threshold = threshold;
	class->is_keyword = true;
	return 0;
}

/* Nothing depends on them but what clients are told, so an entry that is no tag is left out. */
static void take_languages(struct kws_card *card, const json_t *root)
{
	const json_t *list = json_object_get(root, "trained_languages");
	size_t used = 0;

	for (size_t i = 0; i < json_array_size(list); i++) {
		const char *tag = json_string_value(json_array_get(list, i)) ?: "";

		if (*tag && kws_text_is_printable(tag) && !strchr(tag, ',') &&
		    used + 1 + strlen(tag) <= KWS_MAX_LANGUAGES_BYTES)
			used += snprintf(card->languages + used, sizeof(card->languages) - used,
					 "%s%s", used ? "," : "", tag);
	}
}

static int take_micro(struct kws_card *card, const json_t *root, struct kws_error *error)
{
	const json_t *micro = json_object_get(root, MICRO);
	unsigned int version = 0, step = VERSION_1_STEP_MS;
	int r = get_count(root, "version", NEWEST_VERSION, &version, error);

	r = r ?: take_word(card, root, error);
	if (r == 0 && version == 1)
		r = get_count(micro, "sliding_window_average_size", KWS_MAX_AVERAGE, &card->average,
			      error);
	else if (r == 0)
		r = get_count(micro, "sliding_window_size", KWS_MAX_AVERAGE, &card->average, error) ?:
			    get_count(micro, "feature_step_size", KWS_MAX_ROW_STEP_MS, &step,
				      error);

	card->hop = step * KWS_SAMPLES_PER_MS;
	card->decoder = KWS_DECODER_AVERAGE;
	card->frontend = kws_frontend_find("micro", NULL);
	/* As in ESPHome, the bytes go in unchanged, whatever the scale of the model's input. */
	card->input =
		(struct kws_quantisation){ card->frontend->scale, card->frontend->zero_point };
	return r;
}

int kws_manifest_parse(struct kws_card *card, const char *name, const char *text, size_t size,
		       struct kws_error *error)
{
	CLEANUP(json_decref) json_t *root = load(name, text, size, error);
	int r;

	if (!root)
		return -EINVAL;
	take_languages(card, root);
	if (card->decoder == KWS_DECODER_TRIGGER)
		r = take_word(card, root, error);
	else if (has_type(root, MICRO))
		r = take_micro(card, root, error);
	else
		r = kws_fail(error, EINVAL,
			     "its \"type\" is \"" OPEN_WAKE_WORD
			     "\", but its model is not one of openWakeWord's heads");
	if (r < 0)
		kws_error_prefix(error, "%s", name);
	return r;
}
