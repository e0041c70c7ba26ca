/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The keywords on offer, and the runtime that listens for them. All connections share it. It never
 * changes, and a reload makes another.
 *
 * An offer is one entry of a client's menu. Its sources are the models and the phrase that have its
 * keyword. Both are numbered from 0.
 */
#ifndef WYOMING_CATALOG_H
#define WYOMING_CATALOG_H

#include <jansson.h>

#include "runtime/runtime.h"

struct catalog;

/* It owns @runtime from this call on, even if it fails. */
struct catalog *catalog_new(struct kws_runtime *runtime, struct kws_error *error);
void catalog_free(struct catalog *catalog);
DEFINE_CLEANUP(struct catalog *, catalog_free)

struct kws_runtime *catalog_get_runtime(const struct catalog *catalog);

unsigned int catalog_get_count(const struct catalog *catalog);
const char *catalog_get_name(const struct catalog *catalog, unsigned int offer);
/* The offer of a detector's @keyword, or -1. */
int catalog_find(const struct catalog *catalog, const char *keyword);
/* The data of the event "info". */
json_t *catalog_describe(const struct catalog *catalog);

typedef void (*catalog_source_fn)(unsigned int offer, const struct kws_keyword *source,
				  void *userdata);

/*
 * Call @on_source for each source that a client may mean by @name, and return whether there was
 * one. The first reading that fits counts: a keyword, a model's file, or either of them with
 * another version or another spelling of "okay".
 */
bool catalog_resolve(const struct catalog *catalog, const char *name, catalog_source_fn on_source,
		     void *userdata);
/* Why catalog_resolve() finds nothing for @name. */
void catalog_explain_absence(const struct catalog *catalog, const char *name,
			     struct kws_error *error);

#endif
