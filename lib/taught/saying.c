// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "taught/saying.h"

#include "util/error.h"

struct alignment {
	const struct kws_saying *a, *b;
	/* The least distance at which the first i sketches of @a meet the first j of @b. */
	int32_t least[KWS_LONGEST_TEMPLATE + 1][KWS_LONGEST_TEMPLATE + 1];
};

static void add_sketch(int32_t sum[KWS_SKETCH_SIZE], const struct kws_sketch *sketch, int divisor)
{
	for (int i = 0; i < KWS_SKETCH_SIZE; i++)
		sum[i] += sketch->values[i] / divisor;
}

int kws_saying_hear(struct kws_saying *saying, const struct kws_model *phonemes,
		    const struct kws_take *take, unsigned int scene_count, unsigned int edge,
		    struct kws_error *error)
{
	CLEANUP(free) kws_sums *sums = kws_alloc(1, sizeof(*sums), error);

	if (!sums)
		return -ENOMEM;
	saying->count = kws_take_count_frames(take) + 2 * edge;
	for (unsigned int scene = 0; scene < scene_count; scene++) {
		CLEANUP(free) struct kws_frames *frames = NULL;

		frames = kws_scene_hear(phonemes, take, scene, error);
		if (!frames)
			return -ENOMEM;
		for (unsigned int i = 0; i < saying->count; i++) {
			struct kws_sketch sketch;

			kws_frames_sketch(frames, KWS_SCENE_LEAD - edge + i, &sketch);
			add_sketch((*sums)[i], &sketch, 1);
		}
	}
	for (unsigned int i = 0; i < saying->count; i++)
		kws_sketch_of_sum((*sums)[i], &saying->sketches[i]);
	return 0;
}

static int get_distance(const struct alignment *self, unsigned int i, unsigned int j)
{
	return KWS_SAME -
	       kws_sketch_get_likeness(&self->a->sketches[i - 1], &self->b->sketches[j - 1]);
}

/* A step in both counts twice, so that every way through has the same weight. */
static void align(struct alignment *self)
{
	for (unsigned int i = 0; i <= self->a->count; i++) {
		for (unsigned int j = 0; j <= self->b->count; j++) {
			int32_t *least = &self->least[i][j];
			int distance;

			if (!i || !j) {
				*least = i || j ? INT32_MAX / 2 : 0;
				continue;
			}
			distance = get_distance(self, i, j);
			*least = MIN(self->least[i - 1][j], self->least[i][j - 1]);
			*least = MIN(*least, self->least[i - 1][j - 1] + distance) + distance;
		}
	}
}

int kws_sayings_get_likeness(const struct kws_saying *a, const struct kws_saying *b)
{
	struct alignment alignment = { .a = a, .b = b };

	align(&alignment);
	return KWS_SAME - alignment.least[a->count][b->count] / (int)(a->count + b->count);
}

void kws_saying_add(const struct kws_saying *saying, const struct kws_saying *pace, kws_sums sums)
{
	struct alignment way = { .a = pace, .b = saying };

	align(&way);
	for (unsigned int i = pace->count, j = saying->count; i; i--) {
		const unsigned int last = j;
		int distance = get_distance(&way, i, j);

		while (j > 1 && way.least[i][j] == way.least[i][j - 1] + distance)
			distance = get_distance(&way, i, --j);
		for (unsigned int met = j; met <= last; met++)
			add_sketch(sums[i - 1], &saying->sketches[met - 1], last - j + 1);
		if (way.least[i][j] != way.least[i - 1][j] + distance)
			j--;
	}
}
