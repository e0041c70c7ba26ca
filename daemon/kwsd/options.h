/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* kwsd's command line, and the configuration that it leads to. */
#ifndef KWSD_OPTIONS_H
#define KWSD_OPTIONS_H

#include "config.h"

/* A flag that overrides the setting of its name. */
struct override {
	const char *key, *value;
};

struct options {
	bool user_bus;
	const char *config_path; /* NULL for the default, which may be missing */
	struct override overrides[4 * KWS_MAX_MODELS + KWS_MAX_PHRASES];
	size_t override_count;
};

/* On --help, --version or bad usage it prints and exits. */
void options_parse(struct options *options, int argc, char **argv);

/* Read the configuration file, and lay the flags over it. */
struct config *options_load_config(const struct options *options, struct kws_error *error);

#endif
