/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A manifest is JSON that stands in for a card: microWakeWord's of version 1 or 2, or the one that
 * linux-voice-assistant has for an openWakeWord head.
 * Fields that kwsd does not need are ignored. @name is the manifest's path, which errors name.
 */
#ifndef KWS_MODEL_MANIFEST_H
#define KWS_MODEL_MANIFEST_H

#include <limits.h>

#include "model/card.h"

/* Whether the text says that it is one. It may still be refused. */
bool kws_is_manifest(const char *text, size_t size);

/* The @path of the model file that it names. */
int kws_manifest_find_model(const char *name, const char *text, size_t size, char path[PATH_MAX],
			    struct kws_error *error);

/* As kws_card_parse(). Some heads are published as "micro", so a @card of a head takes both. */
int kws_manifest_parse(struct kws_card *card, const char *name, const char *text, size_t size,
		       struct kws_error *error);

#endif
