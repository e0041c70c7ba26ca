/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One detector that hears recordings, one after another. It serves one thread at a time. */
#ifndef KWSCTL_SEARCH_SEARCHER_H
#define KWSCTL_SEARCH_SEARCHER_H

#include "clips.h"
#include "common/recording/headerless.h"

struct searcher_hooks {
	/* It takes @hit. Hits come in order of time. */
	void (*on_hit)(struct hit *hit, void *userdata);
	/* @count more samples have been heard, and with them this @share of the recording. */
	void (*on_progress)(size_t count, double share, void *userdata);
	void (*on_warning)(const char *cause, const char *outcome, void *userdata);
};

/* Starts as zeros. Its detector's callback is searcher_take_event(), with the searcher. */
struct searcher {
	struct kws_runtime *runtime;
	struct kws_detector *detector;

	/* Set by whoever runs it. */
	const struct searcher_hooks *hooks;
	void *userdata;
	bool cuts_clips;

	const char *path;
	struct cutter *cutter;
	struct hits uncut;
	size_t unreported; /* samples */
	bool confirmer_has_failed;
	struct kws_error failure; /* of a callback; its code is 0 if there was none */
};

/* Free its detector and its runtime. */
void searcher_clear(struct searcher *searcher);
DEFINE_CLEANUP(struct searcher *, searcher_clear)

void searcher_take_event(const struct kws_event *event, void *searcher);
/* The hits before an error are still given. */
int searcher_hear(struct searcher *searcher, const char *path, const struct headerless *pcm,
		  struct kws_error *error);

#endif
