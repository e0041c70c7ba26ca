// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "config.h"

#include <stdio.h>
#include <string.h>

#include "model/card.h"
#include "phrase/commas.h"
#include "util/error.h"
#include "util/file.h"
#include "util/settings.h"
#include "util/text.h"

#define DEFAULT_DEVICE "default"

/* One value on its way into a configuration. */
struct assignment {
	struct config *config;
	const char *value;
	const char *file; /* NULL on the command line */
	struct kws_error *error;
	bool is_one_item; /* a comma in the value does not make it a list */
};

const char *config_format_name(int format)
{
	static const char *const names[] = {
		[KWS_FORMAT_S16_LE] = "S16_LE",
		[KWS_FORMAT_S16_BE] = "S16_BE",
		[KWS_FORMAT_S24_LE] = "S24_LE",
		[KWS_FORMAT_S24_BE] = "S24_BE",
		[KWS_FORMAT_S24_3LE] = "S24_3LE",
		[KWS_FORMAT_S24_3BE] = "S24_3BE",
		[KWS_FORMAT_S32_LE] = "S32_LE",
		[KWS_FORMAT_S32_BE] = "S32_BE",
		[KWS_FORMAT_FLOAT_LE] = "FLOAT_LE",
		[KWS_FORMAT_FLOAT_BE] = "FLOAT_BE",
		[KWS_FORMAT_S8] = "S8",
		[KWS_FORMAT_U8] = "U8",
	};

	return (size_t)format < ARRAY_SIZE(names) ? names[format] : NULL;
}

static bool is_auto(const struct assignment *a)
{
	return kws_setting_is(a->value, "auto");
}

static int set_count(const struct assignment *a, long least, long most, unsigned int *count)
{
	long number = 0;

	if (!is_auto(a) && kws_parse_integer(a->value, least, most, &number, a->error) < 0)
		return -EINVAL;
	*count = number;
	return 0;
}

/* Paths are made absolute, so that they mean the same to the clients that read them on the bus. */
static int resolve_path(const struct assignment *a, const char *value, char name[PATH_MAX])
{
	const char *file = a->file ?: "", *slash = strrchr(file, '/');
	int folder_length = slash ? slash - file + 1 : 0;
	CLEANUP(free) char *cwd = NULL;
	int length;

	if (value[0] == '/') {
		length = snprintf(name, PATH_MAX, "%s", value);
	} else if (file[0] == '/') {
		length = snprintf(name, PATH_MAX, "%.*s%s", folder_length, file, value);
	} else {
		cwd = getcwd(NULL, 0);
		if (!cwd)
			return kws_fail(a->error, errno, "the working directory: %m");
		length = snprintf(name, PATH_MAX, "%s/%.*s%s", cwd, folder_length, file, value);
	}
	if (length >= PATH_MAX)
		return kws_fail(a->error, ENAMETOOLONG,
				"the path is longer than the limit of %d bytes", PATH_MAX - 1);
	return 0;
}

static int resolve_model(const struct assignment *a, const char *value, char name[PATH_MAX])
{
	if (strpbrk(value, "./") || strlen(value) >= PATH_MAX)
		return resolve_path(a, value, name);
	snprintf(name, PATH_MAX, "%s", value);
	return 0;
}

static int add_each(const struct assignment *a,
		    int (*add)(const struct assignment *a, const char *item))
{
	CLEANUP(free) char *list = strdup(a->value);
	char *rest = list, *item;
	int r = list ? 0 : kws_fail(a->error, ENOMEM, "%m");

	while (r >= 0 && (item = kws_list_next(&rest)))
		r = item[0] ? add(a, item) :
			      kws_fail(a->error, EINVAL, "the list has an empty item");
	return r;
}

static int set_model_name(const struct assignment *a, const char *value, char **name)
{
	char resolved[PATH_MAX];
	int r = resolve_model(a, value, resolved);

	if (r < 0 || kws_setting_is(value, "auto"))
		return r;
	*name = strdup(resolved);
	return *name ? 0 : kws_fail(a->error, ENOMEM, "%m");
}

