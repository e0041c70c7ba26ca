// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "client-sentences.h"

#include <string.h>

#include "log.h"
#include "util/error.h"

static void clear(struct given_sentences *given)
{
	for (char **after = given->after; *after; after++)
		free(*after);
	kws_sentences_free(given->sentences);
	free(given->client);
	*given = (struct given_sentences){ 0 };
}
DEFINE_CLEANUP(struct given_sentences *, clear)

static int fill(struct given_sentences *given, const char *client, const char *const *after,
		struct kws_error *error)
{
	given->client = strdup(client);
	if (!given->client)
		return kws_fail(error, ENOMEM, "%m");
	for (size_t i = 0; after && after[i]; i++) {
		if (i == KWS_MAX_WAKE_WORDS)
			return kws_fail(error, EDQUOT, "more wake words than the limit of %d",
					KWS_MAX_WAKE_WORDS);
		given->after[i] = strdup(after[i]);
		if (!given->after[i])
			return kws_fail(error, ENOMEM, "%m");
	}
	return 0;
}

static int listen_for(const struct client_sentences *all, const struct given_sentences *given,
		      struct kws_error *error)
{
	if (!all->detector)
		return kws_fail(error, ENOTSUP, "backend apu-listen takes no sentences");
	return kws_detector_add_sentences(all->detector, given->sentences,
					  (const char *const *)given->after, error);
}

static void stop_listening(const struct client_sentences *all, const struct given_sentences *given)
{
	if (all->detector)
		kws_detector_remove_sentences(all->detector, given->sentences);
}

/* That of @client, or else a free one, or NULL. */
static struct given_sentences *find_place(struct client_sentences *all, const char *client)
{
	struct given_sentences *vacant = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(all->given); i++) {
		if (!all->given[i].client)
			vacant = &all->given[i];
		else if (strcmp(all->given[i].client, client) == 0)
			return &all->given[i];
	}
	return vacant;
}

int client_sentences_set(struct client_sentences *all, const char *client,
			 struct kws_sentences *sentences, const char *const *after,
			 struct kws_error *error)
{
	CLEANUP(clear)
	struct given_sentences *given = &(struct given_sentences){ .sentences = sentences };
	struct given_sentences *place = find_place(all, client);
	int r;

	if (!place)
		return kws_fail(error, EDQUOT, "the limit is %zu clients with sentences",
				ARRAY_SIZE(all->given));
	r = fill(given, client, after, error);
	if (r < 0)
		return r;

	stop_listening(all, place);
	r = listen_for(all, given, error);
	if (r < 0) {
		if (place->client)
			place->is_heard = listen_for(all, place, NULL) >= 0;
		return r;
	}
	given->is_heard = true;
	clear(place);
	*place = *TAKE(given);
	return 0;
}

bool client_sentences_drop(struct client_sentences *all, const char *client)
{
	bool any = false;

	for (size_t i = 0; i < ARRAY_SIZE(all->given); i++) {
		struct given_sentences *given = &all->given[i];

		if (!given->client || (client && strcmp(given->client, client) != 0))
			continue;
		stop_listening(all, given);
		clear(given);
		any = true;
	}
	return any;
}

void client_sentences_attach(struct client_sentences *all, struct kws_detector *detector)
{
	unsigned int unmet = 0;

	all->detector = detector;
	for (size_t i = 0; i < ARRAY_SIZE(all->given); i++) {
		struct given_sentences *given = &all->given[i];
		int r;

		if (!given->client)
			continue;
		r = listen_for(all, given, NULL);
		given->is_heard = r >= 0 || r == -EEXIST;
		unmet += !given->is_heard;
	}
	if (unmet)
		log_limited(LOG_WARNING, "these settings cannot take the sentences of %u clients",
			    unmet);
}

const char *client_sentences_get_owner(const struct client_sentences *all,
				       const struct kws_sentences *sentences)
{
	for (size_t i = 0; i < ARRAY_SIZE(all->given); i++) {
		if (all->given[i].client && all->given[i].sentences == sentences)
			return all->given[i].client;
	}
	return "";
}

void client_sentences_describe(const struct client_sentences *all, struct status *status)
{
	for (size_t i = 0; i < ARRAY_SIZE(all->given); i++) {
		const struct given_sentences *given = &all->given[i];

		if (given->is_heard)
			status->sentences[status->sentences_count++] =
				(struct status_sentences){ given->sentences, given->after,
							   given->client };
	}
}
