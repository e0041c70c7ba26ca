// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "phrase/word-graph.h"

#include <string.h>

unsigned int kws_word_graph_add_node(struct kws_word_graph *graph)
{
	return KWS_FIRST_INNER_NODE + graph->size.inner_nodes++;
}

bool kws_word_graph_add_arc(struct kws_word_graph *graph, unsigned int from, unsigned int to,
			    enum kws_arc_kind kind, const uint8_t *phonemes, unsigned int count)
{
	if (graph->size.arcs == KWS_MAX_ARCS || graph->size.phonemes + count > KWS_MAX_ARC_PHONEMES)
		return false;
	graph->arcs[graph->size.arcs++] =
		(struct kws_arc){ from, to, kind, count, graph->size.phonemes };
	memcpy(graph->phonemes + graph->size.phonemes, phonemes, count);
	graph->size.phonemes += count;
	return true;
}

bool kws_word_graph_is_crowded(const struct kws_word_graph *graph)
{
	return graph->size.arcs > KWS_MAX_ARCS - KWS_MAX_PHONEMES ||
	       graph->size.phonemes > KWS_MAX_ARC_PHONEMES - KWS_MAX_PHONEMES;
}
