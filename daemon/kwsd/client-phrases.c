// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A claim is one client's wish for one keyword. Several may name the same keyword, and its phrase
 * leaves the detector with the last of them. The table of keywords begins with the configured ones,
 * which no claim ever removes. All that follow are there for claims.
 */
#include "client-phrases.h"

#include <stdio.h>
#include <string.h>

#include "runtime/config.h"
#include "log.h"
#include "phrase/commas.h"
#include "util/error.h"
#include "util/text.h"

struct claim {
	struct claim *next;
	char *client;
	char name[KWS_MAX_PHRASE_BYTES + 1];
	char *text; /* with its sounds, unless it names a model's word */
};

struct client_phrases {
	struct claim *first;
	struct kws_detector *detector;
	const struct kws_keywords *keywords;
	unsigned int configured_count;
	double threshold;
};

static void claim_free(struct claim *claim)
{
	free(claim->client);
	free(claim->text);
	free(claim);
}

DEFINE_CLEANUP(struct claim *, claim_free)

/* NULL stands for any client or name. Returns the link to the claim, or the list's last link. */
static struct claim **find(struct claim **link, const char *client, const char *name)
{
	while (*link && ((client && strcmp((*link)->client, client) != 0) ||
			 (name && !kws_text_same_name((*link)->name, name))))
		link = &(*link)->next;
	return link;
}

static unsigned int count(struct client_phrases *self, const char *client)
{
	unsigned int found = 0;

	for (struct claim **link = &self->first; *(link = find(link, client, NULL));
	     link = &(*link)->next)
		found++;
	return found;
}

static bool is_configured(const struct client_phrases *self, const char *name)
{
	const struct kws_keywords configured = { self->keywords->entries, self->configured_count };

	return kws_keywords_find(&configured, name);
}

static int meet(struct client_phrases *self, const char *name, const char *text,
		struct kws_error *error)
{
	const struct kws_keyword *known = kws_keywords_find(self->keywords, name);
	int r;

	/* Sounds that are given must agree with those of a phrase that is there. */
	if (known && (!known->phrase || !strchr(text, '=')))
		return 0;
	if (!self->detector)
		return kws_fail(error, ENOTSUP,
				"there is no keyword '%s', and backend apu-listen takes no phrases",
				name);
	r = kws_detector_add_phrase(self->detector, text, error);
	if (r >= 0 && !known && self->threshold != KWS_THRESHOLD_AUTO)
		return kws_detector_set_threshold(self->detector, name, self->threshold, error);
	if (r == -EEXIST)
		return kws_fail(error, EEXIST, "the phrase '%s' is there already with other sounds",
				name);
	if (r == -E2BIG && self->keywords->count >= KWS_MAX_PHRASES)
		return kws_fail(error, EDQUOT, "the phrase '%s' passes the limit of %d phrases",
				name, KWS_MAX_PHRASES);
	return r;
}

static void release(struct client_phrases *self, struct claim **link)
{
	CLEANUP(claim_free) struct claim *claim = *link;

	*link = claim->next;
	if (self->detector && !is_configured(self, claim->name) &&
	    !*find(&self->first, NULL, claim->name))
		kws_detector_remove_phrase(self->detector, claim->name, NULL);
}

char *phrase_spell_out(const struct kws_phrase *phrase)
{
	char text[sizeof("[de] ") + sizeof(phrase->name) +
		  KWS_MAX_PRONUNCIATIONS * (3 * KWS_MAX_PHONEMES + 3)];
	char *end = text + sprintf(text, "[%s] %s", phrase->language->code, phrase->name);

	for (unsigned int i = 0; i < phrase->sounds.count; i++) {
		end = stpcpy(end, i ? " | " : "=");
		end += strlen(kws_pronunciation_format(&phrase->sounds.ways[i], end));
	}
	return strdup(text);
}

