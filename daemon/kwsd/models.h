/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The models that a configuration asks for, and detectors that run them. It needs libkws alone. */
#ifndef KWSD_MODELS_H
#define KWSD_MODELS_H

#include "config.h"
#include "decoder/keywords.h"

/* It never changes once open, and must outlive its detectors. Phrases add the phoneme model. */
struct model_set;

struct model_set *model_set_open(const struct config *config, struct kws_error *error);
void model_set_free(struct model_set *set);
DEFINE_CLEANUP(struct model_set *, model_set_free)

/* NULL past the last. */
const struct kws_model *model_set_get(const struct model_set *set, unsigned int index);
/* That of the first model, or NULL. */
const struct kws_model *model_set_get_verifier(const struct model_set *set);
/* Whether the first model is a gate that runs only on an APU, and leaves the rest to its verifier.
 */
bool model_set_gates_only_on_apu(const struct model_set *set);
/* Whether the two came from the same names and the same bytes. */
bool model_set_is_same(const struct model_set *a, const struct model_set *b);

/*
 * A detector of all the models, with the phrases and settings of @config. A phrase that is too
 * short is an error in a flag. In a file it is only off, so that a stored configuration starts.
 */
struct kws_detector *model_set_new_detector(const struct model_set *set,
					    const struct config *config, kws_event_fn on_event,
					    void *userdata, struct kws_error *error);
/* The bit of the model that a partial detector needs for a @keyword of the whole one. */
uint64_t model_set_get_bit(const struct model_set *set, const struct kws_keyword *keyword);
/*
 * A detector of the models whose bit is set in @models. The others' thresholds are passed over. It
 * shares weights with @whole, unless that is NULL.
 */
struct kws_detector *model_set_new_partial_detector(const struct model_set *set,
						    const struct config *config, uint64_t models,
						    const struct kws_detector *whole,
						    kws_event_fn on_event, void *userdata,
						    struct kws_error *error);

/* Give a running detector the settings of @config, or those of the cards where it sets none. */
int config_tune_detector(const struct config *config, struct kws_detector *detector,
			 struct kws_error *error);
int config_set_thresholds(const struct config *config, struct kws_keywords *keywords,
			  struct kws_error *error);

#endif
