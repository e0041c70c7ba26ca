/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Joins a runtime's detectors to the confirmer. The process runs while one of them has use for it.
 * A detector asks only while a process is there to answer. At other times its search is strict, so
 * that it gives the very events that it would with no confirmer at all.
 */
#ifndef KWS_RUNTIME_CONFIRMING_H
#define KWS_RUNTIME_CONFIRMING_H

#include <sys/queue.h>

#include "confirmer/client.h"

struct kws_confirming {
	struct kws_confirmer *confirmer;
	enum kws_pace pace;
	LIST_HEAD(, kws_served_detector) detectors;
};

/* Serve @detector until it is freed. */
int kws_confirming_add(struct kws_confirming *confirming, struct kws_detector *detector,
		       struct kws_error *error);

/* Serve a @detector that was added to another with the same confirmer, or to this one. */
void kws_confirming_take_over(struct kws_confirming *confirming, struct kws_detector *detector);

/* As the runtime's calls of these names. @model is as for kws_confirmer_run(). */
void kws_confirming_dispatch(struct kws_confirming *confirming, const char *model);
int kws_confirming_wait(struct kws_confirming *confirming, const char *model,
			struct kws_error *error);

#endif