static int set_device(const struct assignment *a)
{
	struct audio_config *audio = &a->config->audio;

	if (!kws_text_is_printable(a->value))
		return kws_fail(a->error, EILSEQ, "the name is not printable UTF-8");
	if (strlen(a->value) >= sizeof(audio->device))
		return kws_fail(a->error, ENAMETOOLONG,
				"the name is longer than the limit of %zu bytes",
				sizeof(audio->device) - 1);
	audio->any_device = is_auto(a);
	snprintf(audio->device, sizeof(audio->device), "%s",
		 is_auto(a) ? DEFAULT_DEVICE : a->value);
	return 0;
}

static int set_rate(const struct assignment *a)
{
	return set_count(a, KWS_MIN_RATE, KWS_MAX_RATE, &a->config->audio.rate);
}

static int set_channels(const struct assignment *a)
{
	return set_count(a, 1, KWS_MAX_CHANNELS, &a->config->audio.channels);
}

static int set_channel(const struct assignment *a)
{
	return set_count(a, 1, KWS_MAX_CHANNELS, &a->config->audio.channel);
}

static int set_reference(const struct assignment *a)
{
	long number = 0;

	if (!kws_setting_is(a->value, "none") &&
	    kws_parse_integer(a->value, 1, KWS_MAX_CHANNELS, &number, a->error) < 0)
		return -EINVAL;
	a->config->audio.reference = number;
	return 0;
}

static int set_format(const struct assignment *a)
{
	a->config->audio.format = CONFIG_FORMAT_AUTO;
	for (int format = 0; config_format_name(format); format++) {
		if (kws_setting_is(a->value, config_format_name(format)))
			a->config->audio.format = format;
	}
	if (a->config->audio.format == CONFIG_FORMAT_AUTO && !is_auto(a))
		return kws_fail(a->error, EINVAL,
				"'%s' is not a sample format such as S16_LE, S24_3LE or S32_LE",
				a->value);
	return 0;
}

static int set_gain(const struct assignment *a)
{
	return kws_parse_decibels(a->value, &a->config->audio.gain, a->error);
}

static void forget_models(struct config *config)
{
	for (size_t i = 0; i < config->model_count; i++)
		free(TAKE(config->models[i]));
	config->model_count = 0;
}

static int add_model(const struct assignment *a, const char *value)
{
	struct config *config = a->config;

	if (config->model_count == KWS_MAX_MODELS)
		return kws_fail(a->error, E2BIG, "more models than the limit of %d",
				KWS_MAX_MODELS);
	if (config->model_count && kws_setting_is(value, "auto"))
		return kws_fail(a->error, EINVAL, "only the first model can be auto");
	return set_model_name(a, value, &config->models[config->model_count++]);
}

static int set_model(const struct assignment *a)
{
	char path[PATH_MAX] = "";

	if (!a->file && !a->config->models_from_flags)
		forget_models(a->config);
	a->config->models_from_flags = !a->file;

	/* A file may have a comma in its name. */
	if (!a->file ||
	    (resolve_model(a, a->value, path) >= 0 && path[0] == '/' && access(path, F_OK) == 0))
		return add_model(a, a->value);
	return add_each(a, add_model);
}

char *phrase_spell_out(const struct kws_phrase *phrase)
{
	char text[sizeof(phrase->name) + KWS_MAX_PRONUNCIATIONS * (3 * KWS_MAX_PHONEMES + 3)];
	char *end = stpcpy(text, phrase->name);

	for (unsigned int i = 0; i < phrase->sounds.count; i++) {
		end = stpcpy(end, i ? " | " : "=");
		end += strlen(kws_pronunciation_format(&phrase->sounds.ways[i], end));
	}
	return strdup(text);
}

