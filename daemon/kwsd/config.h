/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The settings of kwsd.conf(5). This file and config.c need libkws alone. */
#ifndef KWSD_CONFIG_H
#define KWSD_CONFIG_H

#include <limits.h>

#include "phrase/phrase.h"
#include "util/macros.h"

#define CONFIG_DEVICE_SIZE 512
#define CONFIG_BACKEND_AUTO (-1)
#define CONFIG_FORMAT_AUTO (-1)
#define CONFIG_THRESHOLD_UNSET (-1.0)
/* A format for the message of kws_detector_check_keyword(). */
#define CONFIG_SHORT_PHRASES_WARNING "Turned off: %s under [thresholds]."

/* A rate, channel count or channel of 0 is chosen automatically. */
struct audio_config {
	char device[CONFIG_DEVICE_SIZE];
	bool any_device; /* if @device is absent, any other that can capture will do */
	unsigned int rate, channels, channel;
	unsigned int reference; /* 0 if there is none */
	int format;		/* an enum kws_sample_format */
	double gain;
};

struct keyword_config {
	char *keyword;
	double threshold;
	unsigned int line;
};

struct config {
	struct audio_config audio;
	int backend; /* an enum kws_backend */
	/* Names or absolute paths. NULL stands for the default, which only the first can be. */
	char *models[KWS_MAX_MODELS], *verifier;
	size_t model_count;
	bool models_from_flags;
	bool no_verifier;
	/* Typed phrases, each with its sounds, so that adding it to a detector needs no lexicon. */
	char *phrases[KWS_MAX_PHRASES];
	size_t phrase_count;
	bool phrases_from_flags;
	char *confirmer; /* an absolute path, "none", or NULL for the downloaded model */
	bool confirmer_from_flag;
	double threshold;
	unsigned int debounce, release; /* 0 leaves the model's own */
	bool skip_quiet;

	char *file; /* NULL if none was read */
	struct keyword_config keywords[KWS_MAX_PHRASES + KWS_MAX_CLASSES];
	size_t keyword_count;
};

/* A configuration with every default. */
struct config *config_new(struct kws_error *error);
void config_free(struct config *config);
DEFINE_CLEANUP(struct config *, config_free)

/* Take the text of the file @name, in whose folder relative paths start. */
int config_parse(struct config *config, const char *name, const char *text, size_t size,
		 struct kws_error *error);
int config_read(struct config *config, const char *path, struct kws_error *error);

/*
 * Take one setting from the command line. The first model or phrase from there replaces those of
 * the file. Naming the flag in an error is left to the caller.
 */
int config_set(struct config *config, const char *key, const char *value, struct kws_error *error);

/* "NAME=SOUNDS", which parses as the same phrase. The caller frees it. */
char *phrase_spell_out(const struct kws_phrase *phrase);

/* The fewest channels that include both the one to listen to and the reference. */
unsigned int audio_config_get_least_channels(const struct audio_config *config);
bool audio_config_equal(const struct audio_config *a, const struct audio_config *b);

/* ALSA's name for a format; NULL past the last. */
const char *config_format_name(int format);

#endif
