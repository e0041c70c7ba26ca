/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The keywords on offer. All connections share it, and it never changes. */
#ifndef WYOMING_CATALOG_H
#define WYOMING_CATALOG_H

#include <jansson.h>

#include "runtime/runtime.h"

struct catalog;

/* @runtime must outlive it. */
struct catalog *catalog_new(struct kws_runtime *runtime, struct kws_error *error);
void catalog_free(struct catalog *catalog);
DEFINE_CLEANUP(struct catalog *, catalog_free)

/* Keywords that can fire are numbered from 0, each name once. */
unsigned int catalog_get_count(const struct catalog *catalog);
const char *catalog_get_name(const struct catalog *catalog, unsigned int keyword);
/* The number for a name in any case and with _ for a space, as other services write it; or -1. */
int catalog_find(const struct catalog *catalog, const char *name);
/* Why catalog_find() does not find @name, as ENOENT. */
void catalog_explain_absence(const struct catalog *catalog, const char *name,
			     struct kws_error *error);
/* The data of the event "info". */
json_t *catalog_describe(const struct catalog *catalog);

/* A bit for each model that has this keyword, so that a stream need not run the others. */
uint64_t catalog_get_models(const struct catalog *catalog, unsigned int keyword);

#endif
