/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the runtime may know of a detector, beyond kws.h. No program includes this. */
#ifndef KWS_DETECTOR_DETECTOR_H
#define KWS_DETECTOR_DETECTOR_H

#include "keyword/verdict.h"

/* The shipped model that listens for short phrases which are its words. */
#define KWS_WORD_MODEL "commands"

/* Every keyword, those that are turned off too. */
struct kws_keywords *kws_detector_get_keywords(struct kws_detector *detector);

/* Give each keyword the threshold, debounce and release of its card again. */
void kws_detector_reset_settings(struct kws_detector *detector);

/* Call @on_free when the detector is freed. */
void kws_detector_set_free_hook(struct kws_detector *detector, void (*on_free)(void *userdata),
				void *userdata);
void *kws_detector_get_free_hook_userdata(const struct kws_detector *detector);

/* Whether the two have the very same models, and equal keywords and settings. */
bool kws_detector_listens_like(const struct kws_detector *a, const struct kws_detector *b);

/*
 * Run the first model's gate only on an APU. While none is attached the gate is off, and events
 * name the verifier as their model.
 */
void kws_detector_gate_only_on_apu(struct kws_detector *detector);
bool kws_detector_is_gate_off(const struct kws_detector *detector);

/* As kws_detector_add_phrase(). */
int kws_detector_add_parsed_phrase(struct kws_detector *detector, const struct kws_phrase *phrase,
				   struct kws_error *error);
/* Whether the search with this phoneme @model cannot tell @phrase from other talk. */
bool kws_is_too_short_to_search(const struct kws_model *model, const struct kws_phrase *phrase);
/* Use this copy of KWS_WORD_MODEL, or with NULL open one, when a phrase first needs it. */
void kws_detector_lend_word_model(struct kws_detector *detector, const struct kws_model *model);

/* Show @on_verdict, which may be NULL, what becomes of each match. No event changes by that. */
void kws_detector_observe_verdicts(struct kws_detector *detector, kws_verdict_fn on_verdict,
				   void *userdata);
/* Have verdicts on the near misses of searched keywords even without a confirmer. */
void kws_detector_seek_near_misses(struct kws_detector *detector, bool seek);

/* Whether it has a keyword that a confirmer would be asked about. */
bool kws_detector_has_use_for_confirmer(const struct kws_detector *detector);
/* False once no score could matter for a candidate, as when another channel has given its word. */
bool kws_detector_needs_score(const struct kws_detector *detector, uint64_t id);

#endif
