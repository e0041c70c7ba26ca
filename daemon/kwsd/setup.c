// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "setup.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "source/apu-listen.h"
#include "util/error.h"

struct setup {
	struct kws_runtime *runtime;
	struct source_settings source;
	const struct kws_keywords *keywords; /* the detector's, or @apu_keywords */
	unsigned int configured_count;	     /* the first keywords; clients added the rest */

	/* NULL with apu-listen. */
	struct kws_detector *detector;
	struct offload *offload;

	struct kws_keywords apu_keywords;
};

static const struct kws_config *get_config(const struct setup *setup)
{
	return kws_runtime_get_config(setup->runtime);
}

static int prepare_capture(struct setup *setup, const struct setup_owner *owner,
			   struct kws_error *error)
{
	const struct kws_config *config = get_config(setup);

	/* The confirmer starts only with the first phrase, but a wrong path should show now. */
	if (config->confirmer && config->confirmer[0] == '/' &&
	    access(config->confirmer, F_OK) < 0 && errno != EACCES)
		return kws_fail(error, errno, "confirmer %s: %m", config->confirmer);

	setup->source = (struct source_settings){ .kind = &source_capture, .audio = config->audio };
	setup->detector =
		kws_runtime_new_detector(setup->runtime, owner->on_event, owner->userdata, error);
	if (!setup->detector)
		return -error->code;
	setup->keywords = kws_runtime_get_keywords(setup->detector);
	setup->offload = offload_new(owner->loop, setup->runtime, setup->detector,
				     owner->on_backend, owner->userdata, error);
	return setup->offload ? 0 : -error->code;
}

static int prepare_apu_listen(struct setup *setup, struct kws_error *error)
{
	setup->source.kind = &source_apu_listen;
	setup->keywords = &setup->apu_keywords;
	return apu_listen_prepare(get_config(setup), &setup->apu_keywords, &setup->source.apu,
				  error);
}

struct setup *setup_new(struct kws_config *config, struct setup *running,
			const struct setup_owner *owner, struct kws_error *error)
{
	CLEANUP(kws_runtime_free) struct kws_runtime *runtime = NULL;
	CLEANUP(setup_free) struct setup *setup = NULL;
	int r;

	runtime = running ? kws_runtime_renew(running->runtime, config, error) :
			    kws_runtime_new(config, KWS_PACE_LIVE, error);
	if (runtime)
		setup = kws_alloc(1, sizeof(*setup), error);
	if (!setup)
		return NULL;
	setup->runtime = TAKE(runtime);
	r = config->backend == KWS_BACKEND_APU_LISTEN ? prepare_apu_listen(setup, error) :
							prepare_capture(setup, owner, error);
	if (r < 0)
		return NULL;
	setup->configured_count = setup->keywords->count;
	return TAKE(setup);
}

void setup_free(struct setup *setup)
{
	if (!setup)
		return;
	offload_free(setup->offload);
	kws_detector_free(setup->detector);
	kws_runtime_free(setup->runtime);
	kws_keywords_truncate(&setup->apu_keywords, 0);
	free(setup);
}

struct kws_runtime *setup_get_runtime(const struct setup *setup)
{
	return setup->runtime;
}

struct kws_detector *setup_get_detector(const struct setup *setup)
{
	return setup->detector;
}

struct source_settings *setup_get_source(struct setup *setup)
{
	return &setup->source;
}

void setup_dispatch(struct setup *setup)
{
	offload_dispatch(setup->offload);
}

void setup_add_client_phrases(struct setup *setup, struct client_phrases *client_phrases)
{
	client_phrases_attach(client_phrases, setup->detector, setup->keywords,
			      setup->configured_count, get_config(setup)->threshold);
}

bool setup_has_same_source(const struct setup *a, const struct setup *b)
{
	return a->source.kind == b->source.kind &&
	       kws_audio_config_equal(&a->source.audio, &b->source.audio) &&
	       memcmp(&a->source.apu, &b->source.apu, sizeof(a->source.apu)) == 0;
}

