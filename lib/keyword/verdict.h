/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What became of one match, whether or not it fired, to show users why. Sentences have none. */
#ifndef KWS_KEYWORD_VERDICT_H
#define KWS_KEYWORD_VERDICT_H

#include "keyword/keywords.h"

/* Valid during the callback. */
struct kws_verdict {
	struct kws_event event; /* with the confidence after any confirmer */
	const struct kws_keyword *keyword;
	double own_confidence; /* before the confirmer */
	double score;	       /* the confirmer's, or NAN */
	bool fires;	       /* but of several channels' matches only one becomes an event */
	bool is_near_miss;     /* it does not fire, but came near enough for a user to wonder why */
};

typedef void (*kws_verdict_fn)(const struct kws_verdict *verdict, void *userdata);

#endif
