/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Observes a detector with kwsd's models, and keeps the recent level and each keyword's scores. */
#ifndef KWSCTL_SCOPE_H
#define KWSCTL_SCOPE_H

#include <jansson.h>

#include "kws.h"

/* How long a peak stays in view: three seconds. */
#define SCOPE_STEPS 30

struct scope;

/* The latest step, and the peak of those in view. */
struct scope_level {
	double now, peak; /* dBFS */
	bool clipped;
};

struct scope_keyword {
	const char *name;
	double now, peak;
	double open_peak; /* of the steps at which no gate was shut */
	bool is_phrase;
	bool heard; /* kwsd has just published it */
};

/* @status is from client_get_properties_and_phrases(). */
struct scope *scope_new(const json_t *status, struct kws_error *error);
void scope_free(struct scope *scope);

void scope_add_step(struct scope *scope, const int16_t samples[KWS_STEP_SAMPLES]);
void scope_note_event(struct scope *scope, const char *keyword);

/* False before the first step. */
bool scope_get_level(const struct scope *scope, struct scope_level *level);
/* False past the last. A word that two models have comes twice. */
bool scope_get_keyword(const struct scope *scope, unsigned int index,
		       struct scope_keyword *keyword);

#endif