/* It takes the keyword's own spelling and sounds, so that these outlast the other claims on it. */
static int record(struct claim **link, const char *client, const struct kws_keyword *keyword)
{
	CLEANUP(claim_free) struct claim *claim = calloc(1, sizeof(*claim));

	if (!claim)
		return -ENOMEM;
	snprintf(claim->name, sizeof(claim->name), "%s", keyword->name);
	claim->client = strdup(client);
	claim->text = keyword->phrase ? phrase_spell_out(keyword->phrase) : strdup(keyword->name);
	if (!claim->client || !claim->text)
		return -ENOMEM;
	*link = TAKE(claim);
	return 0;
}

const char *client_phrases_add(struct client_phrases *self, const char *client, const char *text,
			       struct kws_error *error)
{
	char name[KWS_MAX_PHRASE_BYTES + 1];
	const struct kws_keyword *keyword;
	struct kws_error cause;
	struct claim **link;
	bool was_there;

	if (kws_phrase_parse_name(name, text, error) < 0)
		return NULL;
	link = find(&self->first, client, name);
	if (!*link && (count(self, client) == MAX_PHRASES_A_CLIENT ||
		       count(self, NULL) == MAX_CLIENT_PHRASES)) {
		kws_error_set(error, EDQUOT, "the limit is %d keywords for a client and %d in all",
			      MAX_PHRASES_A_CLIENT, MAX_CLIENT_PHRASES);
		return NULL;
	}

	was_there = kws_keywords_find(self->keywords, name);
	if ((!was_there && kws_phrase_check_commas(text, error) < 0) ||
	    meet(self, name, text, error) < 0)
		return NULL;
	keyword = kws_keywords_find(self->keywords, name);
	if (kws_keywords_check(self->keywords, name, &cause) < 0)
		kws_error_set(error, cause.code, "%s in kwsd.conf, with the phrase under keywords",
			      cause.message);
	else if (!*link && record(link, client, keyword) < 0)
		kws_error_set(error, ENOMEM, "%m");
	else
		return keyword->name;

	if (!was_there)
		kws_detector_remove_phrase(self->detector, name, NULL);
	return NULL;
}

int client_phrases_remove(struct client_phrases *self, const char *client, const char *text,
			  struct kws_error *error)
{
	char name[KWS_MAX_PHRASE_BYTES + 1];
	struct claim **link;
	int r = kws_phrase_parse_name(name, text, error);

	if (r < 0)
		return r;
	link = find(&self->first, client, name);
	if (!*link)
		return kws_fail(error, ENOENT, "this connection has not added '%s'", name);
	release(self, link);
	return 0;
}

bool client_phrases_drop(struct client_phrases *self, const char *client)
{
	struct claim **link = &self->first;
	bool any = false;

	for (; *(link = find(link, client, NULL)); any = true)
		release(self, link);
	return any;
}

void client_phrases_attach(struct client_phrases *self, struct kws_detector *detector,
			   const struct kws_keywords *keywords, unsigned int configured_count,
			   double threshold)
{
	unsigned int unmet = 0;

	self->detector = detector;
	self->keywords = keywords;
	self->configured_count = configured_count;
	self->threshold = threshold;
	for (const struct claim *claim = self->first; claim; claim = claim->next) {
		meet(self, claim->name, claim->text, NULL);
		/* One that is now too short goes, so that its client notices. */
		if (detector && !is_configured(self, claim->name) &&
		    kws_keywords_check(keywords, claim->name, NULL) == -ERANGE)
			kws_detector_remove_phrase(detector, claim->name, NULL);
		unmet += !kws_keywords_find(keywords, claim->name);
	}
	/* Users outside the kwsd group can read the log, so it names no phrase. */
	if (unmet)
		log_limited(LOG_WARNING,
			    "these settings have no room for %u of the phrases that clients added",
			    unmet);
}

struct client_phrases *client_phrases_new(struct kws_error *error)
{
	return kws_alloc(1, sizeof(struct client_phrases), error);
}

void client_phrases_free(struct client_phrases *self)
{
	if (!self)
		return;
	self->detector = NULL;
	client_phrases_drop(self, NULL);
	free(self);
}
