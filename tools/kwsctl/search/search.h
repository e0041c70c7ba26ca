/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Many recordings, heard on several cores and listed as if one core had heard them in order. */
#ifndef KWSCTL_SEARCH_SEARCH_H
#define KWSCTL_SEARCH_SEARCH_H

#include "inputs.h"
#include "listing.h"
#include "searcher.h"

#define MAX_JOBS 64

struct search_plan {
	struct inputs inputs;
	struct headerless pcm;
	struct listing listing;
	const char *clip_folder; /* or NULL */
	unsigned int jobs;	 /* 0 for as many as there are cores */
	bool prints_stats;

	/* Make another searcher like the first. It is called in that searcher's thread. */
	int (*open)(struct searcher *searcher, const struct kws_flags *flags,
		    struct kws_error *error);
	struct kws_flags flags;
};

/* Returns the exit status. */
int search_run(const struct search_plan *plan, struct searcher *first);

#endif
