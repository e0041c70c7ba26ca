// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table of keywords begins with the configured ones. All that follow them are claimed. */
#include "claims.h"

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

struct claims {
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

static unsigned int count(struct claims *claims, const char *client)
{
	unsigned int found = 0;

	for (struct claim **link = &claims->first; *(link = find(link, client, NULL));
	     link = &(*link)->next)
		found++;
	return found;
}

static bool is_configured(const struct claims *claims, const char *name)
{
	const struct kws_keywords configured = { claims->keywords->entries,
						 claims->configured_count };

	return kws_keywords_find(&configured, name);
}

static int meet(struct claims *claims, const char *name, const char *text, struct kws_error *error)
{
	const struct kws_keyword *known = kws_keywords_find(claims->keywords, name);
	int r;

	/* Sounds that are given must agree with those of a phrase that is there. */
	if (known && (!known->phrase || !strchr(text, '=')))
		return 0;
	if (!claims->detector)
		return kws_fail(error, ENOTSUP,
				"there is no keyword '%s', and backend apu-listen takes no phrases",
				name);
	r = kws_detector_add_phrase(claims->detector, text, error);
	if (r >= 0 && !known && claims->threshold != KWS_THRESHOLD_AUTO)
		return kws_detector_set_threshold(claims->detector, name, claims->threshold, error);
	if (r == -EEXIST)
		return kws_fail(error, EEXIST, "the phrase '%s' is there already with other sounds",
				name);
	if (r == -E2BIG && claims->keywords->count >= KWS_MAX_PHRASES)
		return kws_fail(error, EDQUOT, "the phrase '%s' passes the limit of %d phrases",
				name, KWS_MAX_PHRASES);
	return r;
}

static void release(struct claims *claims, struct claim **link)
{
	CLEANUP(claim_free) struct claim *claim = *link;

	*link = claim->next;
	if (claims->detector && !is_configured(claims, claim->name) &&
	    !*find(&claims->first, NULL, claim->name))
		kws_detector_remove_phrase(claims->detector, claim->name, NULL);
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

const char *claims_add(struct claims *claims, const char *client, const char *text,
		       struct kws_error *error)
{
	char name[KWS_MAX_PHRASE_BYTES + 1];
	const struct kws_keyword *keyword;
	struct kws_error cause;
	struct claim **link;
	bool was_there;

	if (kws_phrase_parse_name(name, text, error) < 0)
		return NULL;
	link = find(&claims->first, client, name);
	if (!*link &&
	    (count(claims, client) == CLAIMS_MAX_A_CLIENT || count(claims, NULL) == CLAIMS_MAX)) {
		kws_error_set(error, EDQUOT, "the limit is %d keywords for a client and %d in all",
			      CLAIMS_MAX_A_CLIENT, CLAIMS_MAX);
		return NULL;
	}

	was_there = kws_keywords_find(claims->keywords, name);
	if ((!was_there && kws_phrase_check_commas(text, error) < 0) ||
	    meet(claims, name, text, error) < 0)
		return NULL;
	keyword = kws_keywords_find(claims->keywords, name);
	if (kws_keywords_check(claims->keywords, name, &cause) < 0)
		kws_error_set(error, cause.code, "%s in kwsd.conf, with the phrase under keywords",
			      cause.message);
	else if (!*link && record(link, client, keyword) < 0)
		kws_error_set(error, ENOMEM, "%m");
	else
		return keyword->name;

	if (!was_there)
		kws_detector_remove_phrase(claims->detector, name, NULL);
	return NULL;
}

int claims_remove(struct claims *claims, const char *client, const char *text,
		  struct kws_error *error)
{
	char name[KWS_MAX_PHRASE_BYTES + 1];
	struct claim **link;
	int r = kws_phrase_parse_name(name, text, error);

	if (r < 0)
		return r;
	link = find(&claims->first, client, name);
	if (!*link)
		return kws_fail(error, ENOENT, "this connection has not added '%s'", name);
	release(claims, link);
	return 0;
}

bool claims_drop(struct claims *claims, const char *client)
{
	struct claim **link = &claims->first;
	bool any = false;

	for (; *(link = find(link, client, NULL)); any = true)
		release(claims, link);
	return any;
}

void claims_attach(struct claims *claims, struct kws_detector *detector,
		   const struct kws_keywords *keywords, unsigned int configured_count,
		   double threshold)
{
	unsigned int unmet = 0;

	claims->detector = detector;
	claims->keywords = keywords;
	claims->configured_count = configured_count;
	claims->threshold = threshold;
	for (const struct claim *claim = claims->first; claim; claim = claim->next) {
		meet(claims, claim->name, claim->text, NULL);
		/* One that is now too short goes, so that its client notices. */
		if (detector && !is_configured(claims, claim->name) &&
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

struct claims *claims_new(struct kws_error *error)
{
	return kws_alloc(1, sizeof(struct claims), error);
}

void claims_free(struct claims *claims)
{
	if (!claims)
		return;
	claims->detector = NULL;
	claims_drop(claims, NULL);
	free(claims);
}
