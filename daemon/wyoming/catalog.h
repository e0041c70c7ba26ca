/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The keywords on offer, and detectors for them. All connections share it, and it never changes. */
#ifndef WYOMING_CATALOG_H
#define WYOMING_CATALOG_H

#include <jansson.h>

#include "daemon/kwsd/config.h"

struct catalog;

/* @config must outlive it. */
struct catalog *catalog_new(const struct config *config, struct kws_error *error);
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
bool catalog_has_use_for_confirmer(const struct catalog *catalog);

/* A bit for each model that has this keyword. */
uint64_t catalog_get_models(const struct catalog *catalog, unsigned int keyword);
/* With only these @models, so that a stream does not pay for words that it has not asked for. */
struct kws_detector *catalog_new_detector(const struct catalog *catalog, uint64_t models,
					  kws_event_fn on_event, void *userdata,
					  struct kws_error *error);

#endif
