/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A detector like kwsd's own, made from what client_get_properties_and_phrases() gives. */
#ifndef KWSCTL_MIRROR_H
#define KWSCTL_MIRROR_H

#include <jansson.h>

#include "runtime/config.h"

/* With kwsd's models and verifier. */
struct kws_config *mirror_new_config(const json_t *status, struct kws_error *error);
/* An array of its phrases, as a detector takes them. */
json_t *mirror_spell_phrases(const json_t *status);
int mirror_add_phrases(const json_t *status, struct kws_detector *detector,
		       struct kws_error *error);

#endif
