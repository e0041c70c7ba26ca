/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the project's own programs may do with a runtime, beyond kws.h. */
#ifndef KWS_RUNTIME_RUNTIME_H
#define KWS_RUNTIME_RUNTIME_H

#include "keyword/verdict.h"
#include "runtime/config.h"

DEFINE_CLEANUP(struct kws_runtime *, kws_runtime_free)

const struct kws_config *kws_runtime_get_config(const struct kws_runtime *runtime);
/* NULL past the last. With backend apu-listen there is none. */
const struct kws_model *kws_runtime_get_model(const struct kws_runtime *runtime,
					      unsigned int index);
/* That of the first model, or NULL. */
const struct kws_model *kws_runtime_get_verifier(const struct kws_runtime *runtime);
/* The configured one, or else the one that ships. */
const struct kws_model *kws_runtime_need_phoneme_model(struct kws_runtime *runtime,
						       struct kws_error *error);

/* Every keyword of a runtime's detector, those that are turned off too, for reading. */
const struct kws_keywords *kws_runtime_get_keywords(struct kws_detector *detector);
/* Show @on_verdict, which may be NULL, what becomes of each match. No event changes by that. */
void kws_runtime_observe_verdicts(struct kws_detector *detector, kws_verdict_fn on_verdict,
				  void *userdata);
/* Have verdicts on the near misses of searched keywords even without a confirmer. */
void kws_runtime_seek_near_misses(struct kws_detector *detector, bool seek);
/* Whether the first model is a gate that runs only on an APU, and none is attached. */
bool kws_runtime_is_gate_off(const struct kws_detector *detector);

/* Some of the configured models, phrases and wake words, as a bit for each, and no sentences. */
struct kws_part {
	uint64_t models, phrases[KWS_MAX_PHRASES / 64];
	unsigned int wake_words;
};

/* Add what a partial detector needs for a @keyword of a whole one. */
void kws_runtime_add_to_part(const struct kws_runtime *runtime, const struct kws_keyword *keyword,
			     struct kws_part *part);
/* A detector of only a @part, or with NULL of all. The others' thresholds are passed over. */
struct kws_detector *kws_runtime_new_partial_detector(struct kws_runtime *runtime,
						      const struct kws_part *part,
						      kws_event_fn on_event, void *userdata,
						      struct kws_error *error);
/*
 * If @detector listens just as this runtime's @fresh one does, return true. It then belongs to this
 * runtime, even if it came from one that this has renewed, and no word in progress is lost.
 */
bool kws_runtime_keep(struct kws_runtime *runtime, struct kws_detector *detector,
		      const struct kws_detector *fresh);

/*
 * As kws_runtime_new(), for a reload. It shares the confirmer, the descriptor and the unchanged
 * models with @running. Dispatch only the runtime that is in use, and free the two in any order.
 */
struct kws_runtime *kws_runtime_renew(struct kws_runtime *running, struct kws_config *config,
				      struct kws_error *error);
/*
 * If @renewed has the same models, exchange the two configurations, give @detector the phrases and
 * settings of the @fresh one of @renewed, and return true. No word in progress is lost.
 * *@configured_count is as in tuning.h. After false, @detector may have lost phrases.
 */
bool kws_runtime_adopt(struct kws_runtime *running, struct kws_detector *detector,
		       unsigned int *configured_count, struct kws_runtime *renewed,
		       struct kws_detector *fresh);

#endif
