/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* hassil's patterns: (this|that), [optional], (any;order), {list}, {list:slot} and <rule>. */
#ifndef KWS_SENTENCE_PATTERN_H
#define KWS_SENTENCE_PATTERN_H

#include "sentence/builder.h"

#define KWS_MAX_NAME_BYTES 127

/* Starts as zeros, but for the builder and the callback. */
struct kws_patterns {
	struct kws_builder *builder;
	/* Go on with what @name stands for, which is a rule or else a list. It may be cut up. */
	int (*add_reference)(struct kws_patterns *patterns, struct kws_tips *tips, char *name,
			     bool is_rule);
	unsigned int depth;
};

/* Go on from @tips with @text. */
int kws_pattern_add(struct kws_patterns *patterns, struct kws_tips *tips, const char *text);
/* Whether @text has any of the brackets, or a '|'. */
bool kws_is_pattern(const char *text);

#endif
