/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the project's own programs may know of a detector, beyond kws.h. */
#ifndef KWS_DETECTOR_DETECTOR_H
#define KWS_DETECTOR_DETECTOR_H

#include "decoder/keywords.h"

/* Every keyword, those that are turned off too. */
struct kws_keywords *kws_detector_get_keywords(struct kws_detector *detector);

/* Give each keyword the threshold, debounce and release of its card again. */
void kws_detector_reset_settings(struct kws_detector *detector);

/* For phrases that are words of "commands", use that model of @lender, which must outlive it. */
void kws_detector_borrow_word_model(struct kws_detector *detector,
				    const struct kws_detector *lender);

/* Whether it has a keyword that a confirmer would be asked about. */
bool kws_detector_has_use_for_confirmer(const struct kws_detector *detector);
/* False once no score could matter for a candidate, as when another channel has given its word. */
bool kws_detector_needs_score(const struct kws_detector *detector, uint64_t id);

#endif
