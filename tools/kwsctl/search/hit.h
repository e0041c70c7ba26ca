/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* An event that has been copied out of its callback, to wait for its sound and for its turn. */
#ifndef KWSCTL_SEARCH_HIT_H
#define KWSCTL_SEARCH_HIT_H

#include <jansson.h>
#include <sys/queue.h>

#include "kws.h"
#include "util/macros.h"

struct hit {
	STAILQ_ENTRY(hit) link;
	json_t *fields;	  /* as --json prints them */
	const char *path; /* of its recording, which must outlive it */
	uint64_t start, end;
	unsigned int channel;
	/* Its sound as a WAV file, or NULL. */
	void *clip;
	size_t clip_size;
};

STAILQ_HEAD(hits, hit);

struct hit *hit_new(const struct kws_event *event, const char *path, struct kws_error *error);
void hit_free(struct hit *hit);
DEFINE_CLEANUP(struct hit *, hit_free)

/* Remove the first hit and return it, or NULL. */
struct hit *hits_take(struct hits *hits);

/* A field, or "" if it is not text. */
const char *hit_get_text(const struct hit *hit, const char *key);
double hit_get_number(const struct hit *hit, const char *key);

#endif
