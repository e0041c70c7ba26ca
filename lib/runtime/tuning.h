/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Gives a detector the phrases and the decision settings of a configuration, also while it runs. */
#ifndef KWS_RUNTIME_TUNING_H
#define KWS_RUNTIME_TUNING_H

#include "keyword/keywords.h"
#include "runtime/config.h"

int kws_tuning_add_phrases(const struct kws_config *config, struct kws_detector *detector,
			   struct kws_error *error);
/*
 * Add each wake word that has its bit in @chosen and is no keyword yet, as a phrase in the
 * sentences' language.
 */
int kws_tuning_add_wake_words(const struct kws_config *config, unsigned int chosen,
			      struct kws_detector *detector, struct kws_error *error);
/* With all their wake words. */
int kws_tuning_add_sentences(const struct kws_config *config, struct kws_detector *detector,
			     struct kws_error *error);
/*
 * Set what @config sets, and the rest as the cards have it. A threshold for a keyword that is not
 * there is an error, unless the detector is @partial.
 */
int kws_tuning_apply(const struct kws_config *config, struct kws_detector *detector, bool partial,
		     struct kws_error *error);
/* The same for the thresholds alone. */
int kws_tuning_set_thresholds(const struct kws_config *config, struct kws_keywords *keywords,
			      bool partial, struct kws_error *error);

/*
 * Change the configured phrases of @detector, whose keywords lead its table and number
 * *@configured_count, to those of @config. @wanted is the table of a new detector with @config and
 * the same models. Phrases that both have are not disturbed, and those that were added later stay.
 * Fails, half done, if these leave no room.
 */
bool kws_tuning_change_phrases(const struct kws_config *config, const struct kws_keywords *wanted,
			       struct kws_detector *detector, unsigned int *configured_count);
/*
 * The same for the sentences, from those of @old. If they are unchanged, the detector goes on with
 * its copy, so the two configurations exchange theirs.
 */
bool kws_tuning_change_sentences(struct kws_config *config, struct kws_config *old,
				 struct kws_detector *detector);

#endif
