// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "recognizer.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "model/model.h"
#include "util/error.h"

#define BUILT_IN "commands"
#define FIRMWARE "retrosoc/apu-kws.apum"
#define APU_THRESHOLD 0.5

/* Look where the kernel's firmware loader does, in its order. */
static bool find_firmware(char path[PATH_MAX])
{
	const char *base = getenv("KWSD_FIRMWARE_DIR") ?: "/lib/firmware";
	struct utsname system;

	uname(&system);
	for (int place = 0; place < 4; place++) {
		bool updates = place < 2, release = place % 2 == 0;

		snprintf(path, PATH_MAX, "%s/%s%s%s" FIRMWARE, base, updates ? "updates/" : "",
			 release ? system.release : "", release ? "/" : "");
		if (access(path, F_OK) == 0)
			return true;
	}
	return false;
}

static int open_models(struct recognizer *recognizer, const struct config *config,
		       struct kws_error *error)
{
	const char *model = config->model, *verifier = config->verifier;
	char firmware[PATH_MAX];

	if (!model[0]) {
		model = find_firmware(firmware) ? firmware : BUILT_IN;
		if (model == firmware && !verifier[0] && !config->no_verifier)
			verifier = BUILT_IN;
	}

	recognizer->model = kws_model_open(model, error);
	if (recognizer->model && verifier[0])
		recognizer->verifier = kws_model_open(verifier, error);
	return !recognizer->model || (verifier[0] && !recognizer->verifier) ? -EINVAL : 0;
}

static int tune_detector(struct recognizer *recognizer, const struct config *config,
			 struct kws_error *error)
{
	const struct kws_model *judge = recognizer->verifier ?: recognizer->model;
	unsigned int debounce = config->debounce ?: kws_model_get_debounce(judge);
	unsigned int release = config->release ?: kws_model_get_release(judge);

	kws_detector_set_skip(recognizer->detector, config->skip_quiet);
	if (kws_detector_set_debounce(recognizer->detector, debounce, error) < 0)
		return -EINVAL;
	return kws_detector_set_release(recognizer->detector, release, error);
}

static int set_up_detector(struct recognizer *recognizer, const struct config *config,
			   kws_event_fn on_event, void *userdata, struct kws_error *error)
{
	const struct kws_model *judge;
	struct kws_detector *detector;

	if (open_models(recognizer, config, error) < 0)
		return -EINVAL;
	detector = kws_detector_new(recognizer->model, recognizer->verifier, on_event, userdata,
				    error);
	if (!detector)
		return -EINVAL;
	recognizer->detector = detector;

	judge = recognizer->verifier ?: recognizer->model;
	for (unsigned int i = 0; i < kws_model_get_class_count(judge); i++) {
		if (kws_model_is_keyword(judge, i))
			recognizer->keywords[recognizer->keyword_count++] =
				(struct keyword){ kws_model_get_label(judge, i),
						  kws_model_get_threshold(judge, i) };
	}
	return tune_detector(recognizer, config, error);
}

/* The model is locked in the device, so it need not be installed as a file. */
static int set_up_listening(struct recognizer *recognizer, const struct config *config,
			    struct kws_error *error)
{
	static const char *const classes[] = { "down", "go",	"left", "no", "off",
					       "on",   "right", "stop", "up", "yes" };

	if (config->verifier[0])
		return kws_fail(
			error, EINVAL,
			"verifier %s: with backend apu-listen there is no audio to verify; use backend apu",
			config->verifier);
	if (config->model[0]) {
		recognizer->model = kws_model_open(config->model, error);
		if (!recognizer->model)
			return -EINVAL;
		if (!kws_model_fits_apu(recognizer->model))
			return kws_fail(
				error, EINVAL,
				"backend apu-listen: model %s is not the one that the APU runs",
				config->model);
	}

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		recognizer->keywords[i] = (struct keyword){ classes[i], APU_THRESHOLD };
	recognizer->keyword_count = ARRAY_SIZE(classes);
	return 0;
}

static int apply_thresholds(struct recognizer *recognizer, const struct config *config,
			    struct kws_error *error)
{
	if (config->threshold != CONFIG_THRESHOLD_UNSET &&
	    recognizer_set_threshold(recognizer, NULL, config->threshold, error) < 0)
		return -EINVAL;

	for (size_t i = 0; i < config->keyword_count; i++) {
		const struct keyword_config *entry = &config->keywords[i];

		if (recognizer_set_threshold(recognizer, entry->keyword, entry->threshold, error)) {
			kws_error_prefix(error, "%s:%u", config->file, entry->line);
			return -EINVAL;
		}
	}
	return 0;
}

struct recognizer *recognizer_new(const struct config *config, kws_event_fn on_event,
				  void *userdata, struct kws_error *error)
{
	CLEANUP(recognizer_free) struct recognizer *made = kws_alloc(1, sizeof(*made), error);
	int r;

	if (!made)
		return NULL;
	if (config->backend == KWS_BACKEND_APU_LISTEN)
		r = set_up_listening(made, config, error);
	else
		r = set_up_detector(made, config, on_event, userdata, error);
	return r < 0 || apply_thresholds(made, config, error) < 0 ? NULL : TAKE(made);
}

void recognizer_free(struct recognizer *recognizer)
{
	if (!recognizer)
		return;
	kws_detector_free(recognizer->detector);
	kws_model_free(recognizer->verifier);
	kws_model_free(recognizer->model);
	free(recognizer);
}

/* None of this can fail, since @other took the same values. */
void recognizer_copy_settings(struct recognizer *recognizer, const struct recognizer *other,
			      const struct config *config)
{
	tune_detector(recognizer, config, NULL);
	for (unsigned int i = 0; i < other->keyword_count; i++)
		recognizer_set_threshold(recognizer, other->keywords[i].name,
					 other->keywords[i].threshold, NULL);
}

static int refuse_keyword(const struct recognizer *recognizer, const char *keyword,
			  struct kws_error *error)
{
	char list[512] = "";

	for (unsigned int i = 0; i < recognizer->keyword_count; i++) {
		size_t used = strlen(list);

		snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "",
			 recognizer->keywords[i].name);
	}
	return kws_fail(error, ENOENT, "the model has no keyword '%s'; it has %s", keyword, list);
}

int recognizer_set_threshold(struct recognizer *recognizer, const char *keyword, double threshold,
			     struct kws_error *error)
{
	bool found = !keyword;

	if (!(threshold >= 0 && threshold <= 1))
		return kws_fail(error, EINVAL, "the threshold %g is not from 0 to 1", threshold);

	for (unsigned int i = 0; i < recognizer->keyword_count; i++) {
		if (!keyword || strcasecmp(keyword, recognizer->keywords[i].name) == 0) {
			recognizer->keywords[i].threshold = threshold;
			found = true;
		}
	}
	if (!found)
		return refuse_keyword(recognizer, keyword, error);
	if (!recognizer->detector)
		return 0;
	return kws_detector_set_threshold(recognizer->detector, keyword, threshold, error);
}

const char *recognizer_get_live_keyword(const struct recognizer *recognizer, unsigned int index)
{
	if (recognizer->detector)
		return kws_detector_get_keyword(recognizer->detector, index);

	for (unsigned int i = 0; i < recognizer->keyword_count; i++) {
		if (recognizer->keywords[i].threshold * KWS_CERTAIN <= KWS_APU_TOP_CONFIDENCE &&
		    index-- == 0)
			return recognizer->keywords[i].name;
	}
	return NULL;
}
