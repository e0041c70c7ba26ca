// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "models.h"

#include <string.h>

#include "common/output.h"
#include "detector/detector.h"
#include "phrase/commas.h"
#include "util/error.h"

void models_add_name(struct models *models, const struct command *command, const char *name)
{
	if (models->count == KWS_MAX_MODELS)
		exit(command_misused(command, "more models than the limit of %d", KWS_MAX_MODELS));
	models->names[models->count++] = name;
}

void models_add_phrase(struct models *models, const struct command *command, const char *phrase)
{
	struct kws_error error;

	if (strchr(phrase, ',') && kws_phrase_check_commas(phrase, &error) < 0)
		exit(report("--keyword: %s", error.message));
	if (models->phrase_count == KWS_MAX_PHRASES)
		exit(command_misused(command, "more phrases than the limit of %d",
				     KWS_MAX_PHRASES));
	models->phrases[models->phrase_count++] = phrase;
}

int models_open(struct models *models, struct kws_error *error)
{
	const char *verifier = models->verifier_name;

	if (!models->phrase_count)
		models->count = MAX(models->count, 1);
	for (unsigned int i = 0; i < models->count; i++) {
		models->opened[i] = kws_model_open(models->names[i], error);
		if (!models->opened[i])
			return -error->code;
	}
	if (!verifier || !verifier[0] || strcmp(verifier, "none") == 0)
		return 0;
	if (!models->count)
		return kws_fail(error, EINVAL,
				"--verifier needs a --model as its gate; phrases take --confirmer");
	models->verifier = kws_model_open(verifier, error);
	return models->verifier ? 0 : -error->code;
}

void models_close(struct models *models)
{
	for (unsigned int i = 0; i < models->count; i++)
		kws_model_free(TAKE(models->opened[i]));
	kws_model_free(TAKE(models->verifier));
}

struct kws_detector *models_new_detector(const struct models *models, kws_event_fn on_event,
					 void *userdata, struct kws_error *error)
{
	struct kws_detector *detector =
		kws_detector_new(models->opened[0], models->verifier, on_event, userdata, error);

	for (unsigned int i = 1; detector && i < models->count; i++) {
		if (kws_detector_add_model(detector, models->opened[i], NULL, error) < 0)
			kws_detector_free(TAKE(detector));
	}
	for (unsigned int i = 0; detector && i < models->phrase_count; i++) {
		if (kws_detector_add_phrase(detector, models->phrases[i], error) < 0)
			kws_detector_free(TAKE(detector));
	}
	if (detector && !kws_detector_get_keywords(detector)->count) {
		kws_error_set(error, EINVAL,
			      "%s listens only for typed phrases; give one with --keyword",
			      models->names[0]);
		kws_detector_free(TAKE(detector));
	}
	return detector;
}
