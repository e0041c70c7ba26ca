/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The settings of kwsd.conf(5). One table of options gives the keys of the file, the flags of the
 * programs, their help, and the keys of kws_config_set(). A value is checked when it is set, and
 * against the models when a runtime makes a detector.
 */
#ifndef KWS_RUNTIME_CONFIG_H
#define KWS_RUNTIME_CONFIG_H

#include <limits.h>

#include "phrase/phrase.h"
#include "util/macros.h"

#define KWS_DEFAULT_DEVICE "default"
#define KWS_DEVICE_SIZE 512
#define KWS_MAX_RECENT 32
#define KWS_BACKEND_AUTO (-1)
#define KWS_FORMAT_AUTO (-1)
#define KWS_THRESHOLD_AUTO (-1.0)
/* A format for the message of kws_detector_check_keyword(). */
#define KWS_SHORT_PHRASES_WARNING "Turned off: %s under [thresholds]."

/* A rate, channel count or channel of 0 is chosen automatically. */
struct kws_audio_config {
	char device[KWS_DEVICE_SIZE];
	bool any_device; /* if @device is absent, any other that can capture will do */
	unsigned int rate, channels, channel;
	unsigned int reference; /* 0 if there is none */
	int format;		/* an enum kws_sample_format */
	double gain;
};

struct kws_threshold_config {
	char *keyword;
	double value;
	unsigned int line; /* 0 for an override */
};

/* An override is a value from a flag or a call, as against one from the file. */
struct kws_config {
	struct kws_audio_config audio;
	int backend; /* an enum kws_backend */
	/* Names or paths. NULL stands for the default, which only the first can be. */
	char *models[KWS_MAX_MODELS], *verifier;
	size_t model_count;
	bool no_verifier;
	const struct kws_phrase *phrases[KWS_MAX_PHRASES]; /* from kws_phrase_keep() */
	size_t phrase_count;
	struct kws_sentences *sentences;     /* may be NULL */
	char *after[KWS_MAX_WAKE_WORDS + 1]; /* ends with NULL */
	bool sentences_overridden, after_overridden;
	/* Of the phrases that follow: in the file, and among the overrides. */
	const struct kws_language *file_language, *override_language;
	bool language_is_late; /* phrases came before the last one, and none after it */
	char *confirmer;       /* a path, "none", or NULL for the downloaded model */
	char *confirmer_program;
	bool models_overridden, phrases_overridden, confirmer_overridden;

	double threshold;
	struct kws_threshold_config thresholds[KWS_MAX_PHRASES + KWS_MAX_CLASSES];
	size_t threshold_count;
	unsigned int debounce, release; /* 0 leaves the model's own */
	bool skip_quiet;
	unsigned int keep_recent; /* events, and as many near misses; only kwsd heeds it */

	char *file; /* NULL if none was read */
	/* The file's paths are always made absolute. With this, those of overrides are too. */
	bool wants_absolute_paths;
};

DEFINE_CLEANUP(struct kws_config *, kws_config_free)

void kws_config_forget_models(struct kws_config *config);
void kws_config_forget_phrases(struct kws_config *config);
void kws_config_forget_wake_words(struct kws_config *config);
/* Takes the first @length bytes of @keyword. */
int kws_config_add_threshold(struct kws_config *config, const char *keyword, size_t length,
			     const char *value, unsigned int line, struct kws_error *error);

/* Where an option is offered. kws_config_set() takes any. */
enum kws_option_place {
	KWS_IN_FILE = 1 << 0,
	KWS_IN_KWSD = 1 << 1,
	KWS_IN_WYOMING = 1 << 2,
	KWS_IN_DETECT = 1 << 3,
	KWS_IN_PROGRAMS = KWS_IN_KWSD | KWS_IN_WYOMING | KWS_IN_DETECT,
};

struct kws_assignment;

struct kws_option {
	const char *name;
	int (*set)(const struct kws_assignment *assignment);
	unsigned int places;
	/* Of a flag: what its value is called, or NULL if it takes none, and lines of help. */
	const char *value_name, *help;
};

/* It ends with a name of NULL. Two options of one name differ in their places. */
extern const struct kws_option kws_options[];

/* NULL if there is none. With @places of 0, any place will do. */
const struct kws_option *kws_option_find(const char *name, unsigned int places);
/* As kws_config_set(). Too many models, phrases or thresholds are EDQUOT. */
int kws_config_override(struct kws_config *config, const struct kws_option *option,
			const char *value, struct kws_error *error);
/* Fails if the last language came after the phrases that it must have been meant for. */
int kws_config_check_language(const struct kws_config *config, struct kws_error *error);
/* Take the text of the file @name, in whose folder relative paths start. */
int kws_config_parse(struct kws_config *config, const char *name, const char *text, size_t size,
		     struct kws_error *error);

/* Whether it has phrases or sentences, for which the phoneme model listens. */
static inline bool kws_config_has_text(const struct kws_config *config)
{
	return config->phrase_count || config->sentences;
}

/* The fewest channels that include both the one to listen to and the reference. */
unsigned int kws_audio_config_get_least_channels(const struct kws_audio_config *config);
bool kws_audio_config_equal(const struct kws_audio_config *a, const struct kws_audio_config *b);
/* A conditioner with the gain, channel and reference of @config, which keeps the channels. */
struct kws_conditioner *kws_audio_config_new_conditioner(const struct kws_audio_config *config,
							 enum kws_sample_format format,
							 unsigned int rate, unsigned int channels,
							 kws_audio_fn on_audio, void *userdata,
							 struct kws_error *error);

/* ALSA's name for a format; NULL past the last. */
const char *kws_format_get_name(int format);

#endif
