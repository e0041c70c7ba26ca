/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The models that a configuration asks for, one copy of each. A reload reads every file again, but
 * shares the running copy of a model that has not changed, so it leaves no holes in the heap.
 */
#ifndef KWS_RUNTIME_MODELS_H
#define KWS_RUNTIME_MODELS_H

#include "runtime/config.h"

/* Starts as zeros. */
struct kws_model_set {
	const struct kws_model *models[KWS_MAX_MODELS];
	unsigned int count;
	const struct kws_model *verifier;   /* of the first model, or NULL */
	const struct kws_model *word_model; /* NULL unless a phrase is too short for the search */
	bool gates_only_on_apu;

	/* References to all of the above, and to what kws_model_set_take() has added. */
	struct kws_shared_model *shared[KWS_MAX_MODELS + 3];
	unsigned int shared_count;
};

/*
 * Phrases and taught words add the phoneme model, and taught words come last. @running may be NULL.
 * Clear the set even after a failure.
 */
int kws_model_set_open(struct kws_model_set *set, const struct kws_config *config,
		       const struct kws_model_set *running, struct kws_error *error);
void kws_model_set_clear(struct kws_model_set *set);

/* As kws_model_open(), but the set owns the model. */
const struct kws_model *kws_model_set_take(struct kws_model_set *set, const char *name,
					   const struct kws_model_set *running,
					   struct kws_error *error);
/* Its number, or the count of models if there is none. */
unsigned int kws_model_set_find_phoneme_model(const struct kws_model_set *set);
/* Whether the two came from the same names and the same bytes. */
bool kws_model_set_is_same(const struct kws_model_set *a, const struct kws_model_set *b);

#endif
