/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One take as a row of sketches, and how two such rows are brought to the same pace. */
#ifndef KWS_TAUGHT_SAYING_H
#define KWS_TAUGHT_SAYING_H

#include "taught/scenes.h"
#include "taught/template.h"

struct kws_saying {
	unsigned int count;
	struct kws_sketch sketches[KWS_LONGEST_TEMPLATE];
};

/* A row of sums of sketches. */
typedef int32_t kws_sums[KWS_LONGEST_TEMPLATE][KWS_SKETCH_SIZE];

/* The mean over the first @scene_count scenes, with @edge frames on each side of the word. */
int kws_saying_hear(struct kws_saying *saying, const struct kws_model *phonemes,
		    const struct kws_take *take, unsigned int scene_count, unsigned int edge,
		    struct kws_error *error);

/* The mean likeness of the sketches that meet, when all of each is laid on all of the other. */
int kws_sayings_get_likeness(const struct kws_saying *a, const struct kws_saying *b);
/* For each sketch of @pace, add to @sums the mean of those of @saying that meet it. */
void kws_saying_add(const struct kws_saying *saying, const struct kws_saying *pace, kws_sums sums);

#endif
