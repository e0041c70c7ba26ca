// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Any text is refused with a reason, or gives a name and sounds that are in range. */
#include "fuzz.h"

#include <string.h>

#include "phrase/phrase.h"
#include "util/macros.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(free) char *text = strndup((const char *)data, size);
	struct kws_error error = {};
	struct kws_phrase phrase;
	const struct kws_word_graph *graph = &phrase.graph;

	if (kws_phrase_parse(&phrase, text, &error) < 0) {
		require_explained(&error);
		return 0;
	}

	REQUIRE(phrase.name[0] && kws_text_is_printable(phrase.name));
	REQUIRE(phrase.sounds.count - 1 < KWS_MAX_PRONUNCIATIONS);
	for (unsigned int i = 0; i < phrase.sounds.count; i++) {
		const struct kws_pronunciation *way = &phrase.sounds.ways[i];

		REQUIRE(way->count >= 2 && way->count <= KWS_MAX_PHONEMES);
		for (unsigned int j = 0; j < way->count; j++)
			REQUIRE(way->phonemes[j] > KWS_BLANK && way->phonemes[j] < KWS_SYMBOLS);
	}

	REQUIRE(phrase.words[0]);
	REQUIRE(graph->size.arcs - 1 < KWS_MAX_ARCS && graph->size.inner_nodes <= KWS_MAX_ARCS);
	for (unsigned int i = 0; i < graph->size.arcs; i++) {
		const struct kws_arc *arc = &graph->arcs[i];

		REQUIRE(arc->count && arc->first + arc->count <= graph->size.phonemes);
		REQUIRE(MAX(arc->from, arc->to) < KWS_FIRST_INNER_NODE + graph->size.inner_nodes);
		REQUIRE(arc->from != arc->to && arc->from != KWS_END_NODE);
		REQUIRE(arc->to != KWS_START_NODE);
	}
	return 0;
}
