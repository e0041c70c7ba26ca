// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "taught/warp.h"

#include <math.h>

/* Chosen on validation recordings. A lack is counted in decades, summed over the sketches. */
#define COST_OF_PACE (KWS_SAME / 10)
#define MOST_LACK 14.0
#define LACK_A_DECADE 2.0

static const struct kws_warp_token no_token = { .sum = INT32_MIN / 2 };

void kws_warp_init(struct kws_warp *warp, const struct kws_template *template)
{
	warp->template = template;
	for (unsigned int i = 0; i < template->count; i++)
		warp->now[i] = warp->before[i] = no_token;
}

void kws_warp_forget_older(struct kws_warp *warp, int age)
{
	for (unsigned int i = 0; i < warp->template->count; i++) {
		if (warp->now[i].age > age)
			warp->now[i] = no_token;
		if (warp->before[i].age + 1 > age)
			warp->before[i] = no_token;
	}
}

/* @token after a step of so many @frames. */
static struct kws_warp_token step(struct kws_warp_token token, int frames)
{
	if (!token.age)
		return no_token;
	token.age += frames;
	token.sum -= frames == 1 ? 0 : COST_OF_PACE;
	return token;
}

static struct kws_warp_token choose(struct kws_warp_token a, struct kws_warp_token b)
{
	return a.sum >= b.sum ? a : b;
}

static struct kws_warp_token meet(struct kws_warp_token token, int likeness, int lack)
{
	token.sum += likeness;
	token.lack = MAX(token.lack + lack, 0);
	token.worst_lack = MAX(token.worst_lack, token.lack);
	return token;
}

void kws_warp_extend(struct kws_warp *warp, const struct kws_sketch *frame)
{
	const struct kws_template *template = warp->template;
	/* The ways to this sketch: from an earlier frame, and from this one, but not twice running.
	 */
	struct kws_warp_token moved = { .age = 1 }, stayed = no_token;

	for (unsigned int i = 0; i < template->count; i++) {
		const int likeness = kws_sketch_get_likeness(&template->sketches[i], frame);
		const bool is_edge = MIN(i, template->count - 1 - i) < KWS_TEMPLATE_EDGE;
		const int lack = is_edge ? 0 : template->need - likeness;
		const struct kws_warp_token best = meet(choose(moved, stayed), likeness, lack);

		stayed = step(meet(moved, likeness, lack), 0);
		moved = choose(step(warp->now[i], 1), step(warp->before[i], 2));
		warp->before[i] = warp->now[i];
		warp->now[i] = best;
	}
}

int kws_warp_get_likeness(const struct kws_warp *warp)
{
	return warp->now[warp->template->count - 1].sum / (int)warp->template->count;
}

struct kws_fit kws_warp_get_fit(const struct kws_warp *warp, unsigned int count)
{
	const struct kws_template *template = warp->template;
	const struct kws_warp_token *token = &warp->now[count - 1];
	const double of_whole = ((double)token->sum / count - template->need) / template->decade;
	const double lack = (double)token->worst_lack / template->decade;

	if (!token->age)
		return (struct kws_fit){ -INFINITY, -INFINITY, 0 };
	return (struct kws_fit){ of_whole, MIN(of_whole, (MOST_LACK - lack) / LACK_A_DECADE),
				 token->age };
}
