// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "mirror.h"

#include "client.h"

static const char *get_text(const json_t *array, size_t index)
{
	return json_string_value(json_array_get(array, index)) ?: "";
}

struct kws_config *mirror_new_config(const json_t *status, struct kws_error *error)
{
	CLEANUP(kws_config_free) struct kws_config *config = kws_config_new(error);
	const char *verifier = json_member_text(status, "verifier");
	const json_t *models = json_object_get(status, "models");

	if (!config || kws_config_set(config, "verifier", *verifier ? verifier : "none", error) < 0)
		return NULL;
	for (size_t i = 0; i < json_array_size(models); i++) {
		if (kws_config_set(config, "model", get_text(models, i), error) < 0)
			return NULL;
	}
	return TAKE(config);
}

json_t *mirror_spell_phrases(const json_t *status)
{
	json_t *texts = json_array(), *phrase;
	const char *name;

	json_object_foreach(json_object_get(status, "phrases"), name, phrase) {
		const char *sounds = json_member_text(phrase, "phonemes");

		json_array_append_new(texts,
				      json_sprintf("%s%s%s", name, *sounds ? "=" : "", sounds));
	}
	return texts;
}

int mirror_add_phrases(const json_t *status, struct kws_detector *detector, struct kws_error *error)
{
	CLEANUP(json_decref) json_t *phrases = mirror_spell_phrases(status);
	int r = 0;

	for (size_t i = 0; i < json_array_size(phrases) && r >= 0; i++)
		r = kws_detector_add_phrase(detector, get_text(phrases, i), error);
	return r;
}
