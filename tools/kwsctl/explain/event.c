// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "event.h"

#include <stdio.h>

#include "kwsctl/bus/kept.h"
#include "kwsctl/bus/mirror.h"
#include "runtime/runtime.h"

static int listen_like_kwsd(struct study *study, const json_t *status, const char *keyword,
			    const char *confirmer, struct kws_error *error)
{
	CLEANUP(kws_config_free) struct kws_config *config = mirror_new_config(status, error);
	const struct kws_keywords *keywords;

	if (!config || (confirmer && kws_config_set(config, "confirmer", confirmer, error) < 0) ||
	    study_open(study, TAKE(config), error) < 0 ||
	    mirror_add_phrases(status, study->detector, error) < 0)
		return -EINVAL;

	/* The program that added the phrase may have ended since. */
	keywords = kws_runtime_get_keywords(study->detector);
	if (!kws_keywords_find(keywords, keyword) &&
	    kws_detector_add_phrase(study->detector, keyword, error) < 0)
		return -EINVAL;
	for (unsigned int i = 0; i < keywords->count; i++) {
		const char *name = keywords->entries[i]->name;
		const double threshold = status_get_threshold(status, name);

		if (threshold >= 0)
			kws_detector_set_threshold(study->detector, name, threshold, NULL);
	}
	return kws_runtime_wait(study->runtime, error);
}

int study_event(struct study *study, const struct command *command, const char *name,
		const char *bus_name, const char *confirmer, struct kws_error *error)
{
	CLEANUP(sd_bus_flush_close_unref)
	sd_bus *bus = client_find(bus_name ? parse_bus(command, bus_name) : BUS_EITHER, error);
	__attribute__((cleanup(kept_match_clear))) struct kept_match match = { 0 };
	CLEANUP(json_decref) json_t *status = NULL;
	const char *keyword;

	if (!bus || kept_fetch_keyword(bus, name, &match, error) < 0)
		return -EIO;
	keyword = json_member_text(match.fields, "keyword");
	status = client_get_properties_and_phrases(bus, error);
	if (!status || listen_like_kwsd(study, status, keyword, confirmer, error) < 0)
		return -EINVAL;

	printf("Event %.0f: \"%s\", %s, with a confidence of %.2f in kwsd. Its sound is heard again here.\n\n",
	       json_member_number(match.fields, "id"), keyword,
	       json_member_text(match.fields, "outcome"),
	       json_member_number(match.fields, "confidence"));
	return study_samples(study, match.samples, match.count, error);
}
