/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sentences that clients have given with SetSentences, one file's worth for each. */
#ifndef KWSD_CLIENT_SENTENCES_H
#define KWSD_CLIENT_SENTENCES_H

#include "status.h"

/* Starts as zeros. One of a detector's places is kept for the configuration. */
struct client_sentences {
	struct kws_detector *detector; /* NULL with apu-listen */
	struct given_sentences {
		char *client; /* NULL for a free place */
		struct kws_sentences *sentences;
		char *after[KWS_MAX_WAKE_WORDS + 1];
		bool is_heard; /* the detector has taken them */
	} given[KWS_MAX_SENTENCES - 1];
};

/* Move to the detector of new settings. What it cannot take is logged, and kept for the next. */
void client_sentences_attach(struct client_sentences *all, struct kws_detector *detector);

/*
 * Replace those of @client. It takes @sentences even if it fails, and the old ones then stay.
 * @after is as for kws_detector_add_sentences(). The errors of a full table are EDQUOT, and that of
 * apu-listen is ENOTSUP.
 */
int client_sentences_set(struct client_sentences *all, const char *client,
			 struct kws_sentences *sentences, const char *const *after,
			 struct kws_error *error);
/* Remove those of @client, or with NULL all. Returns whether there were any. */
bool client_sentences_drop(struct client_sentences *all, const char *client);

/* "" for those of the configuration. */
const char *client_sentences_get_owner(const struct client_sentences *all,
				       const struct kws_sentences *sentences);
/* Add those that are listened for. */
void client_sentences_describe(const struct client_sentences *all, struct status *status);

#endif