static void forget_phrases(struct config *config)
{
	while (config->phrase_count)
		free(config->phrases[--config->phrase_count]);
}

static int add_phrase(const struct assignment *a, const char *text)
{
	struct config *config = a->config;
	struct kws_phrase phrase;
	int r;

	if (config->phrase_count == KWS_MAX_PHRASES)
		return kws_fail(a->error, E2BIG, "more phrases than the limit of %d",
				KWS_MAX_PHRASES);
	r = kws_phrase_parse(&phrase, text, a->error);
	if (r < 0)
		return r;
	config->phrases[config->phrase_count] = phrase_spell_out(&phrase);
	if (!config->phrases[config->phrase_count])
		return kws_fail(a->error, ENOMEM, "%m");
	config->phrase_count++;
	return 0;
}

static int set_keywords(const struct assignment *a)
{
	if (!a->file && !a->config->phrases_from_flags)
		forget_phrases(a->config);
	a->config->phrases_from_flags = !a->file;

	if (!a->file && kws_phrase_check_commas(a->value, a->error) < 0)
		return -EINVAL;
	if (a->is_one_item)
		return add_phrase(a, a->value);
	return kws_setting_is(a->value, "none") ? 0 : add_each(a, add_phrase);
}

static int set_confirmer(const struct assignment *a)
{
	char path[PATH_MAX] = "none";
	int r = 0;

	free(TAKE(a->config->confirmer));
	a->config->confirmer_from_flag = !a->file;
	if (is_auto(a))
		return 0;
	if (!kws_setting_is(a->value, "none"))
		r = resolve_path(a, a->value, path);
	if (r < 0)
		return r;
	a->config->confirmer = strdup(path);
	return a->config->confirmer ? 0 : kws_fail(a->error, ENOMEM, "%m");
}

static int set_verifier(const struct assignment *a)
{
	free(TAKE(a->config->verifier));
	a->config->no_verifier = kws_setting_is(a->value, "none");
	return a->config->no_verifier ? 0 : set_model_name(a, a->value, &a->config->verifier);
}

static int set_backend(const struct assignment *a)
{
	a->config->backend = CONFIG_BACKEND_AUTO;
	for (int backend = 0; kws_backend_get_name(backend); backend++) {
		if (kws_setting_is(a->value, kws_backend_get_name(backend)))
			a->config->backend = backend;
	}
	if (a->config->backend == CONFIG_BACKEND_AUTO && !is_auto(a))
		return kws_fail(a->error, EINVAL, "'%s' is not auto, apu, apu-listen or cpu",
				a->value);
	return 0;
}

static int set_threshold(const struct assignment *a)
{
	a->config->threshold = CONFIG_THRESHOLD_UNSET;
	return is_auto(a) ? 0 : kws_parse_real(a->value, 0, 1, &a->config->threshold, a->error);
}

static int set_debounce(const struct assignment *a)
{
	a->config->debounce = 0;
	return is_auto(a) ? 0 : kws_parse_debounce(a->value, &a->config->debounce, a->error);
}

static int set_release(const struct assignment *a)
{
	return set_count(a, 1, KWS_MAX_RELEASE, &a->config->release);
}

static int set_skip_quiet(const struct assignment *a)
{
	return kws_parse_bool(a->value, &a->config->skip_quiet, a->error);
}

static const struct {
	const char *name;
	int (*set)(const struct assignment *a);
} keys[] = {
	{ "device", set_device },	  { "rate", set_rate },
	{ "format", set_format },	  { "channels", set_channels },
	{ "channel", set_channel },	  { "gain", set_gain },
	{ "model", set_model },		  { "verifier", set_verifier },
	{ "backend", set_backend },	  { "threshold", set_threshold },
	{ "debounce", set_debounce },	  { "release", set_release },
	{ "skip-quiet", set_skip_quiet }, { "keywords", set_keywords },
	{ "confirmer", set_confirmer },	  { "reference-channel", set_reference },
};

