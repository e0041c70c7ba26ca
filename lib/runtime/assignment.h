/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef KWS_RUNTIME_ASSIGNMENT_H
#define KWS_RUNTIME_ASSIGNMENT_H

#include "runtime/config.h"

/* One value on its way into a configuration. */
struct kws_assignment {
	struct kws_config *config;
	const char *value;
	const char *file; /* NULL for an override */
	struct kws_error *error;
	bool is_one_item; /* a comma in the value does not make it a list */
};

#endif
