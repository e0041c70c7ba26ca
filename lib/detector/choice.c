// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "detector/choice.h"

#include <string.h>

#include "detector/sentence-set.h"

/* In frames. With its margins, a window must fit the four seconds of a candidate. */
#define LONGEST_WINDOW 92
#define MARGIN 4
#define CONTEXT_AFTER 20

/* Its frames, from the first to the last. */
struct window {
	int first, last;
};

bool kws_choice_is_open(const struct kws_finding *finding)
{
	const struct kws_utterance *utterance = kws_finding_get_utterance(finding);

	return utterance && kws_utterance_is_doubtful(utterance);
}

static bool has_word(const struct kws_sentences *grammar, const struct kws_step *step)
{
	return grammar->links[step->link].word;
}

static bool has_same_word(const struct kws_sentences *grammar, const struct kws_route *route,
			  const struct kws_step *step)
{
	for (const struct kws_step *other = route->steps; other < route->steps + route->count;
	     other++) {
		if (grammar->links[other->link].word == grammar->links[step->link].word &&
		    other->first <= step->last && step->first <= other->last)
			return true;
	}
	return false;
}

/* The last frame of a word of @route that @other lacks, or 0. */
static int find_difference(const struct kws_sentences *grammar, const struct kws_route *route,
			   const struct kws_route *other)
{
	for (const struct kws_step *step = route->steps + route->count; step-- > route->steps;) {
		if (has_word(grammar, step) && !has_same_word(grammar, other, step))
			return step->last;
	}
	return 0;
}

/* It begins and ends with words of the best reading. */
static struct window find_window(const struct kws_sentences *grammar,
				 const struct kws_utterance *utterance)
{
	const struct kws_route *best = &utterance->readings[0].route;
	const struct kws_route *next = &utterance->readings[utterance->count > 1].route;
	const int difference =
		MAX(find_difference(grammar, best, next), find_difference(grammar, next, best));
	struct window window = { -1, -1 };
	int wanted = difference;

	for (const struct kws_step *step = best->steps; step < best->steps + best->count; step++) {
		if (has_word(grammar, step) && step->last <= difference + CONTEXT_AFTER)
			wanted = MAX(wanted, step->last);
	}
	for (const struct kws_step *step = best->steps; step < best->steps + best->count; step++) {
		if (!has_word(grammar, step) || step->first <= wanted - LONGEST_WINDOW)
			continue;
		if (window.first < 0)
			window.first = step->first;
		if (step->last < window.first + LONGEST_WINDOW)
			window.last = step->last;
	}
	window.last = MAX(window.last, wanted);
	window.first = MAX(window.first, window.last + 1 - LONGEST_WINDOW);
	return window;
}

/* The number of steps whose middle comes before @frame. */
static unsigned int count_steps_before(const struct kws_route *route, int frame)
{
	unsigned int count = 0;

	while (count < route->count &&
	       route->steps[count].first + route->steps[count].last < 2 * frame)
		count++;
	return count;
}

void kws_choice_describe(const struct kws_finding *finding, char readings[KWS_MAX_READINGS_SIZE],
			 int64_t *start, int64_t *end)
{
	const struct kws_utterance *utterance = kws_finding_get_utterance(finding);
	const struct kws_sentences *grammar = finding->keyword->sentences->grammar;
	const struct window window = find_window(grammar, utterance);
	const int64_t origin = *end - utterance->length;
	char *rest = readings;

	*start = origin + (int64_t)(window.first - MARGIN) * KWS_PHONEME_FRAME_SAMPLES;
	*end = origin + (int64_t)(window.last + 1 + MARGIN) * KWS_PHONEME_FRAME_SAMPLES;
	*rest = '\0';
	for (unsigned int i = 0; i < utterance->count; i++) {
		const struct kws_route *route = &utterance->readings[i].route;
		char words[KWS_SENTENCE_SIZE];

		kws_route_write(words, grammar, route, count_steps_before(route, window.first),
				count_steps_before(route, window.last + 1));
		if (!*words || rest + 1 + strlen(words) >= readings + KWS_MAX_READINGS_SIZE)
			break;
		rest = stpcpy(stpcpy(rest, i ? "\n" : ""), words);
	}
}

void kws_choice_make(const struct kws_finding *finding, const double *likelihoods,
		     unsigned int count)
{
	struct kws_utterance *utterance = kws_finding_get_utterance(finding);

	if (utterance)
		kws_utterance_weigh(utterance, likelihoods, count);
}
