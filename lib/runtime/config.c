// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "runtime/config.h"

#include <string.h>

#include "util/error.h"
#include "util/settings.h"

void kws_config_forget_models(struct kws_config *config)
{
	for (size_t i = 0; i < config->model_count; i++)
		free(TAKE(config->models[i]));
	config->model_count = 0;
}

void kws_config_forget_phrases(struct kws_config *config)
{
	while (config->phrase_count)
		kws_phrase_release(config->phrases[--config->phrase_count]);
}

void kws_config_forget_wake_words(struct kws_config *config)
{
	for (size_t i = 0; i < KWS_MAX_WAKE_WORDS; i++)
		free(TAKE(config->after[i]));
}

int kws_config_add_threshold(struct kws_config *config, const char *keyword, size_t length,
			     const char *value, unsigned int line, struct kws_error *error)
{
	struct kws_threshold_config entry = { .line = line };

	if (config->threshold_count == ARRAY_SIZE(config->thresholds))
		return kws_fail(error, EDQUOT, "more thresholds than the limit of %zu",
				ARRAY_SIZE(config->thresholds));
	if (kws_parse_real(value, 0, 1, &entry.value, error) < 0)
		return -EINVAL;
	entry.keyword = strndup(keyword, length);
	if (!entry.keyword)
		return kws_fail(error, ENOMEM, "%m");
	config->thresholds[config->threshold_count++] = entry;
	return 0;
}

int kws_config_check_language(const struct kws_config *config, struct kws_error *error)
{
	if (!config->language_is_late)
		return 0;
	return kws_fail(
		error, EINVAL,
		"a language applies to the phrases after it, and none follows; put it first");
}

struct kws_config *kws_config_new(struct kws_error *error)
{
	struct kws_config *config = kws_alloc(1, sizeof(*config), error);

	if (!config)
		return NULL;
	config->audio = (struct kws_audio_config){
		.device = KWS_DEFAULT_DEVICE,
		.any_device = true,
		.format = KWS_FORMAT_AUTO,
	};
	config->backend = KWS_BACKEND_AUTO;
	config->threshold = KWS_THRESHOLD_AUTO;
	config->skip_quiet = true;
	config->file_language = config->override_language = kws_english;
	return config;
}

void kws_config_free(struct kws_config *config)
{
	if (!config)
		return;
	for (size_t i = 0; i < config->threshold_count; i++)
		free(config->thresholds[i].keyword);
	kws_config_forget_models(config);
	kws_config_forget_phrases(config);
	kws_config_forget_wake_words(config);
	kws_sentences_free(config->sentences);
	free(config->confirmer);
	free(config->confirmer_program);
	free(config->verifier);
	free(config->file);
	free(config);
}