bool setup_adopt_settings(struct setup *setup, struct setup *other)
{
	if (!setup->detector || !other->detector ||
	    get_config(setup)->backend != get_config(other)->backend ||
	    offload_get_backend(setup->offload) != offload_get_backend(other->offload))
		return false;
	return kws_runtime_adopt(setup->runtime, setup->detector, &setup->configured_count,
				 other->runtime, other->detector);
}

int setup_set_threshold(struct setup *setup, const char *keyword, double threshold,
			struct kws_error *error)
{
	double lowest = setup->source.apu.threshold / 256.0;

	if (setup->detector)
		return kws_detector_set_threshold(setup->detector, keyword, threshold, error);
	if (threshold >= 0 && threshold <= lowest - 1.0 / 256)
		return kws_fail(
			error, EINVAL,
			"the APU listens for confidences from %g; a lower one needs a reload",
			lowest);
	return kws_keywords_set_threshold(&setup->apu_keywords, keyword, threshold, error);
}

/* With apu-listen the model is locked in the device, and need not be installed as a file. */
static const char *name_listening_model(const struct setup *setup)
{
	return get_config(setup)->models[0] ?: "apu-kws.apum";
}

bool setup_take_hit(const struct setup *setup, unsigned int index, double confidence,
		    uint64_t sample, struct kws_event *event)
{
	const struct kws_keywords *keywords = setup->keywords;

	if (index >= keywords->count || confidence < keywords->entries[index]->threshold)
		return false;
	*event = (struct kws_event){
		.keyword = keywords->entries[index]->name,
		.confidence = confidence,
		.sample = sample,
		.level = NAN,
		.backend = KWS_BACKEND_APU_LISTEN,
		.model = name_listening_model(setup),
		.start = sample - MIN(sample, KWS_WINDOW_SAMPLES),
	};
	return true;
}

static void describe_detector(const struct setup *setup, struct status *status)
{
	const struct kws_model *verifier = kws_runtime_get_verifier(setup->runtime), *model;

	status->backend = offload_get_backend(setup->offload);
	status->backend_reason = offload_get_reason(setup->offload);
	if (offload_get_warning(setup->offload))
		status_warn(status, offload_get_warning(setup->offload));
	for (unsigned int i = 0; (model = kws_runtime_get_model(setup->runtime, i)); i++)
		status->models[i] = kws_model_get_name(model);
	/* While the gate is off, clients see the verifier as the first model. */
	if (kws_runtime_is_gate_off(setup->detector))
		status->models[0] = kws_model_get_name(verifier);
	else if (verifier)
		status->verifier = kws_model_get_name(verifier);

	for (size_t i = 0; i < ARRAY_SIZE(status->windows); i++)
		status->windows[i] += kws_detector_get_counter(setup->detector, i);
}

static void warn_of_keywords(struct status *status)
{
	struct kws_error cause;

	if (kws_keywords_check(&status->keywords, NULL, &cause) < 0) {
		snprintf(status->short_phrases, sizeof(status->short_phrases),
			 KWS_SHORT_PHRASES_WARNING, cause.message);
		status_warn(status, status->short_phrases);
	} else if (status->keywords.count && !kws_keywords_get_live(&status->keywords, 0)) {
		status_warn(
			status,
			"No keyword can fire: every threshold is higher than its model can give.");
	}
}

void setup_describe(const struct setup *setup, struct status *status)
{
	const struct kws_config *config = get_config(setup);
	struct kws_keyword **entries = setup->keywords->entries;
	unsigned int count = setup->configured_count;

	status->keywords = (struct kws_keywords){ entries, count };
	status->client_keywords =
		(struct kws_keywords){ entries + count, setup->keywords->count - count };
	if (config->sentences)
		status->sentences[status->sentences_count++] =
			(struct status_sentences){ config->sentences, config->after, "" };
	status->confirmer = kws_runtime_get_confirmer(setup->runtime);
	status->verifier = status->backend_reason = "";
	if (setup->detector) {
		describe_detector(setup, status);
	} else {
		status->backend = KWS_BACKEND_APU_LISTEN;
		status->models[0] = name_listening_model(setup);
	}
	warn_of_keywords(status);
}
