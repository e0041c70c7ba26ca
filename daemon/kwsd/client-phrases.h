/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The keywords that clients have asked for with AddKeyword. A claim says that a keyword of its name
 * shall exist: it becomes a phrase of the detector only where the configuration has no such word.
 */
#ifndef KWSD_CLIENT_PHRASES_H
#define KWSD_CLIENT_PHRASES_H

#include "keyword/keywords.h"

#define MAX_CLIENT_PHRASES 256
#define MAX_PHRASES_A_CLIENT 64

struct client_phrases;

struct client_phrases *client_phrases_new(struct kws_error *error);
void client_phrases_free(struct client_phrases *client_phrases);

/*
 * Move to the keywords of new settings, and add the phrases that they lack to @detector. With
 * apu-listen that is NULL. A claim that cannot be met is logged, and kept for the next settings.
 * @threshold is that of struct kws_config, and applies to each phrase that is added.
 */
void client_phrases_attach(struct client_phrases *client_phrases, struct kws_detector *detector,
			   const struct kws_keywords *keywords, unsigned int configured_count,
			   double threshold);

/*
 * @text is as for kws_detector_add_phrase(). Returns the name that the keyword's events have, or
 * NULL. The errors of a full table are EDQUOT, and that of apu-listen is ENOTSUP.
 */
const char *client_phrases_add(struct client_phrases *client_phrases, const char *client,
			       const char *text, struct kws_error *error);
int client_phrases_remove(struct client_phrases *client_phrases, const char *client,
			  const char *text, struct kws_error *error);
/* Remove those of @client, or with NULL all. Returns whether there were any. */
bool client_phrases_drop(struct client_phrases *client_phrases, const char *client);

/* "NAME=SOUNDS", which parses as the same phrase. The caller frees it. */
char *phrase_spell_out(const struct kws_phrase *phrase);

#endif
