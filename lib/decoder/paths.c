// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "decoder/paths.h"

#include "util/macros.h"

/* Every frame costs a little, so that of two matches the tighter wins. */
#define FRAME_COST (KWS_COST_OF_A_NAT / 32)

void kws_frame_init(struct kws_frame *frame, const int8_t logits[KWS_SYMBOLS], int cost_of_a_step)
{
	int8_t best = INT8_MIN;

	for (int i = 0; i < KWS_SYMBOLS; i++)
		best = MAX(best, logits[i]);
	for (int i = 0; i < KWS_SYMBOLS; i++) {
		int cost = FRAME_COST + (best - logits[i]) * cost_of_a_step / 256;

		frame->steps[i] = (cost << KWS_PATH_AGE_BITS) + 1;
	}
}

void kws_paths_forget(struct kws_paths *paths, int age)
{
	for (unsigned int i = 0; i < 2U * paths->way->count; i++) {
		if (!age || kws_path_get_age(paths->states[i]) > age)
			paths->states[i] = KWS_NO_PATH;
	}
}

static kws_path extend(kws_path path, kws_path step, kws_path too_dear)
{
	path += step;
	return path < too_dear && kws_path_get_age(path) <= KWS_MAX_PATH_FRAMES ? path :
										  KWS_NO_PATH;
}

kws_path kws_paths_extend(struct kws_paths *paths, const struct kws_frame *frame, int limit)
{
	const kws_path too_dear = (kws_path)(limit + 1) << KWS_PATH_AGE_BITS;
	const unsigned int count = paths->way->count,
			   phonemes = MIN((paths->reach + 1) / 2 + 1, count);
	kws_path *states = paths->states, arriving = 0;

	paths->reach = 0;
	/* Like phonemes need no blank between them, since "stop pump" is said with one P. */
	for (unsigned int i = 0; i < phonemes; i++) {
		kws_path leaving = MIN(states[2 * i], states[2 * i + 1]);

		states[2 * i] = extend(MIN(arriving, states[2 * i]),
				       frame->steps[paths->way->phonemes[i]], too_dear);
		if (i + 1 < count)
			states[2 * i + 1] = extend(leaving, frame->steps[KWS_BLANK], too_dear);
		if (MIN(states[2 * i], states[2 * i + 1]) != KWS_NO_PATH)
			paths->reach = 2 * i + 2;
		arriving = leaving;
	}
	return states[2 * count - 2];
}
