// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any text is refused with a reason, or gives a grammar that the search can go through. */
#include "fuzz.h"

#include <string.h>

#include "decoder/sentence-search.h"

#define FRAMES 24

static void check_links(const struct kws_sentences *grammar)
{
	for (unsigned int i = 0; i < grammar->link_count; i++) {
		const struct kws_link *link = &grammar->links[i];

		REQUIRE(link->from < link->to && link->to < grammar->node_count);
		REQUIRE(!i || link[-1].to <= link->to);
		REQUIRE(link->word < grammar->word_count && link->mark < grammar->mark_count);
		REQUIRE(!link->word == !grammar->words[link->word].sounds.count);
	}
}

/* In a frame of zeros every sound is as likely as any other, so no path is dropped. */
static void search_in(const struct kws_sentences *grammar)
{
	static const struct kws_card card = { .class_count = KWS_SYMBOLS };
	struct kws_sentence_search *search = kws_sentence_search_new(grammar, &card, NULL);
	const struct kws_evidence evidence = { .pause = -KWS_SCORE_OF_A_NAT };
	struct kws_reading readings[KWS_MAX_READINGS];
	struct kws_meaning meaning;

	REQUIRE(search);
	kws_sentence_search_begin(search);
	for (int frame = 0; frame < FRAMES; frame++)
		kws_sentence_search_take(search, &evidence, frame < 2);
	for (unsigned int count = kws_sentence_search_list(search, readings); count--;) {
		kws_route_get_meaning(grammar, &readings[count].route, &meaning);
		REQUIRE(meaning.intent && kws_text_is_printable(meaning.words));
		for (unsigned int i = 0; i < meaning.slot_count; i++)
			REQUIRE(kws_text_is_printable(meaning.slots[i].text));
	}
	kws_sentence_search_free(search);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kws_error error = {};
	CLEANUP(kws_sentences_free)
	struct kws_sentences *grammar =
		kws_sentences_parse("fuzz", (const char *)data, size, &error);

	if (!grammar) {
		require_explained(&error);
		return 0;
	}
	check_links(grammar);
	search_in(grammar);
	return 0;
}
