// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Each setting: where it is offered, and how its value is read. */
#include <stdio.h>
#include <string.h>

#include "model/card.h"
#include "phrase/commas.h"
#include "runtime/assignment.h"
#include "util/error.h"
#include "util/settings.h"
#include "util/text.h"

static bool is_auto(const struct kws_assignment *a)
{
	return kws_setting_is(a->value, "auto");
}

static int set_text(const struct kws_assignment *a, const char *value, char **text)
{
	free(*text);
	*text = strdup(value);
	return *text ? 0 : kws_fail(a->error, ENOMEM, "%m");
}

static int set_count(const struct kws_assignment *a, long least, long most, unsigned int *count)
{
	long number = 0;

	if (!is_auto(a) && kws_parse_integer(a->value, least, most, &number, a->error) < 0)
		return -EINVAL;
	*count = number;
	return 0;
}

/* An absolute path means the same to the clients that read it on the bus. */
static int resolve_path(const struct kws_assignment *a, const char *value, char name[PATH_MAX])
{
	const char *file = a->file ?: "", *slash = strrchr(file, '/');
	int folder_length = slash ? slash - file + 1 : 0;
	CLEANUP(free) char *cwd = NULL;
	int length;

	if (value[0] == '/' || (!a->file && !a->config->wants_absolute_paths)) {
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

static int resolve_model(const struct kws_assignment *a, const char *value, char name[PATH_MAX])
{
	if (strpbrk(value, "./") || strlen(value) >= PATH_MAX)
		return resolve_path(a, value, name);
	snprintf(name, PATH_MAX, "%s", value);
	return 0;
}

static int add_each(const struct kws_assignment *a,
		    int (*add)(const struct kws_assignment *a, const char *item))
{
	CLEANUP(free) char *list = strdup(a->value);
	char *rest = list, *item;
	int r = list ? 0 : kws_fail(a->error, ENOMEM, "%m");

	while (r >= 0 && (item = kws_list_next(&rest)))
		r = item[0] ? add(a, item) :
			      kws_fail(a->error, EINVAL, "the list has an empty item");
	return r;
}

static int set_model_name(const struct kws_assignment *a, const char *value, char **name)
{
	char resolved[PATH_MAX];
	int r = resolve_model(a, value, resolved);

	if (r < 0 || kws_setting_is(value, "auto"))
		return r;
	return set_text(a, resolved, name);
}

static int set_device(const struct kws_assignment *a)
{
	struct kws_audio_config *audio = &a->config->audio;

	if (!kws_text_is_printable(a->value))
		return kws_fail(a->error, EILSEQ, "the name is not printable UTF-8");
	if (strlen(a->value) >= sizeof(audio->device))
		return kws_fail(a->error, ENAMETOOLONG,
				"the name is longer than the limit of %zu bytes",
				sizeof(audio->device) - 1);
	audio->any_device = is_auto(a);
	snprintf(audio->device, sizeof(audio->device), "%s",
		 is_auto(a) ? KWS_DEFAULT_DEVICE : a->value);
	return 0;
}

static int set_rate(const struct kws_assignment *a)
{
	return set_count(a, KWS_MIN_RATE, KWS_MAX_RATE, &a->config->audio.rate);
}

static int set_channels(const struct kws_assignment *a)
{
	return set_count(a, 1, KWS_MAX_CHANNELS, &a->config->audio.channels);
}

static int set_channel(const struct kws_assignment *a)
{
	return set_count(a, 1, KWS_MAX_CHANNELS, &a->config->audio.channel);
}

static int set_reference(const struct kws_assignment *a)
{
	long number = 0;

	if (!kws_setting_is(a->value, "none") &&
	    kws_parse_integer(a->value, 1, KWS_MAX_CHANNELS, &number, a->error) < 0)
		return -EINVAL;
	a->config->audio.reference = number;
	return 0;
}

static int set_format(const struct kws_assignment *a)
{
	a->config->audio.format = KWS_FORMAT_AUTO;
	for (int format = 0; kws_format_get_name(format); format++) {
		if (kws_setting_is(a->value, kws_format_get_name(format)))
			a->config->audio.format = format;
	}
	if (a->config->audio.format == KWS_FORMAT_AUTO && !is_auto(a))
		return kws_fail(a->error, EINVAL,
				"'%s' is not a sample format such as S16_LE, S24_3LE or S32_LE",
				a->value);
	return 0;
}

static int set_gain(const struct kws_assignment *a)
{
	return kws_parse_decibels(a->value, &a->config->audio.gain, a->error);
}

static int add_model(const struct kws_assignment *a, const char *value)
{
	struct kws_config *config = a->config;
	int r;

	if (config->model_count == KWS_MAX_MODELS)
		return kws_fail(a->error, EDQUOT, "more models than the limit of %d",
				KWS_MAX_MODELS);
	if (config->model_count && kws_setting_is(value, "auto"))
		return kws_fail(a->error, EINVAL, "only the first model can be auto");
	r = set_model_name(a, value, &config->models[config->model_count]);
	if (r == 0)
		config->model_count++;
	return r;
}

static int set_model(const struct kws_assignment *a)
{
	char path[PATH_MAX] = "";

	if (!a->file && !a->config->models_overridden)
		kws_config_forget_models(a->config);
	a->config->models_overridden = !a->file;

	/* A file may have a comma in its name. */
	if (!a->file ||
	    (resolve_model(a, a->value, path) >= 0 && path[0] == '/' && access(path, F_OK) == 0))
		return add_model(a, a->value);
	return add_each(a, add_model);
}

static const struct kws_language **get_language(const struct kws_assignment *a)
{
	return a->file ? &a->config->file_language : &a->config->override_language;
}

static int set_language(const struct kws_assignment *a)
{
	const struct kws_language *language = kws_language_find(a->value, a->error);
	struct kws_config *config = a->config;

	if (!language)
		return -EINVAL;
	config->language_is_late |= config->phrase_count && language != *get_language(a);
	*get_language(a) = language;
	return 0;
}

static int add_phrase(const struct kws_assignment *a, const char *text)
{
	struct kws_config *config = a->config;
	struct kws_phrase phrase;
	int r;

	if (config->phrase_count == KWS_MAX_PHRASES)
		return kws_fail(a->error, EDQUOT, "more phrases than the limit of %d",
				KWS_MAX_PHRASES);
	r = kws_phrase_parse_in(&phrase, text, *get_language(a), a->error);
	if (r < 0)
		return r;
	config->phrases[config->phrase_count] = kws_phrase_keep(&phrase);
	if (!config->phrases[config->phrase_count])
		return kws_fail(a->error, ENOMEM, "%m");
	config->phrase_count++;
	return 0;
}

static int set_keywords(const struct kws_assignment *a)
{
	if (!a->file && !a->config->phrases_overridden)
		kws_config_forget_phrases(a->config);
	a->config->phrases_overridden = !a->file;
	a->config->language_is_late = false;

	if (!a->file && kws_phrase_check_commas(a->value, a->error) < 0)
		return -EINVAL;
	if (a->is_one_item)
		return add_phrase(a, a->value);
	return kws_setting_is(a->value, "none") ? 0 : add_each(a, add_phrase);
}

static int set_sentences(const struct kws_assignment *a)
{
	struct kws_config *config = a->config;
	char path[PATH_MAX];
	int r = resolve_path(a, a->value, path);

	if (r < 0)
		return r;
	if (config->sentences_overridden)
		return kws_fail(a->error, EINVAL, "put all the sentences in one file");
	config->sentences_overridden = !a->file;
	kws_sentences_free(TAKE(config->sentences));
	if (kws_setting_is(a->value, "none"))
		return 0;
	config->sentences = kws_sentences_open(path, a->error);
	return config->sentences ? 0 : -EINVAL;
}

static int add_wake_word(const struct kws_assignment *a, const char *text)
{
	char **after = a->config->after;

	if (after[KWS_MAX_WAKE_WORDS - 1])
		return kws_fail(a->error, EDQUOT, "more wake words than the limit of %d",
				KWS_MAX_WAKE_WORDS);
	if (kws_phrase_check_commas(text, a->error) < 0)
		return -EINVAL;
	while (*after)
		after++;
	return set_text(a, text, after);
}

static int set_after(const struct kws_assignment *a)
{
	if (!a->file && !a->config->after_overridden)
		kws_config_forget_wake_words(a->config);
	a->config->after_overridden = !a->file;
	if (kws_setting_is(a->value, "none"))
		return 0;
	return a->is_one_item ? add_wake_word(a, a->value) : add_each(a, add_wake_word);
}

static int set_confirmer(const struct kws_assignment *a)
{
	char path[PATH_MAX] = "none";
	int r = 0;

	free(TAKE(a->config->confirmer));
	a->config->confirmer_overridden = !a->file;
	if (is_auto(a))
		return 0;
	if (!kws_setting_is(a->value, "none"))
		r = resolve_path(a, a->value, path);
	if (r < 0)
		return r;
	return set_text(a, path, &a->config->confirmer);
}

static int set_confirmer_program(const struct kws_assignment *a)
{
	return set_text(a, a->value, &a->config->confirmer_program);
}

static int set_verifier(const struct kws_assignment *a)
{
	free(TAKE(a->config->verifier));
	a->config->no_verifier = kws_setting_is(a->value, "none");
	return a->config->no_verifier ? 0 : set_model_name(a, a->value, &a->config->verifier);
}

static int set_backend(const struct kws_assignment *a)
{
	a->config->backend = KWS_BACKEND_AUTO;
	for (int backend = 0; kws_backend_get_name(backend); backend++) {
		if (kws_setting_is(a->value, kws_backend_get_name(backend)))
			a->config->backend = backend;
	}
	if (a->config->backend == KWS_BACKEND_AUTO && !is_auto(a))
		return kws_fail(a->error, EINVAL, "'%s' is not auto, apu, apu-listen or cpu",
				a->value);
	return 0;
}

static int set_recording_backend(const struct kws_assignment *a)
{
	if (set_backend(a) < 0)
		return kws_fail(a->error, EINVAL, "'%s' is not auto, apu or cpu", a->value);
	return 0;
}

static int set_threshold(const struct kws_assignment *a)
{
	const char *equals = a->file ? NULL : strrchr(a->value, '=');
	struct kws_config *config = a->config;

	if (equals)
		return kws_config_add_threshold(config, a->value, equals - a->value, equals + 1, 0,
						a->error);

	/* Of two overrides the later wins, but the file's [thresholds] stay. */
	while (config->threshold_count && !config->thresholds[config->threshold_count - 1].line)
		free(config->thresholds[--config->threshold_count].keyword);
	config->threshold = KWS_THRESHOLD_AUTO;
	return is_auto(a) ? 0 : kws_parse_real(a->value, 0, 1, &config->threshold, a->error);
}

static int set_debounce(const struct kws_assignment *a)
{
	a->config->debounce = 0;
	return is_auto(a) ? 0 : kws_parse_debounce(a->value, &a->config->debounce, a->error);
}

static int set_release(const struct kws_assignment *a)
{
	return set_count(a, 1, KWS_MAX_RELEASE, &a->config->release);
}

static int set_skip_quiet(const struct kws_assignment *a)
{
	return kws_parse_bool(a->value, &a->config->skip_quiet, a->error);
}

static int set_keep_recent(const struct kws_assignment *a)
{
	return set_count(a, 0, KWS_MAX_RECENT, &a->config->keep_recent);
}

static int set_no_skip(const struct kws_assignment *a)
{
	a->config->skip_quiet = false;
	return 0;
}

/* clang-format off */
const struct kws_option kws_options[] = {
	{ "device", set_device, KWS_IN_FILE | KWS_IN_KWSD, "PCM",
	  "the ALSA device, as 'arecord -L' lists it" },
	{ "rate", set_rate, .places = KWS_IN_FILE },
	{ "format", set_format, .places = KWS_IN_FILE },
	{ "channels", set_channels, .places = KWS_IN_FILE },
	{ "language", set_language, KWS_IN_FILE | KWS_IN_PROGRAMS, "LANG",
	  "of the phrases that follow: en (at first), de, es,\n"
	  "fr, it, nl or pt" },
	{ "keyword", set_keywords, KWS_IN_FILE | KWS_IN_PROGRAMS, "PHRASE",
	  "a phrase to listen for, or PHRASE=PHONEMES; may be\n"
	  "repeated; without a model, only phrases are heard" },
	{ "keywords", set_keywords, .places = KWS_IN_FILE },
	{ "sentences", set_sentences, KWS_IN_FILE | KWS_IN_KWSD | KWS_IN_DETECT, "FILE",
	  "commands with slots, in Home Assistant's YAML" },
	{ "after", set_after, KWS_IN_FILE | KWS_IN_KWSD | KWS_IN_DETECT, "PHRASE",
	  "sentences count only after this keyword; may be\n"
	  "repeated" },
	{ "model", set_model, KWS_IN_FILE | KWS_IN_PROGRAMS, "MODEL",
	  "commands, wake-words, or a model's name or file;\n"
	  "may be repeated" },
	{ "confirmer", set_confirmer, KWS_IN_FILE | KWS_IN_PROGRAMS, "DIR|none",
	  "the Whisper model that confirms keywords; by\n"
	  "default that of kwsd-confirmer-download, if any" },
	{ "confirmer-program", set_confirmer_program, .places = 0 },
	{ "verifier", set_verifier, KWS_IN_FILE | KWS_IN_PROGRAMS, "MODEL|none",
	  "a model that decides; the first model is its gate" },
	{ "backend", set_backend, KWS_IN_FILE | KWS_IN_KWSD, "NAME",
	  "auto (the default), apu, apu-listen or cpu" },
	{ "backend", set_recording_backend, KWS_IN_DETECT, "NAME",
	  "auto (the default), apu or cpu" },
	{ "threshold", set_threshold, KWS_IN_FILE | KWS_IN_WYOMING | KWS_IN_DETECT, "[WORD=]T",
	  "the least confidence, 0 to 1; may be repeated" },
	{ "debounce", set_debounce, KWS_IN_FILE | KWS_IN_DETECT, "N",
	  "windows in a row that must hold a keyword" },
	{ "trigger-level", set_debounce, KWS_IN_WYOMING, "N",
	  "windows in a row that must hold a keyword" },
	{ "release", set_release, KWS_IN_FILE | KWS_IN_DETECT, "N",
	  "windows without a word before it can fire again" },
	{ "channel", set_channel, KWS_IN_FILE | KWS_IN_DETECT, "N",
	  "auto (the default), or a channel, counted from 1" },
	{ "reference-channel", set_reference, KWS_IN_FILE | KWS_IN_KWSD | KWS_IN_DETECT, "N",
	  "the channel with what the device plays, to cancel it" },
	{ "gain", set_gain, KWS_IN_FILE | KWS_IN_DETECT, "DB",
	  "amplify the audio" },
	{ "skip-quiet", set_skip_quiet, .places = KWS_IN_FILE },
	{ "keep-recent", set_keep_recent, .places = KWS_IN_FILE },
	{ "no-skip", set_no_skip, KWS_IN_DETECT, NULL,
	  "run the models on silence and steady noise too" },
	{},
};
/* clang-format on */

const struct kws_option *kws_option_find(const char *name, unsigned int places)
{
	for (const struct kws_option *option = kws_options; option->name; option++) {
		if ((!places || option->places & places) && kws_setting_is(name, option->name))
			return option;
	}
	return NULL;
}