static int assign(const struct assignment *a, const char *key)
{
	if (kws_setting_is(key, "keyword"))
		key = "keywords";
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!kws_setting_is(key, keys[i].name))
			continue;
		if (!a->value[0])
			return kws_fail(a->error, EINVAL, "the value is missing");
		return keys[i].set(a);
	}
	return kws_fail(
		a->error, EINVAL,
		"unknown setting; see kwsd.conf(5) (a keyword's threshold goes under [thresholds])");
}

static int add_keyword(struct config *config, const struct kws_setting *setting,
		       struct kws_error *error)
{
	struct keyword_config entry = { .line = setting->line };

	if (config->keyword_count == ARRAY_SIZE(config->keywords))
		return kws_fail(error, E2BIG, "more thresholds than the limit of %zu",
				ARRAY_SIZE(config->keywords));
	if (kws_parse_real(setting->value, 0, 1, &entry.threshold, error) < 0) {
		kws_error_prefix(error, "as a keyword under [thresholds]");
		return -EINVAL;
	}
	entry.keyword = strdup(setting->key);
	if (!entry.keyword)
		return kws_fail(error, ENOMEM, "%m");
	config->keywords[config->keyword_count++] = entry;
	return 0;
}

static int on_setting(const struct kws_setting *setting, void *userdata, struct kws_error *error)
{
	struct config *config = userdata;
	const struct assignment a = { config, setting->value, config->file, error,
				      setting->quoted && kws_setting_is(setting->key, "keyword") };

	if (!setting->section[0])
		return assign(&a, setting->key);
	if (kws_setting_is(setting->section, "thresholds"))
		return add_keyword(config, setting, error);
	return kws_fail(error, EINVAL, "unknown section [%s]; the only one is [thresholds]",
			setting->section);
}

int config_parse(struct config *config, const char *name, const char *text, size_t size,
		 struct kws_error *error)
{
	free(config->file);
	config->file = strdup(name);
	if (!config->file)
		return kws_fail(error, ENOMEM, "%m");
	return kws_settings_parse(name, text, size, on_setting, config, error);
}

int config_read(struct config *config, const char *path, struct kws_error *error)
{
	CLEANUP(free) uint8_t *text = NULL;
	size_t size;
	int r = kws_file_read(path, KWS_SETTINGS_MAX_BYTES, &text, &size, error);

	return r < 0 ? r : config_parse(config, path, (const char *)text, size, error);
}

int config_set(struct config *config, const char *key, const char *value, struct kws_error *error)
{
	return assign(&(struct assignment){ config, value, NULL, error, true }, key);
}

struct config *config_new(struct kws_error *error)
{
	struct config *config = kws_alloc(1, sizeof(*config), error);

	if (!config)
		return NULL;
	config->audio = (struct audio_config){
		.device = DEFAULT_DEVICE,
		.any_device = true,
		.format = CONFIG_FORMAT_AUTO,
	};
	config->backend = CONFIG_BACKEND_AUTO;
	config->threshold = CONFIG_THRESHOLD_UNSET;
	config->skip_quiet = true;
	return config;
}

void config_free(struct config *config)
{
	if (!config)
		return;
	for (size_t i = 0; i < config->keyword_count; i++)
		free(config->keywords[i].keyword);
	forget_models(config);
	forget_phrases(config);
	free(config->confirmer);
	free(config->verifier);
	free(config->file);
	free(config);
}

unsigned int audio_config_get_least_channels(const struct audio_config *config)
{
	return MAX(config->channel, config->reference ? MAX(config->reference, 2) : 1);
}

bool audio_config_equal(const struct audio_config *a, const struct audio_config *b)
{
	return strcmp(a->device, b->device) == 0 && a->any_device == b->any_device &&
	       a->rate == b->rate && a->channels == b->channels && a->channel == b->channel &&
	       a->reference == b->reference && a->format == b->format && a->gain == b->gain;
}
