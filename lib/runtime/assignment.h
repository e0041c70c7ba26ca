/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a configuration shares with the options that set it. */
#ifndef KWS_RUNTIME_ASSIGNMENT_H
#define KWS_RUNTIME_ASSIGNMENT_H

#include "runtime/config.h"

#define KWS_DEFAULT_DEVICE "default"

/* One value on its way into a configuration. */
struct kws_assignment {
	struct kws_config *config;
	const char *value;
	const char *file; /* NULL for an override */
	struct kws_error *error;
	bool is_one_item; /* a comma in the value does not make it a list */
};

void kws_config_forget_models(struct kws_config *config);
void kws_config_forget_phrases(struct kws_config *config);
void kws_config_forget_wake_words(struct kws_config *config);
/* Takes the first @length bytes of @keyword. */
int kws_config_add_threshold(struct kws_config *config, const char *keyword, size_t length,
			     const char *value, unsigned int line, struct kws_error *error);

#endif
