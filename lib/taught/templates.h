/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Makes the templates of a taught word, for the phoneme model that listens.
 *
 * Each template is tried on a sample of talk when it is made. How well that matches, and how much
 * this varies, give the likeness that talk reaches KWS_USUAL_FALSE_RATE times an hour. So a
 * confidence means what a typed phrase's does, for any word and any phoneme model.
 */
#ifndef KWS_TAUGHT_TEMPLATES_H
#define KWS_TAUGHT_TEMPLATES_H

#include "taught/template.h"

/* One block, which free() releases. It has a template for each voice, and for each rival. */
struct kws_templates {
	unsigned int count;
	struct kws_template templates[KWS_MAX_TAKES];
	struct kws_sketch sketches[];
};

struct kws_templates *kws_templates_new(const struct kws_taught *taught,
					const struct kws_model *phonemes, struct kws_error *error);
/* The same for the model of a taught @word, made only once. They last as long as @word. */
const struct kws_templates *kws_model_get_templates(const struct kws_model *word,
						    const struct kws_model *phonemes,
						    struct kws_error *error);

#endif
