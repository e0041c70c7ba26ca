// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* list-sentences FILE: print each sentence as a line of its words, intent and slots, with tabs. */
#include <stdio.h>

#include "sentence/meaning.h"

static void print_route(const struct kws_sentences *grammar, const struct kws_route *route)
{
	struct kws_meaning meaning;

	kws_route_get_meaning(grammar, route, &meaning);
	printf("%s\t%s", meaning.words, meaning.intent);
	for (unsigned int i = 0; i < meaning.slot_count; i++)
		printf("\t%s=%s", meaning.slots[i].name, meaning.slots[i].text);
	putchar('\n');
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void walk(const struct kws_sentences *grammar, struct kws_route *route, unsigned int node)
{
	const unsigned int count = route->count;

	if (node == grammar->node_count - 1)
		print_route(grammar, route);
	for (unsigned int i = 0; i < grammar->link_count; i++) {
		const struct kws_link *link = &grammar->links[i];

		if (link->from != node || link->is_rival)
			continue;
		if (link->word || link->mark)
			route->steps[route->count++].link = i;
		walk(grammar, route, link->to);
		route->count = count;
	}
}

int main(int argc, char **argv)
{
	struct kws_error error = { .message = "usage: list-sentences FILE" };
	CLEANUP(kws_sentences_free)
	struct kws_sentences *grammar = argc == 2 ? kws_sentences_open(argv[1], &error) : NULL;

	if (!grammar) {
		fprintf(stderr, "%s\n", error.message);
		return EXIT_FAILURE;
	}
	walk(grammar, &(struct kws_route){ 0 }, 0);
	return EXIT_SUCCESS;
}
